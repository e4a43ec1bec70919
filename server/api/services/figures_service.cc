#include "server/api/services/figures_service.h"

#include <fmt/core.h>

#include <vector>

#include "base/times.h"
#include "server/derived/figures/month_figures.h"

namespace hearth::server {
namespace {

absl::StatusOr<absl::CivilMonth> MonthAsked(const std::string& text, absl::Time now,
                                            int keep_days) {
  const absl::CivilDay today = absl::ToCivilDay(now, absl::UTCTimeZone());
  if (text.empty()) return absl::CivilMonth(today);
  const absl::StatusOr<absl::CivilDay> first = ParseDate(text + "-01");
  if (!first.ok()) {
    return absl::InvalidArgumentError(
        fmt::format("\"{:.50}\" is not a month; write it as 2026-03", text));
  }
  // What has been deleted would pass for a month with few alerts, in homes that were not seen.
  if (keep_days > 0 && *first <= today - keep_days) {
    return absl::FailedPreconditionError(fmt::format(
        "records are kept for {} days, so those of {} are no longer whole", keep_days, text));
  }
  return absl::CivilMonth(*first);
}

}  // namespace

void AddFiguresService(Api& api, const Clock& clock, const Residents& residents,
                       const Directory& directory, const AlertBook& alerts, HomeSight& sight,
                       int keep_days) {
  api.Unary<v1::GetFiguresRequest, v1::GetFiguresResponse>(
      [&, keep_days](
          const Caller& caller,
          const v1::GetFiguresRequest& request) -> absl::StatusOr<v1::GetFiguresResponse> {
        const absl::Time now = clock.Now();
        ASSIGN_OR_RETURN(const absl::CivilMonth month, MonthAsked(request.month(), now, keep_days));
        v1::ListAlertsRequest scope;
        scope.set_start_date(FormatDate(absl::CivilDay(month)));
        scope.set_end_date(FormatDate(absl::CivilDay(month + 1) - 1));
        ASSIGN_OR_RETURN(*scope.mutable_team(), directory.TeamAsked(caller, request.team()));
        std::vector<HomePtr> homes = residents.ListFor(caller);
        if (!scope.team().empty()) {
          std::erase_if(homes, [&](auto& home) { return home->resident.team() != scope.team(); });
        }
        ASSIGN_OR_RETURN(const auto filter, AlertFilter::For(residents, alerts, caller, scope));
        return FiguresOf(month, now, homes, alerts, filter, sight);
      });
}

}  // namespace hearth::server
