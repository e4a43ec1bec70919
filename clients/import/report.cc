#include "clients/import/report.h"

#include <fmt/format.h>

#include <map>
#include <set>
#include <vector>

#include "base/times.h"
#include "clients/cli/output.h"
#include "clients/import/channel.h"
#include "clients/import/states.h"
#include "home/devices/roles.h"

namespace hearth::clients {
namespace {

// Of unreadable rows, names and notes. --json has more.
constexpr int kShownInReport = 20;

void Say(FILE* out, std::string_view line) { fmt::print(out, "{}\n", Printable(line)); }

std::string SomeOf(std::vector<std::string> names) {
  if (names.size() > kShownInReport) {
    const size_t more = names.size() - kShownInReport;
    names.resize(kShownInReport);
    names.push_back(fmt::format("and {} more", more));
  }
  return fmt::to_string(fmt::join(names, ", "));
}

std::string_view WhereFrom(v1::TimezoneSource source) {
  switch (source) {
    case v1::TIMEZONE_SOURCE_OPTION:
      return "from --timezone";
    case v1::TIMEZONE_SOURCE_HOME_FILE:
      return "from --home";
    case v1::TIMEZONE_SOURCE_COLUMN:
      return "from the file";
    case v1::TIMEZONE_SOURCE_SERVER:
      return "as stored";
    default:
      return "ASSUMED; give the home's own with --timezone";
  }
}

void PrintTotals(const v1::ImportReport& report, FILE* out) {
  std::set<std::string> formats;
  for (const v1::ImportedFile& file : report.files()) formats.insert(file.format());
  int64_t events = 0;
  int64_t activations = 0;
  std::map<std::string, int> zones;
  for (const v1::ImportedResident& resident : report.residents()) {
    events += resident.events();
    activations += resident.activations();
    ++zones[fmt::format("{} ({})", resident.timezone(), WhereFrom(resident.timezone_source()))];
  }
  if (!formats.empty()) {
    Say(out,
        fmt::format("Read {} ({}): {}, {}, {}.", Counted(report.files_size(), "file"),
                    fmt::join(formats, ", "),
                    report.residents_size() == 1 ? "resident " + report.residents(0).id()
                                                 : Counted(report.residents_size(), "resident"),
                    Counted(events, "event"), Counted(activations, "activation")));
  }
  for (const auto& [zone, count] : zones) {
    Say(out, zones.size() == 1
                 ? fmt::format("Time zone: {}.", zone)
                 : fmt::format("Time zone of {}: {}.", Counted(count, "resident"), zone));
  }
}

void PrintRowsLeftOut(const v1::ImportReport& report, FILE* out) {
  std::map<std::string, std::pair<int64_t, std::string>> skipped;
  std::vector<std::string> unreadable;
  int64_t unreadable_count = 0;
  for (const v1::ImportedFile& file : report.files()) {
    for (const v1::SkippedRows& rows : file.skipped()) {
      auto& [count, first] = skipped[rows.reason()];
      if (count == 0) first = fmt::format("{}, line {}", file.name(), rows.first_line());
      count += rows.count();
    }
    unreadable_count += file.unreadable_count();
    for (const v1::UnreadableRow& row : file.unreadable()) {
      if (unreadable.size() == kShownInReport) break;
      unreadable.push_back(fmt::format("  {}: line {}: {}", file.name(), row.line(), row.reason()));
    }
  }
  for (const auto& [reason, rows] : skipped) {
    Say(out, fmt::format("Skipped {}: {} (first: {}).", Counted(rows.first, "row"), reason,
                         rows.second));
  }
  if (unreadable_count == 0) return;
  Say(out, fmt::format("Could not read {}:", Counted(unreadable_count, "row")));
  for (const std::string& row : unreadable) Say(out, row);
  if (std::cmp_greater(unreadable_count, unreadable.size())) {
    Say(out, fmt::format("  and {} more", unreadable_count - unreadable.size()));
  }
}

}  // namespace

std::string Counted(int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", fmt::group_digits(count), noun, count == 1 ? "" : "s");
}

void PrintReading(const v1::ImportReport& report, FILE* out) {
  PrintTotals(report, out);
  PrintRowsLeftOut(report, out);
  for (int i = 0; i < std::min(report.notes_size(), kShownInReport); ++i) Say(out, report.notes(i));
  if (report.notes_size() > kShownInReport) {
    Say(out,
        fmt::format("There are {}.", Counted(report.notes_size() - kShownInReport, "more note")));
  }
  std::vector<std::string> roomless;
  for (const v1::ImportedResident& resident : report.residents()) {
    for (const v1::ImportedSensor& entry : resident.sensors()) {
      if (!entry.sensor().room().empty()) continue;
      roomless.push_back(report.residents_size() == 1
                             ? entry.sensor().name()
                             : resident.id() + "/" + entry.sensor().name());
    }
  }
  if (roomless.empty()) return;
  Say(out, fmt::format("Kept {} with no room: {}.", Counted(std::ssize(roomless), "sensor"),
                       SomeOf(roomless)));
  Say(out,
      "To give them rooms, fill in what `hearth home draft FILE` prints, and pass it as --home.");
}

void PrintStored(const v1::ImportReport& report) {
  std::vector<std::string> added;
  for (const v1::ImportedResident& resident : report.residents()) {
    if (resident.is_new()) added.push_back(resident.id());
  }
  if (!added.empty())
    Say(stdout,
        fmt::format("Added {}: {}.", Counted(std::ssize(added), "resident"), SomeOf(added)));
  Say(stdout,
      report.files().empty()
          ? fmt::format("Set {} of resident {}.",
                        Counted(report.residents(0).sensors_size(), "sensor"),
                        report.residents(0).id())
          : fmt::format("Stored {}, and passed over {}.", Counted(report.stored(), "new event"),
                        Counted(report.repeated(), "repeat")));
  if (report.stored() > 0)
    Say(stdout, "To take it back: hearth imports undo " + report.import_id());
}

void PrintDryRun(const v1::ImportReport& report) {
  for (const v1::ImportedFile& file : report.files()) {
    std::string line =
        fmt::format("{}: {}, {}", file.name(), file.format(), Counted(file.events(), "event"));
    if (!file.columns().empty())
      line += fmt::format("; columns {}", fmt::join(file.columns(), ", "));
    if (!file.unused_columns().empty())
      line += fmt::format("; not read: {}", fmt::join(file.unused_columns(), ", "));
    Say(stdout, line);
  }
  std::map<std::string, absl::TimeZone> zones;
  std::vector<std::vector<std::string>> residents;
  std::vector<std::vector<std::string>> sensors;
  for (const v1::ImportedResident& resident : report.residents()) {
    const absl::TimeZone zone = zones[resident.id()] = *LoadZone(resident.timezone());
    const auto local = [&](const auto& time) {
      return resident.events() == 0 ? "" : FormatLocal(FromProto(time), zone);
    };
    residents.push_back({resident.id(), resident.timezone(), local(resident.first_event_time()),
                         local(resident.last_event_time()), fmt::to_string(resident.events())});
    for (const v1::ImportedSensor& entry : resident.sensors()) {
      sensors.push_back({resident.id(), entry.sensor().name(), entry.sensor().room(),
                         std::string(RoleWord(RoleOf(entry.sensor()))),
                         fmt::to_string(entry.activations())});
    }
  }
  std::vector<std::vector<std::string>> events;
  for (const v1::Event& event : report.first_events()) {
    events.push_back({event.resident(),
                      absl::FormatTime("%Y-%m-%d %H:%M:%E*S %Z", FromProto(event.time()),
                                       zones[event.resident()]),
                      event.sensor(), ValueCell(event)});
  }
  fmt::print("\n");
  PrintTable({"Resident", "Zone", "From", "To", "Events"}, residents);
  fmt::print("\n");
  PrintTable({"Resident", "Sensor", "Room", "Kind", "Activations"}, sensors);
  fmt::print("\n");
  PrintTable({"Resident", "First events", "Sensor", "Value"}, events);
  fmt::print("\n");
  PrintReading(report, stdout);
}

}  // namespace hearth::clients
