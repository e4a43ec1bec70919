#include "server/records/alert_filter.h"

#include <algorithm>
#include <utility>

#include "alerting/episodes/steps.h"
#include "server/records/scope.h"

namespace hearth::server {

absl::StatusOr<AlertFilter> AlertFilter::For(const Residents& residents, const AlertBook& alerts,
                                             const v1::Token& caller,
                                             v1::ListAlertsRequest request) {
  if (!request.resident().empty()) RETURN_IF_ERROR(residents.Find(request.resident()).status());
  ASSIGN_OR_RETURN(const DateFilter dates,
                   DateFilter::Between(request.start_date(), request.end_date()));
  return AlertFilter(residents, alerts, caller, std::move(request), dates);
}

bool AlertFilter::Covers(const HomePtr& home) const {
  return home && Sees(caller_, home->resident) &&
         (request_.team().empty() || home->resident.team() == request_.team());
}

bool AlertFilter::Passes(const AlertBook::Brief& brief) const {
  if ((!request_.resident().empty() && brief.resident != request_.resident()) ||
      (request_.active_only() && !alerting::IsActive(brief.state)) ||
      (request_.category() != v1::ALERT_CATEGORY_UNSPECIFIED &&
       request_.category() != brief.category)) {
    return false;
  }
  const HomePtr home = residents_.FindListed(brief.resident);
  if (!dates_.Holds(brief.raised_at, home ? home->zone : absl::UTCTimeZone())) return false;
  if (SeesEveryone(caller_) && request_.team().empty()) return true;
  if (!brief.resident.empty()) return Covers(home);
  const absl::StatusOr<v1::Alert> alert = alerts_.Get(std::to_string(brief.number));
  return alert.ok() && std::ranges::any_of(alert->homes(), [&](const std::string& id) {
           return Covers(residents_.FindListed(id));
         });
}

}  // namespace hearth::server
