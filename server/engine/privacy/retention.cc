#include "server/engine/privacy/retention.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "base/status_macros.h"
#include "base/times.h"
#include "server/records/wrong_clocks.h"

namespace hearth::server {

absl::Status DeleteOldData(int days, absl::Time now, Store& store, const Residents& residents,
                           const EventLog& events, const ImportLog& imports,
                           const AuditTrail& audit, KeptData& kept, const StatusBoard& board,
                           AlertDesk& desk, Questioner& questioner) {
  // Days count back from the fleet's newest event, so a clock that jumps ahead deletes nothing.
  const std::vector<HomePtr> homes = residents.List();
  absl::Time newest = absl::UnixEpoch();
  for (const HomePtr& home : homes) {
    // Where a hub seems slow, it may be the server that is ahead.
    absl::Duration added;
    for (const auto& [sender, correction] : WrongClocks(home->resident)) {
      added = std::max(added, FromProto(correction->shift()));
    }
    newest = std::max(newest, board.Of(home->resident.id()).last_event - added);
  }
  const absl::TimeZone utc = absl::UTCTimeZone();
  const absl::CivilDay first_kept = absl::ToCivilDay(std::min(newest, now), utc) - days;
  const absl::Time kept_from = absl::FromCivil(first_kept, utc);

  int deleted = 0;
  for (const HomePtr& home : homes) {
    const auto hold = residents.Hold();
    const std::string& id = home->resident.id();
    if (!residents.Find(id).ok()) continue;
    Batch batch;
    RETURN_IF_ERROR(kept.StageDeletion(id, first_kept, batch));
    ASSIGN_OR_RETURN(const int count, events.StageDeletion(id, kept_from, batch));
    deleted += count;
    RETURN_IF_ERROR(imports.StageDeletion(id, kept_from, batch));
    RETURN_IF_ERROR(store.Write(batch, Durability::kUnsynced));
    RETURN_IF_ERROR(questioner.DeleteBefore(id, kept_from));
  }
  if (deleted > 0) {
    spdlog::info("Retention deleted the events of {} resident-days before {}", deleted,
                 FormatDate(first_kept));
  }
  Batch batch;
  RETURN_IF_ERROR(audit.StageDeletion(kept_from, batch));
  return desk.DeleteEnded(kept_from, batch);
}

}  // namespace hearth::server
