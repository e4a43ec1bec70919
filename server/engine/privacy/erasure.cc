#include "server/engine/privacy/erasure.h"

#include "absl/cleanup/cleanup.h"
#include "base/status_macros.h"
#include "server/derived/cohorts/cohorts.h"
#include "server/records/family/family_book.h"
#include "server/records/people/conclusions_book.h"
#include "server/records/people/details_book.h"
#include "server/records/stored_questions.h"

namespace hearth::server {
namespace {

// Present from the deletions until the files have been rewritten.
Key PurgeOwedKey() { return Key(Table::kMark).Add("purge"); }

}  // namespace

absl::Status Erasure::Finish() {
  ASSIGN_OR_RETURN(const auto owed, store_.Get(PurgeOwedKey()));
  return owed ? Purge({}) : absl::OkStatus();
}

absl::Status Erasure::Purge(const std::vector<Key>& prefixes) {
  RETURN_IF_ERROR(store_.Purge(prefixes));
  Batch batch;
  batch.Delete(PurgeOwedKey());
  RETURN_IF_ERROR(store_.Write(batch));
  // A manifest lists the files as they were before the last change, by their first and last keys.
  // One more change replaces it.
  return store_.Purge({PurgeOwedKey()});
}

absl::Status Erasure::PostponeDuring(const std::function<absl::Status()>& scan) {
  const auto count = [&](int more) {
    const absl::MutexLock lock(&mutex_);
    scans_ += more;
  };
  count(1);
  const absl::Cleanup ended = [&] { count(-1); };
  return scan();
}

absl::StatusOr<v1::EraseResidentResponse> Erasure::Erase(const std::string& id) {
  const absl::MutexLock lock(&mutex_);
  if (scans_ > 0)
    return absl::FailedPreconditionError("a backup is being sent; erase after it ends");
  RETURN_IF_ERROR(Finish());
  RETURN_IF_ERROR(residents_.Find(id).status());
  for (const v1::Token& token : tokens_.List()) {
    if (token.resident() == id) RETURN_IF_ERROR(tokens_.Revoke(token.name()).status());
  }

  v1::EraseResidentResponse erased;
  RETURN_IF_ERROR(residents_.Erase(id, [&](Batch& batch) -> absl::Status {
    RETURN_IF_ERROR(kept_.StageDeletion(id, kAllDates.last, batch));
    ASSIGN_OR_RETURN(
        const int days,
        events_.StageDeletion(id, absl::FromCivil(kAllDates.last, absl::UTCTimeZone()), batch));
    erased.set_days(days);
    RETURN_IF_ERROR(imports_.StageDeletion(id, absl::InfiniteFuture(), batch));
    DetailsBook::StageErasure(id, batch);
    RETURN_IF_ERROR(store_.StageDeletion({ConclusionsKey(id)}, std::nullopt, batch).status());
    batch.Delete(FamilyKey(id));
    batch.Delete(QuestionsKey(id));
    batch.Delete(ProgressKey(id));
    batch.Delete(NightProfileKey(id));
    RETURN_IF_ERROR(audit_.StageErasure(id, batch));
    batch.Put(PurgeOwedKey(), "");
    ASSIGN_OR_RETURN(const int alerts, desk_.Erase(id, batch));
    erased.set_alerts(alerts);
    return absl::OkStatus();
  }));
  board_.Forget(id);

  std::vector<Key> prefixes = {NightProfileKey(id)};
  using enum Table;
  for (const Table table :
       {kResident, kDetails, kFamily, kQuestions, kEvents, kImport, kProgress, kTableOfResults}) {
    prefixes.push_back(Key(table).Add(id));
  }
  for (const Table table : kTablesOfDays) prefixes.push_back(Key(table).Add(id));
  for (const Table table : {kToken, kAlert, kOutbox, kDelivery, kAudit, kRoster, kMark}) {
    prefixes.emplace_back(table);
  }
  RETURN_IF_ERROR(Purge(prefixes));
  return erased;
}

}  // namespace hearth::server
