#include "server/derived/days.h"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <optional>

#include "absl/container/node_hash_map.h"
#include "base/status_macros.h"
#include "base/times.h"
#include "home/days/summarize.h"

namespace hearth::server {
namespace {

// Events are read for this many days at a time, which bounds memory.
constexpr int kDaysPerRead = 32;
constexpr size_t kParsedBytesPerByte = 4;
constexpr absl::Duration kInstant = absl::Milliseconds(1);

// The latest date whose summary can no longer change but by a late event.
absl::CivilDay LastFinalDate(const Home& home, absl::Time known_until) {
  const absl::CivilDay date = home.DateOf(known_until);
  return date - (known_until >= home.MorningOf(date) ? 1 : 2);
}

// Whether summaries made for `a` hold for `b`. A new sensor has no events yet.
bool SameLayout(const v1::Resident& a, const v1::Resident& b) {
  return a.timezone() == b.timezone() &&
         std::equal(a.sensors().begin(), a.sensors().end(), b.sensors().begin(),
                    [](const v1::Sensor& x, const v1::Sensor& y) {
                      return x.room() == y.room() && x.kind() == y.kind();
                    });
}

}  // namespace

// Derived data is computed unlocked, and stored only if the generation is still the one it began
// in.
struct Days::Guard {
  std::mutex mutex;
  uint64_t generation = 0;

  // What saves a write from reading the store. Unset until the first.
  struct Written {
    absl::CivilDay last_derived;  // Nothing derived is of a later date.
    EventLog::Tail tail;
  };
  std::optional<Written> written;

  uint64_t Generation() {
    const std::lock_guard lock(mutex);
    return generation;
  }
};

// One for each resident. None is removed, since a caller may hold it.
struct Days::Guards {
  std::mutex mutex;
  absl::node_hash_map<std::string, Guard> by_resident;
};

Days::Days(const Clock& clock, Store& store, Residents& residents, const EventLog& events)
    : clock_(clock),
      store_(store),
      residents_(residents),
      events_(events),
      guards_(std::make_unique<Guards>()) {
  residents.SetWriter(std::bind_front(&Days::WriteEdit, this));
}

Days::~Days() = default;

Days::Guard& Days::GuardOf(const std::string& resident) const {
  const std::lock_guard lock(guards_->mutex);
  return guards_->by_resident[resident];
}

absl::Time Days::KnownUntil(const Home& home, absl::CivilDay last) const {
  return std::min(clock_.Now() + kInstant, home.MorningOf(last + 1));
}

// The time after the latest event is unknown, not quiet: an import may simply end there.
absl::StatusOr<absl::Time> Days::ObservedUntil(const Home& home, absl::CivilDay last) const {
  ASSIGN_OR_RETURN(const auto latest, events_.Last(home.resident.id(), clock_.Now() + kInstant));
  return std::min(KnownUntil(home, last), latest ? latest->time + kInstant : absl::UnixEpoch());
}

absl::StatusOr<absl::CivilDay> Days::DateOrLatest(const HomePtr& home,
                                                  std::string_view date) const {
  if (!date.empty()) return ParseDate(date);
  const absl::Time now = clock_.Now();
  ASSIGN_OR_RETURN(const auto latest, events_.Last(home->resident.id(), now + kInstant));
  return home->DateOf(latest ? latest->time : now);
}

absl::StatusOr<History> Days::AsOf(const HomePtr& home, absl::CivilDay last, int count) {
  if (count < 1 || count > kMostDays) {
    return absl::InvalidArgumentError(fmt::format("a period is 1 to {} days long", kMostDays));
  }
  ASSIGN_OR_RETURN(const absl::Time observed_until, ObservedUntil(*home, last));
  return Read(home, last, count, KnownUntil(*home, last), observed_until);
}

absl::StatusOr<History> Days::ForEvaluation(const HomePtr& home, absl::CivilDay date) {
  const absl::Time morning = home->MorningOf(date);
  return Read(home, date, kEvaluatedDays, morning, morning);
}

absl::StatusOr<History> Days::Read(const HomePtr& home, absl::CivilDay last, int count,
                                   absl::Time known_until, absl::Time observed_until) {
  const std::string& id = home->resident.id();
  ASSIGN_OR_RETURN(const auto earliest, events_.First(id));
  const absl::CivilDay first = earliest && earliest->time < known_until
                                   ? std::max(last - (count - 1), home->DateOf(earliest->time))
                                   : last + 1;
  std::vector<SummaryPtr> summaries(std::max<int64_t>(last - first + 1, 0));
  RETURN_IF_ERROR(Fill(id, first, known_until, summaries));
  return AssembleHistory(home, first, std::move(summaries), observed_until);
}

absl::Status Days::Fill(const std::string& resident, absl::CivilDay first, absl::Time known_until,
                        std::span<SummaryPtr> summaries) {
  Guard& guard = GuardOf(resident);
  const uint64_t generation = guard.Generation();
  ASSIGN_OR_RETURN(HomePtr home, residents_.Find(resident));
  const std::span<SummaryPtr> finals = summaries.first(
      std::clamp<int64_t>(LastFinalDate(*home, known_until) - first + 1, 0, summaries.size()));
  const auto first_gap = [&](size_t from) -> size_t {
    return std::find(summaries.begin() + from, summaries.end(), nullptr) - summaries.begin();
  };

  cache_.Get(resident, first, finals);
  const size_t uncached = std::min(first_gap(0), finals.size());
  const Key days = Key(Table::kDay).Add(resident);
  if (uncached < finals.size()) {
    const auto load = [&](std::string_view key, std::string_view value) -> absl::StatusOr<bool> {
      const size_t index = Key::LastDate(key) - first;
      if (index >= finals.size() || finals[index]) return index < finals.size();
      // A summary has hundreds of small parts, which an arena makes and frees at once.
      google::protobuf::ArenaOptions sizes;
      sizes.start_block_size = kParsedBytesPerByte * value.size();
      const auto arena = std::make_shared<google::protobuf::Arena>(sizes);
      auto* summary = google::protobuf::Arena::CreateMessage<v1::DaySummary>(arena.get());
      RETURN_IF_ERROR(ParseStored(value, *summary));
      finals[index] = SummaryPtr(arena, summary);
      return true;
    };
    RETURN_IF_ERROR(store_.Scan({days, Key(days).Add(first + uncached)}, load));
  }

  Batch batch;
  const auto start_of = [&](size_t i) { return home->StartOf(first + i) - kSummaryLead; };
  const auto end_of = [&](size_t i) {
    return std::min(home->MorningOf(first + i + 1), known_until);
  };
  for (size_t i = first_gap(uncached); i < summaries.size(); i = first_gap(i)) {
    size_t past = i + 1;
    while (past < summaries.size() && past < i + kDaysPerRead && !summaries[past]) ++past;
    ASSIGN_OR_RETURN(const std::vector<Event> events,
                     events_.Read(resident, start_of(i), end_of(past - 1)));
    // Looked up after the events, so that it knows all their sensors.
    ASSIGN_OR_RETURN(home, residents_.Find(resident));
    for (; i < past; ++i) {
      const auto from = std::ranges::lower_bound(events, start_of(i), {}, &Event::time);
      const auto to = std::ranges::lower_bound(from, events.end(), end_of(i), {}, &Event::time);
      summaries[i] = std::make_shared<v1::DaySummary>(Summarize(*home, first + i, {from, to}));
      if (i < finals.size()) batch.Put(Key(days).Add(first + i), *summaries[i]);
    }
  }

  const std::lock_guard lock(guard.mutex);
  if (guard.generation != generation) return absl::OkStatus();
  cache_.Put(resident, first + uncached, finals.subspan(uncached));
  Keep(guard, resident, first + (std::ssize(finals) - 1), batch);
  return absl::OkStatus();
}

absl::Status Days::Memoize(const HomePtr& home, absl::CivilDay last, std::string_view name,
                           google::protobuf::MessageLite& result,
                           const std::function<absl::Status()>& compute) {
  const std::string& id = home->resident.id();
  if (last > LastFinalDate(*home, clock_.Now())) return compute();
  Guard& guard = GuardOf(id);
  const uint64_t generation = guard.Generation();
  ASSIGN_OR_RETURN(const HomePtr current, residents_.Find(id));
  ASSIGN_OR_RETURN(const absl::Time observed_until, ObservedUntil(*home, last));
  const Key key =
      Key(Table::kAsOf).Add(id).Add(last).Add(name).Add(absl::ToUnixMillis(observed_until));
  ASSIGN_OR_RETURN(const bool found, store_.Get(key, result));
  if (found) return absl::OkStatus();

  RETURN_IF_ERROR(compute());
  Batch batch;
  batch.Put(key, result);
  const std::lock_guard lock(guard.mutex);
  if (guard.generation == generation && current == home) Keep(guard, id, last, batch);
  return absl::OkStatus();
}

// On a full disk derived data is still right, and is computed again next time.
void Days::Keep(Guard& guard, const std::string& resident, absl::CivilDay last,
                const Batch& batch) {
  if (batch.empty()) return;
  if (guard.written) guard.written->last_derived = std::max(guard.written->last_derived, last);
  if (!store_.Write(batch, Durability::kUnsynced).ok()) cache_.Forget(resident);
}

absl::StatusOr<absl::CivilDay> Days::ReadLastDerived(const std::string& resident) const {
  absl::CivilDay last(0);
  for (const Table table : {Table::kDay, Table::kAsOf}) {
    const Key prefix = Key(table).Add(resident);
    RETURN_IF_ERROR(store_.Scan({prefix, std::nullopt, /*backwards=*/true}, [&](auto key, auto) {
      last = std::max(last, Key::LastDate(key.substr(0, prefix.bytes().size() + sizeof(uint64_t))));
      return false;
    }));
  }
  return last;
}

absl::Status Days::Drop(Table table, std::string_view resident, absl::CivilDay first,
                        absl::CivilDay last, Batch& batch) const {
  const Key prefix = Key(table).Add(resident);
  return store_.StageDeletion({prefix, Key(prefix).Add(first)}, Key(prefix).Add(last + 1), batch)
      .status();
}

absl::StatusOr<int> Days::StageDeletion(const std::string& resident, absl::CivilDay date,
                                        Batch& batch) {
  Guard& guard = GuardOf(resident);
  const std::lock_guard lock(guard.mutex);
  ++guard.generation;
  cache_.Forget(resident);
  guard.written.reset();
  RETURN_IF_ERROR(Drop(Table::kDay, resident, absl::CivilDay(0), date - 1, batch));
  RETURN_IF_ERROR(Drop(Table::kAsOf, resident, absl::CivilDay(0), date - 1, batch));
  return events_.StageDeletion(resident, absl::FromCivil(date, absl::UTCTimeZone()), batch);
}

absl::Status Days::DropOldResults() {
  const absl::CivilDay last = absl::ToCivilDay(clock_.Now(), absl::UTCTimeZone()) - 36;
  for (const HomePtr& home : residents_.List()) {
    const auto hold = residents_.Hold();
    Batch batch;
    RETURN_IF_ERROR(Drop(Table::kAsOf, home->resident.id(), absl::CivilDay(0), last, batch));
    RETURN_IF_ERROR(store_.Write(batch, Durability::kUnsynced));
  }
  return absl::OkStatus();
}

absl::Status Days::Append(std::vector<Arrival>& arrivals) {
  std::vector<Guard*> guards;
  guards.reserve(arrivals.size());
  for (const Arrival& arrival : arrivals) guards.push_back(&GuardOf(arrival.home->resident.id()));
  std::vector<Guard*> lock_order = guards;
  std::ranges::sort(lock_order);
  std::vector<std::unique_lock<std::mutex>> locks;
  locks.reserve(guards.size());
  for (Guard* guard : lock_order) locks.emplace_back(guard->mutex);

  Batch batch;
  const absl::Time now = clock_.Now() + kInstant;
  for (Arrival& arrival : arrivals) {
    const std::string& id = arrival.home->resident.id();
    ASSIGN_OR_RETURN(const HomePtr home, residents_.Find(id));
    Guard& guard = *guards[&arrival - arrivals.data()];
    if (!guard.written) {
      ASSIGN_OR_RETURN(const absl::CivilDay last_derived, ReadLastDerived(id));
      guard.written = {last_derived};
    }
    auto& [last_derived, tail] = *guard.written;
    ASSIGN_OR_RETURN(arrival.events, events_.Stage(id, std::move(arrival.events), tail, batch));
    if (arrival.events.empty()) continue;

    const absl::CivilDay first = LastFinalDate(*home, arrival.events.front().time()) + 1;
    // Derived data is ahead of a clock that has been set back.
    if (first <= last_derived || now >= home->MorningOf(first + 1)) ++guard.generation;
    if (first > last_derived) continue;
    cache_.Forget(id);
    const absl::CivilDay last = home->DateOf(arrival.events.back().time() + kSummaryLead);
    RETURN_IF_ERROR(Drop(Table::kDay, id, first, last, batch));
    RETURN_IF_ERROR(Drop(Table::kAsOf, id, first, absl::CivilDay(9999), batch));
  }
  return store_.Write(batch, Durability::kUnsynced);
}

absl::Status Days::WriteEdit(const Home& before, const Home& after,
                             const Residents::Commit& commit) {
  const std::string& id = before.resident.id();
  Guard& guard = GuardOf(id);
  const std::lock_guard lock(guard.mutex);
  ++guard.generation;
  Batch batch;
  RETURN_IF_ERROR(Drop(Table::kAsOf, id, absl::CivilDay(0), absl::CivilDay(9999), batch));
  if (!SameLayout(before.resident, after.resident)) {
    cache_.Forget(id);
    RETURN_IF_ERROR(Drop(Table::kDay, id, absl::CivilDay(0), absl::CivilDay(9999), batch));
  }
  return commit(batch);
}

}  // namespace hearth::server
