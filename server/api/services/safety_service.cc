#include "server/api/services/safety_service.h"

#include <fmt/format.h>

#include <algorithm>

#include "alerting/safety/sensitivity.h"
#include "alerting/watch/past_pauses.h"
#include "base/status_macros.h"

namespace hearth::server {
namespace {

// More add nothing to a few dozen numbers. In a larger fleet they are evenly spaced.
constexpr size_t kMostHomesFitted = 200;

absl::StatusOr<History> LatestDays(DaySummaries& summaries, const HomePtr& home, int count) {
  ASSIGN_OR_RETURN(const absl::CivilDay last, summaries.DateOrLatest(home, ""));
  return summaries.AsOf(home, last, count, Depth::kDetail);
}

absl::StatusOr<v1::SafetyModel> FitSafetyModel(const std::vector<HomePtr>& homes,
                                               DaySummaries& summaries) {
  const size_t count = std::min(homes.size(), kMostHomesFitted);
  std::vector<alerting::PastPause> pauses;
  std::vector<std::string> fitted;
  int64_t days = 0;
  for (size_t i = 0; i < count; ++i) {
    const HomePtr& home = homes[i * homes.size() / count];
    ASSIGN_OR_RETURN(const History history, LatestDays(summaries, home, kBaselineDays));
    days += std::ranges::count_if(history.days, &Day::IsObserved);
    fitted.push_back(home->resident.id());
    const auto [silences, stays] = alerting::PausesOf(*home, history.days);
    pauses.insert(pauses.end(), silences.begin(), silences.end());
    pauses.insert(pauses.end(), stays.begin(), stays.end());
  }
  if (days < kProvisionalDays) {
    return absl::FailedPreconditionError(
        fmt::format("the homes have {} observed days between them, and a fit needs {}", days,
                    kProvisionalDays));
  }
  v1::SafetyModel model = alerting::FitGeneralModel(pauses);
  model.mutable_residents()->Assign(fitted.begin(), fitted.end());
  return model;
}

}  // namespace

void AddSafetyService(Api& api, const Residents& residents, DaySummaries& summaries,
                      const alerting::GeneralModels& general) {
  api.Unary<v1::PreviewSensitivityRequest, v1::PreviewSensitivityResponse>(
      [&](auto&, auto& request) -> absl::StatusOr<v1::PreviewSensitivityResponse> {
        ASSIGN_OR_RETURN(const HomePtr home, residents.Find(request.resident()));
        ASSIGN_OR_RETURN(const History history,
                         LatestDays(summaries, home, alerting::kPreviewedDays));
        return alerting::PreviewSensitivity(history, general.For(request.resident()));
      });
  api.Unary<v1::FitSafetyModelRequest, v1::SafetyModel>(
      [&](auto& caller, auto&) { return FitSafetyModel(residents.ListFor(caller), summaries); });
}

}  // namespace hearth::server
