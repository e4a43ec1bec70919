#include "alerting/behaviour/centroid_detectors.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

#include "alerting/behaviour/cohorts/named_cohorts.h"
#include "alerting/behaviour/cohorts/night_shift.h"

namespace hearth::alerting {
namespace {

// An infection shows within three nights, and a gentler change within two weeks.
constexpr std::array<size_t, 4> kRecentNights = {3, 5, 7, 14};
// In standard errors. docs/cohorts.md gives the alert rate that this leads to on real homes.
constexpr double kShiftThreshold = 5;
// A move has the placements for evidence too. This only rules out the resident whom a small change
// tips over a border.
constexpr double kMoveThreshold = 3.5;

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

std::vector<Finding> DetectNightShift(const DetectorInput& input) {
  const Nights nights(input.history);
  NightShift furthest;
  for (const size_t count : kRecentNights) {
    if (count > input.history.days.size()) break;
    NightShift shift = nights.ShiftFrom(input.history.days.size() - count);
    if (shift.distance > furthest.distance) furthest = std::move(shift);
  }
  const double strength = furthest.distance / (kShiftThreshold * input.threshold_scale);
  if (strength < 1) return {};
  Finding finding = nights.Describe(furthest, kNightCentroidDetector, strength);
  finding.kind = "NIGHT_PATTERN";
  if (furthest.rooms.front().score > 0) finding.severity = v1::ALERT_SEVERITY_WARNING;
  return {finding};
}

std::vector<Finding> DetectCohortMove(const DetectorInput& input) {
  const std::span<const CohortPlacement> placements = input.cohorts;
  const std::vector<Day>& days = input.history.days;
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

  const Nights nights(input.history);
  const NightShift shift = nights.ShiftFrom(
      std::max<int64_t>(0, placements[arrival].date - kPlacementLag - days.front().date));
  const double strength = shift.distance / (kMoveThreshold * input.threshold_scale);
  if (strength < 1) return {};
  Finding finding = nights.Describe(shift, kCohortMoveDetector, strength);
  finding.kind = "COHORT_MOVE";
  finding.summary += fmt::format(
      " These nights are like those of the \"{}\" cohort; earlier ones were like \"{}\".", to,
      from);
  return {finding};
}

}  // namespace hearth::alerting
