#include "server/engine/privacy/erasure.h"

#include "base/status_macros.h"
#include "server/derived/cohorts/cohorts.h"

namespace hearth::server {
namespace {

// Present from the deletions until the files have been rewritten.
Key PurgeOwedKey() { return Key(Table::kMark).Add("purge"); }

}  // namespace

absl::Status Erasure::Finish() {
  ASSIGN_OR_RETURN(const auto owed, backend_.store.Get(PurgeOwedKey()));
  return owed ? Purge({}) : absl::OkStatus();
}

absl::Status Erasure::Purge(const std::vector<Key>& prefixes) {
  RETURN_IF_ERROR(backend_.store.Purge(prefixes));
  Batch batch;
  batch.Delete(PurgeOwedKey());
  RETURN_IF_ERROR(backend_.store.Write(batch));
  // A manifest lists the files as they were before the last change, by their first and last keys.
  // One more change replaces it.
  return backend_.store.Purge({PurgeOwedKey()});
}

absl::StatusOr<v1::EraseResidentResponse> Erasure::Erase(const std::string& id) {
  const std::lock_guard turn(turn_mutex_);
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock) return absl::FailedPreconditionError("a backup is being sent; erase after it ends");
  RETURN_IF_ERROR(Finish());
  RETURN_IF_ERROR(backend_.residents.Find(id).status());
  for (const v1::Token& token : tokens_.List()) {
    if (token.resident() == id) RETURN_IF_ERROR(tokens_.Revoke(token.name()).status());
  }

  v1::EraseResidentResponse erased;
  RETURN_IF_ERROR(backend_.residents.Erase(id, [&](Batch& batch) -> absl::Status {
    ASSIGN_OR_RETURN(const int days, backend_.days.StageDeletion(id, absl::CivilDay(9999), batch));
    erased.set_days(days);
    batch.Delete(ProgressKey(id));
    batch.Delete(NightProfileKey(id));
    RETURN_IF_ERROR(audit_.StageErasure(id, batch));
    batch.Put(PurgeOwedKey(), "");
    ASSIGN_OR_RETURN(const int alerts, backend_.alerts.Erase(id, batch));
    erased.set_alerts(alerts);
    return absl::OkStatus();
  }));
  sightings_.Forget(id);

  std::vector<Key> prefixes = {NightProfileKey(id)};
  using enum Table;
  for (const Table table : {kResident, kEvents, kProgress, kDay, kAsOf}) {
    prefixes.push_back(Key(table).Add(id));
  }
  for (const Table table : {kToken, kAlert, kOutbox, kDelivery, kAudit}) {
    prefixes.emplace_back(table);
  }
  RETURN_IF_ERROR(Purge(prefixes));
  return erased;
}

}  // namespace hearth::server
