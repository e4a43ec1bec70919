#include "server/derived/home_writer.h"

#include <algorithm>
#include <optional>

#include "absl/container/fixed_array.h"
#include "base/status_macros.h"

namespace hearth::server {

absl::Status HomeWriter::Append(std::vector<Arrival>& arrivals) {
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
    ASSIGN_OR_RETURN(const absl::CivilDay last_kept, kept_.LastKept(id, ledger));
    // What is kept can be ahead of a clock that has been set back.
    if (first <= last_kept || now >= home->MorningOf(first + 1)) ++ledger.generation;
    if (first <= last_kept) RETURN_IF_ERROR(kept_.StageDrop(id, outdated, batch));
  }
  return store_.Write(batch, Durability::kUnsynced);
}

absl::Status HomeWriter::CheckLimits(const Arrival& arrival) const {
  std::optional<EventLog::Tail> tail;
  Batch unwritten;
  return events_.Stage(arrival.home->resident.id(), arrival.events, tail, unwritten).status();
}

absl::StatusOr<HomePtr> HomeWriter::Edit(std::string_view id, const ResidentEdit& edit) {
  const absl::MutexLock turn(&residents_.edit_mutex());
  ASSIGN_OR_RETURN(const HomePtr before, residents_.Find(id));
  ASSIGN_OR_RETURN(HomePtr after, Edited(*before, edit));
  KeptData::Ledger& ledger = kept_.LedgerOf(before->resident.id());
  const absl::MutexLock lock(&ledger.mutex);
  ++ledger.generation;
  Batch batch;
  RETURN_IF_ERROR(kept_.StageDrop(before->resident.id(), OutdatedByEdit(*before, *after), batch));
  RETURN_IF_ERROR(residents_.Save(after, batch));
  return after;
}

}  // namespace hearth::server
