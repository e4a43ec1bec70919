#include "server/derived/home_writer.h"

#include <algorithm>
#include <iterator>
#include <optional>

#include "absl/container/fixed_array.h"
#include "base/status_macros.h"

namespace hearth::server {

absl::Status HomeWriter::Append(std::vector<Arrival>& arrivals,
                                const std::function<absl::Status(Batch&)>& write) {
  std::vector<KeptData::Ledger*> ledgers(arrivals.size());
  std::ranges::transform(arrivals, ledgers.begin(), [&](const Arrival& arrival) {
    return &kept_.LedgerOf(arrival.home->resident.id());
  });
  std::vector<KeptData::Ledger*> lock_order = ledgers;
  std::ranges::sort(lock_order);
  absl::FixedArray<std::optional<absl::MutexLock>> locks(ledgers.size());
  for (size_t i = 0; i < locks.size(); ++i) locks[i].emplace(&lock_order[i]->mutex);

  Batch batch;
  const absl::Time now = clock_.Now() + absl::Milliseconds(1);
  for (size_t i = 0; i < arrivals.size(); ++i) {
    KeptData::Ledger& ledger = *ledgers[i];
    ledger.mutex.AssertHeld();
    const std::string& id = arrivals[i].home->resident.id();
    std::vector<StoredEvent>& events = arrivals[i].events;
    ASSIGN_OR_RETURN(const HomePtr home, residents_.Find(id));
    ASSIGN_OR_RETURN(events, events_.Stage(id, std::move(events), ledger.tail, batch));
    if (events.empty()) continue;

    const Outdated outdated = OutdatedByEvents(*home, events.front().time());
    const absl::CivilDay first = outdated.summaries.first;
    ASSIGN_OR_RETURN(const absl::CivilDay last_kept, kept_.LastKept(id, first, ledger));
    const absl::Time kept_from = home->MorningOf(first + 1);
    batch.Outdate({id, EncodeOutdated(outdated), kept_from});
    // What is kept can be ahead of a clock that has been set back.
    if (first <= last_kept || now >= kept_from) ++ledger.generation;
    if (first <= last_kept) RETURN_IF_ERROR(kept_.StageDrop(id, outdated, batch));
  }
  return write ? write(batch) : store_.Write(batch, Durability::kUnsynced);
}

absl::StatusOr<absl::Time> HomeWriter::LastHeard(const std::string& resident, absl::Time end) {
  KeptData::Ledger& ledger = kept_.LedgerOf(resident);
  const absl::MutexLock lock(&ledger.mutex);
  ASSIGN_OR_RETURN(const EventLog::Tail tail, events_.ReadTail(resident));
  if (!ledger.tail) ledger.tail = tail;
  if (tail.events > 0 && tail.last.time() < end) return tail.last.time();
  ASSIGN_OR_RETURN(const std::optional<Event> last, events_.Last(resident, end));
  return last ? last->time : absl::InfinitePast();
}

absl::Status HomeWriter::CheckLimits(const Arrival& arrival) const {
  std::optional<EventLog::Tail> tail;
  Batch unwritten;
  return events_.Stage(arrival.home->resident.id(), arrival.events, tail, unwritten).status();
}

// The new ones come first, so that a crash in between loses none.
absl::StatusOr<Arrival> HomeWriter::Move(const Arrival& stored, absl::Duration by) {
  std::vector<Arrival> moved = {stored};
  for (StoredEvent& event : moved[0].events) event.Shift(by);
  // One may take the very place of another.
  std::vector<StoredEvent> left;
  std::ranges::set_difference(stored.events, moved[0].events, std::back_inserter(left));
  RETURN_IF_ERROR(Append(moved));
  RETURN_IF_ERROR(Remove(stored.home, [&](Batch&) { return std::move(left); }).status());
  return std::move(moved[0]);
}

absl::StatusOr<Arrival> HomeWriter::Remove(const HomePtr& home, const Choose& choose) {
  const std::string& id = home->resident.id();
  KeptData::Ledger& ledger = kept_.LedgerOf(id);
  const absl::MutexLock lock(&ledger.mutex);
  Batch batch;
  ASSIGN_OR_RETURN(std::vector<StoredEvent> events, choose(batch));
  if (!events.empty()) {
    ++ledger.generation;
    ledger.tail.reset();
    RETURN_IF_ERROR(events_.StageRemoval(id, events, batch));
    RETURN_IF_ERROR(
        kept_.StageOutdating(id, OutdatedByEvents(*home, events.front().time()), batch));
  }
  RETURN_IF_ERROR(store_.Write(batch));
  return Arrival{home, std::move(events)};
}

absl::StatusOr<HomePtr> HomeWriter::Edit(std::string_view id, const ResidentEdit& edit) {
  const absl::MutexLock turn(&residents_.edit_mutex());
  ASSIGN_OR_RETURN(const HomePtr before, residents_.Find(id));
  ASSIGN_OR_RETURN(HomePtr after, Edited(*before, edit));
  KeptData::Ledger& ledger = kept_.LedgerOf(before->resident.id());
  const absl::MutexLock lock(&ledger.mutex);
  ++ledger.generation;
  Batch batch;
  RETURN_IF_ERROR(
      kept_.StageOutdating(before->resident.id(), OutdatedByEdit(*before, *after), batch));
  RETURN_IF_ERROR(residents_.Save(after, batch));
  return after;
}

}  // namespace hearth::server
