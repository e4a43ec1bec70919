#include "alerting/behaviour/cohort_move.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "alerting/behaviour/cohorts/named_cohorts.h"
#include "analytics/statistics/shifts.h"
#include "home/days/measures.h"

namespace hearth::alerting {
namespace {

// In standard errors. A move has the placements for evidence too, so this only rules out the
// resident whom a small change tips over a border.
constexpr double kMoveThreshold = 3;

// Placements are a week apart and cover two weeks each, so three of them cover four weeks.
constexpr size_t kLastingPlacements = 3;
// How many placements before the move show where the resident came from.
constexpr size_t kFormerPlacements = 6;
// A placement changes sides when about half of its nights have, which is noticed at the next weekly
// step.
constexpr int kPlacementLag = 10;

size_t CountClearlyIn(std::span<const CohortPlacement> placements, const std::string& cohort) {
  return std::ranges::count_if(placements, [&](const CohortPlacement& placement) {
    return placement.cohort == cohort && placement.margin >= kClearMargin;
  });
}

template <typename T>
std::span<T> UpToLast(std::span<T> values, size_t count) {
  return values.last(std::min(count, values.size()));
}

}  // namespace

std::optional<CohortMove> FindCohortMove(const History& history,
                                         std::span<const CohortPlacement> placements,
                                         double threshold_scale) {
  const std::vector<Day>& days = history.days;
  if (placements.empty() || days.empty() || placements.back().date != days.back().date) return {};
  const std::string& to = placements.back().cohort;
  if (CountClearlyIn(UpToLast(placements, kLastingPlacements), to) < kLastingPlacements) return {};

  size_t arrival = placements.size();
  while (arrival > 0 && placements[arrival - 1].cohort == to) --arrival;
  if (arrival <= kLastingPlacements) return {};
  // The placement just before the arrival straddles the change.
  const auto former = UpToLast(placements.first(arrival - 1), kFormerPlacements);
  const std::string& from = former.back().cohort;
  if (from == to || 3 * CountClearlyIn(former, from) < 2 * former.size()) return {};

  const int first = static_cast<int>(
      std::max<int64_t>(0, placements[arrival].date - kPlacementLag - days.front().date));
  const Scope nights = {v1::QUANTITY_MINUTES, "", kNightHours};
  std::vector<analytics::Lanes> seen;
  std::vector<analytics::Lanes> amounts;
  for (const double minutes : MeasureOf(history, nights).values) {
    seen.push_back({std::isnan(minutes) ? 0.0F : 1.0F});
    amounts.push_back({std::isnan(minutes) ? 0 : static_cast<float>(minutes)});
  }
  const std::vector<analytics::Lanes> no_context(seen.size());
  const analytics::Window since = {first, first};
  const double errors =
      analytics::MeasureShifts({seen, amounts, no_context}, analytics::Steadying::kSquareRoot,
                               std::max(0, first - kBaselineDays), {&since, 1}, kProvisionalDays)[0]
          .errors[0];
  const double strength = std::abs(errors) / (kMoveThreshold * threshold_scale);
  if (strength < 1) return {};
  return CohortMove{
      {{nights, errors > 0}, strength, first, first},
      fmt::format(R"(These nights are like those of the "{}" cohort; earlier ones were like "{}".)",
                  to, from)};
}

}  // namespace hearth::alerting
