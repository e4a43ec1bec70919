#include "server/engine/privacy/retention.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "base/status_macros.h"
#include "base/times.h"

namespace hearth::server {

absl::Status DeleteOldData(int days, Backend& backend, const Sightings& sightings,
                           const AuditTrail& audit) {
  // Days count back from the fleet's newest event, so a clock that jumps ahead deletes nothing.
  const std::vector<HomePtr> homes = backend.residents.List();
  absl::Time newest = absl::UnixEpoch();
  for (const HomePtr& home : homes) {
    newest = std::max(newest, sightings.Of(home->resident.id()).last_event);
  }
  const absl::TimeZone utc = absl::UTCTimeZone();
  const absl::CivilDay first_kept =
      absl::ToCivilDay(std::min(newest, backend.clock.Now()), utc) - days;

  int deleted = 0;
  for (const HomePtr& home : homes) {
    const auto hold = backend.residents.Hold();
    const std::string& id = home->resident.id();
    if (!backend.residents.Find(id).ok()) continue;
    Batch batch;
    ASSIGN_OR_RETURN(const int count, backend.days.StageDeletion(id, first_kept, batch));
    deleted += count;
    RETURN_IF_ERROR(backend.store.Write(batch, Durability::kUnsynced));
  }
  if (deleted > 0) {
    spdlog::info("Retention deleted the events of {} resident-days before {}", deleted,
                 FormatDate(first_kept));
  }
  Batch batch;
  RETURN_IF_ERROR(audit.StageDeletion(absl::FromCivil(first_kept, utc), batch));
  return backend.alerts.DeleteEnded(absl::FromCivil(first_kept, utc), batch);
}

}  // namespace hearth::server
