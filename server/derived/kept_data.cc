#include "server/derived/kept_data.h"

#include <algorithm>

#include "base/status_macros.h"

namespace hearth::server {

KeptData::Ledger& KeptData::LedgerOf(const std::string& resident) {
  const absl::MutexLock lock(&mutex_);
  return ledgers_[resident];
}

uint64_t KeptData::Generation(const std::string& resident) {
  Ledger& ledger = LedgerOf(resident);
  const absl::MutexLock lock(&ledger.mutex);
  return ledger.generation;
}

void KeptData::Keep(const std::string& resident, uint64_t generation, absl::CivilDay last,
                    const Batch& batch, std::span<const SummarizedDay> summaries) {
  Ledger& ledger = LedgerOf(resident);
  const absl::MutexLock lock(&ledger.mutex);
  if (ledger.generation != generation) return;
  if (!summaries.empty()) cache_.Put(resident, last + 1 - std::ssize(summaries), summaries);
  if (batch.empty()) return;
  if (ledger.last_kept) ledger.last_kept = std::max(*ledger.last_kept, last);
  // On a full disk derived data is still right, and is computed again next time.
  if (!store_.Write(batch, Durability::kUnsynced).ok()) cache_.Forget(resident);
}

absl::StatusOr<absl::CivilDay> KeptData::LastKept(const std::string& resident, absl::CivilDay from,
                                                  Ledger& ledger) const {
  if (ledger.last_kept) return *ledger.last_kept;
  // Nothing is usually kept from a live event's date on, and the store's index alone shows that.
  absl::CivilDay last = from - 1;
  for (const Table table : {Table::kDay, Table::kAsOf}) {
    const Key prefix = Key(table).Add(resident);
    RETURN_IF_ERROR(store_.Scan({prefix, Key(prefix).Add(from)}, [&](auto key, auto) {
      last = std::max(last, Key::LastDate(key.substr(0, prefix.bytes().size() + sizeof(uint64_t))));
      return true;
    }));
  }
  return ledger.last_kept.emplace(last);
}

absl::Status KeptData::StageDrop(const std::string& resident, const Outdated& outdated,
                                 Batch& batch) {
  const auto drop = [&](Table table, const Dates& dates) {
    if (dates.empty()) return absl::OkStatus();
    const Key prefix = Key(table).Add(resident);
    const Range range = {prefix, Key(prefix).Add(dates.first)};
    return store_.StageDeletion(range, Key(prefix).Add(dates.last + 1), batch).status();
  };
  if (!outdated.summaries.empty()) cache_.Forget(resident);
  for (const Table table : kTablesOfDays) RETURN_IF_ERROR(drop(table, outdated.summaries));
  return drop(kTableOfResults, outdated.results);
}

absl::Status KeptData::StageOutdating(const std::string& resident, const Outdated& outdated,
                                      Batch& batch) {
  batch.Outdate({resident, EncodeOutdated(outdated)});
  return StageDrop(resident, outdated, batch);
}

absl::Status KeptData::StageDeletion(const std::string& resident, absl::CivilDay date,
                                     Batch& batch) {
  Ledger& ledger = LedgerOf(resident);
  const absl::MutexLock lock(&ledger.mutex);
  ++ledger.generation;
  ledger.last_kept.reset();
  ledger.tail.reset();
  const Dates before = {kAllDates.first, date - 1};
  return StageOutdating(resident, {before, before}, batch);
}

}  // namespace hearth::server
