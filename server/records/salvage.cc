#include "server/records/salvage.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "absl/strings/numbers.h"
#include "base/status_macros.h"
#include "base/times.h"
#include "home/devices/placement.h"
#include "server/records/alert_book.h"
#include "server/records/event_block.h"
#include "server/records/stored_messages.h"
#include "server/storage/backup.h"
#include "server/storage/rocks_salvage.h"
#include "server/storage/roster.h"

namespace hearth::server {
namespace {

constexpr size_t kBytesSalvagedTogether = 4 << 20;
// More than were ever lost. Recipients drop a message whose id they have seen.
constexpr uint64_t kAlertNumbersSkipped = 100'000;

// The text that follows `prefix_size` bytes of a key.
std::string TextOfKey(std::string_view key, size_t prefix_size = 1) {
  return std::string(key.substr(prefix_size, key.find('\0', prefix_size) - prefix_size));
}

// Everyone and everything that the readable keys speak of.
struct Inventory {
  void Add(std::string_view key, std::string_view value) {
    const Table table{key.front()};
    if (table == Table::kResident || table == Table::kEvents || table == Table::kProgress ||
        table == Table::kDetails) {
      residents.insert(TextOfKey(key));
    } else if (table == Table::kAlert) {
      alerts.try_emplace(Key::LastNumber(key));
    } else if (uint64_t number = 0;
               table == Table::kDelivery && absl::SimpleAtoi(TextOfKey(key), &number)) {
      alerts.try_emplace(number);
    } else if (key.starts_with(RosterOfResidents().bytes())) {
      residents.insert(TextOfKey(key, RosterOfResidents().bytes().size()));
    } else if (key.starts_with(RosterOfAlerts().bytes())) {
      alerts[Key::LastNumber(key)] = value;
    }
  }

  std::set<std::string> residents;
  std::map<uint64_t, std::string> alerts;  // With their residents, where known.
};

// The UTC day at which a bound of a gap cuts a resident's events, if it does.
std::string DayOfBound(std::string bound, const Key& events, const char* otherwise) {
  if (!bound.starts_with(events.bytes())) return otherwise;
  bound.resize(events.bytes().size() + sizeof(uint64_t));
  constexpr uint64_t kLastDay = 100'000;
  const uint64_t day = Key::LastNumber(bound);
  return day == 0 || day > kLastDay ? otherwise
                                    : FormatDate(absl::CivilDay(1970) + static_cast<int64_t>(day));
}

DamageReport DescribeLosses(const Survey& survey, const Inventory& inventory) {
  DamageReport report = {
      .faults = survey.faults,
      .tokens_in_doubt = survey.has_unknown_losses || survey.HasGapIn(Key(Table::kToken))};
  report.relatives_in_doubt = survey.has_unknown_losses || survey.HasGapIn(Key(Table::kFamily)) ||
                              survey.HasGapIn(Key(Table::kDetails));
  std::vector<std::string>& losses = report.losses;
  if (survey.has_unknown_losses) {
    losses.emplace_back(
        survey.gaps.empty()
            ? "writes that cannot be named, most likely the last before Hearth stopped"
            : "other records that cannot be named");
  }
  for (const std::string& id : inventory.residents) {
    if (survey.HasGapIn(Key(Table::kResident).Add(id))) {
      losses.push_back(id + ": the record, with sensors' rooms, settings and life events");
    }
    if (survey.HasGapIn(Key(Table::kDetails).Add(id))) {
      losses.push_back(
          id + ": any address, phones, contacts, agreements, way in and assessors' conclusions");
    }
    const Key events = Key(Table::kEvents).Add(id);
    for (const Survey::Gap& gap : survey.gaps) {
      if (!gap.Touches(events)) continue;
      losses.push_back(fmt::format("{}: events from {} to {}", id,
                                   DayOfBound(gap.from, events, "the first"),
                                   DayOfBound(gap.past, events, "the last")));
    }
    if (survey.HasGapIn(Key(Table::kProgress).Add(id))) {
      losses.push_back(id + ": what the daily evaluation remembers");
    }
  }
  for (const auto& [number, resident] : inventory.alerts) {
    if (!survey.HasGapIn(Key(Table::kAlert).Add(number))) continue;
    losses.push_back(fmt::format("{}{}alert {}", resident, resident.empty() ? "" : ": ", number));
  }
  using enum Table;
  for (const auto& [table, what] :
       {std::pair(kToken, "tokens, or their revocation"),
        {kOutbox,
         "messages that were still to be sent, or which relatives' routes need confirming"},
        {kImport, "the records of imports, without which those cannot be undone"},
        {kStaff, "staff, teams or rotas"},
        {kDelivery, "records of who was told of an alert"},
        {kAudit, "entries of the audit trail"},
        {kMark, "whether an erasure was finished, or a second factor is required"},
        {kRoster,
         "the list of residents and alerts: some may be missing that are not named here"}}) {
    if (survey.HasGapIn(Key(table))) losses.emplace_back(what);
  }
  return report;
}

absl::StatusOr<DamageReport> SurveyStore(const std::filesystem::path& directory,
                                         const std::filesystem::path& scratch, Inventory& inventory,
                                         const Store::Visitor& visit) {
  ASSIGN_OR_RETURN(const Survey survey,
                   ReadWhatIsLeft(directory, scratch, [&](auto key, auto value) {
                     inventory.Add(key, value);
                     return visit(key, value);
                   }));
  return DescribeLosses(survey, inventory);
}

// Gives the resident a record that has a sensor for each of their events.
absl::Status MendResident(const std::string& id, Store& store, std::vector<std::string>& losses) {
  v1::Resident resident;
  ASSIGN_OR_RETURN(const bool has_record, store.Get(Key(Table::kResident).Add(id), resident));
  if (!has_record) {
    resident.set_id(id);
    resident.set_timezone("UTC");
    resident.set_monitoring(v1::MONITORING_ON);
    resident.set_etag("1");
    RETURN_IF_ERROR(store.Get(RosterOfResidents().Add(id), resident).status());
    losses.push_back(fmt::format("{}: has a new record, in the time zone {}. Check it", id,
                                 resident.timezone()));
  }
  Batch batch;
  const int known_sensors = resident.sensors_size();
  const auto each = [&](std::string_view key, std::string_view value) {
    std::vector<StoredEvent> events;
    if (!DecodeBlock(Key::LastNumber(key), value, events).ok()) {
      batch.Delete(key);
      losses.push_back(
          fmt::format("{}: events of {}", id,
                      DayOfBound(std::string(key), Key(Table::kEvents).Add(id), "a day")));
      return true;
    }
    for (const StoredEvent event : events) {
      while (event.sensor() != StoredEvent::kHub &&
             std::cmp_greater_equal(event.sensor(), resident.sensors_size())) {
        v1::Sensor& sensor = *resident.add_sensors();
        sensor.set_name(fmt::format("lost-{}", resident.sensors_size()));
        CompleteSensor(sensor);
      }
    }
    return true;
  };
  RETURN_IF_ERROR(store.Scan({Key(Table::kEvents).Add(id)}, each));
  if (const int added = resident.sensors_size() - known_sensors; added > 0) {
    losses.push_back(
        fmt::format("{}: the names of {} sensors, which now start with \"lost-\"", id, added));
  }
  batch.Put(Key(Table::kResident).Add(id), resident);
  PutOnRoster(resident, batch);
  return store.Write(batch, Durability::kUnsynced);
}

// Leaves nothing that refers to an alert which is gone.
absl::Status MendAlerts(const Inventory& inventory, Store& store) {
  const SystemClock clock;
  AlertBook book(clock, store);
  RETURN_IF_ERROR(book.Load());
  Batch batch;
  batch.DeleteAll(RosterOfAlerts());
  ASSIGN_OR_RETURN(std::set<std::string> gone, AlertsWithOwedMessages(store));
  for (const auto& [number, resident] : inventory.alerts) gone.insert(std::to_string(number));
  book.VisitBriefs([&](const AlertBook::Brief& brief) {
    gone.erase(std::to_string(brief.number));
    batch.Put(RosterOfAlerts().Add(brief.number), brief.resident);
    return true;
  });
  for (const std::string& alert : gone)
    batch.DeleteAll(Key(Table::kOutbox).Add("message").Add(alert));
  RETURN_IF_ERROR(DeleteRecordsAbout(store, gone, batch));
  book.StageHighest(kAlertNumbersSkipped, batch);
  return store.Write(batch);
}

}  // namespace

absl::StatusOr<DamageReport> VerifyStore(const std::filesystem::path& directory,
                                         const std::filesystem::path& scratch) {
  Inventory inventory;
  return SurveyStore(directory, scratch, inventory, [](auto, auto) { return true; });
}

absl::StatusOr<DamageReport> SalvageStore(const std::filesystem::path& directory,
                                          const std::filesystem::path& scratch,
                                          const std::filesystem::path& into) {
  DamageReport report;
  RETURN_IF_ERROR(MakeStore(into, [&](Store& store) -> absl::Status {
    Inventory inventory;
    Batch batch;
    size_t bytes = 0;
    const auto copy = [&](std::string_view key, std::string_view value) -> absl::StatusOr<bool> {
      batch.Put(key, std::string(value));
      bytes += key.size() + value.size();
      if (bytes < kBytesSalvagedTogether) return true;
      bytes = 0;
      RETURN_IF_ERROR(store.Write(std::exchange(batch, {}), Durability::kUnsynced));
      return true;
    };
    ASSIGN_OR_RETURN(report, SurveyStore(directory, scratch, inventory, copy));
    batch.DeleteAll(Key(Table::kSession));  // A sign-out may be among what was lost.
    if (report.tokens_in_doubt) batch.DeleteAll(Key(Table::kToken));
    if (report.relatives_in_doubt) batch.DeleteAll(Key(Table::kFamily));
    RETURN_IF_ERROR(store.Write(batch));
    RETURN_IF_ERROR(Migrate(store, Migrations()));
    if (report.losses.empty()) return absl::OkStatus();
    for (const std::string& id : inventory.residents) {
      RETURN_IF_ERROR(MendResident(id, store, report.losses));
    }
    return MendAlerts(inventory, store);
  }));
  return report;
}

}  // namespace hearth::server
