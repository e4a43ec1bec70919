#include "analytics/routines/cluster_kinds.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>

#include "analytics/statistics/moments.h"

namespace hearth::analytics {
namespace {

// Real homes drift, so these lie well above what the number of kinds alone would ask for: about one
// needless alert in two resident-years. Visitors and carers add activity, so a rise needs more.
constexpr double kFallThreshold = 5.5;
constexpr double kRiseThreshold = 6.5;
// A routine has changed when something happens a third as often, or three times as often.
constexpr double kMostRateRatio = 1.0 / 3;
// Rarer things than this, on both sides, are no routine.
constexpr double kLeastDailyRate = 0.5;

// The screen's boxes are made of cells: two hours by one class of length.
constexpr int kCellMinutes = 120;
constexpr int kCellsPerDay = kMinutesPerDay / kCellMinutes;
constexpr std::array<float, 6> kLengthEdges = {0, 180, 360, 720, 1440, ClusterKind::kAnyLength};
// Pairs of edges: any length, the long ones, and the short ones.
constexpr std::array<std::pair<int, int>, 7> kLengthRanges = {
    {{0, 5}, {1, 5}, {2, 5}, {3, 5}, {4, 5}, {0, 1}, {0, 2}}};
// In cells: a mealtime, half a waking day, and the whole day.
constexpr std::array<int, 3> kWindowWidths = {2, 4, kCellsPerDay};

// Clusters a day on one side of a comparison.
struct DailyRates {
  DailyRates(const RoomDays& room, const Comparison& comparison, const DayList& days)
      : with_sensor(room.sensors) {
    const float share = 1.0f / static_cast<float>(days.size());
    for (const size_t day : days) {
      ForEachCounted(room, comparison, day, [&](size_t index) {
        const ClusterTraits& cluster = room.clusters[index];
        auto& row = before[cluster.start_minute / kCellMinutes + 1];
        for (size_t edge = 0; edge < kLengthEdges.size(); ++edge) {
          row[edge] += cluster.seconds < kLengthEdges[edge] ? share : 0;
        }
        for (size_t sensor = 0; sensor < room.sensors; ++sensor) {
          with_sensor[sensor] += room.ActivationsOf(index)[sensor] > 0 ? share : 0;
        }
      });
    }
    std::copy_n(&before[1], kCellsPerDay, &before[kCellsPerDay + 1]);
    for (size_t cell = 1; cell < before.size(); ++cell) {
      for (size_t edge = 0; edge < kLengthEdges.size(); ++edge) {
        before[cell][edge] += before[cell - 1][edge];
      }
    }
  }

  double In(int first, int end, int shortest, int longest) const {
    return (before[end][longest] - before[end][shortest]) -
           (before[first][longest] - before[first][shortest]);
  }

  // Of those that start before a cell and are shorter than an edge. The cells span two days, so
  // that a window may run past midnight.
  std::array<std::array<float, kLengthEdges.size()>, 2 * kCellsPerDay + 1> before{};
  std::vector<float> with_sensor;
};

int OnTheClock(double minute) {
  return (static_cast<int>(std::lround(minute)) + 2 * kMinutesPerDay) % kMinutesPerDay;
}

}  // namespace

bool ClusterKind::Holds(const RoomDays& room, size_t cluster) const {
  const ClusterTraits& traits = room.clusters[cluster];
  return (traits.start_minute - first_minute + kMinutesPerDay) % kMinutesPerDay < minutes &&
         traits.seconds >= min_seconds && traits.seconds < below_seconds &&
         (!sensor || room.ActivationsOf(cluster)[*sensor] > 0);
}

ClusterPortrait Portray(const RoomDays& room, const ClusterList& clusters) {
  constexpr double kRadiansPerMinute = 2 * std::numbers::pi / kMinutesPerDay;
  double sines = 0, cosines = 0;
  for (const size_t cluster : clusters) {
    sines += std::sin(room.clusters[cluster].start_minute * kRadiansPerMinute);
    cosines += std::cos(room.clusters[cluster].start_minute * kRadiansPerMinute);
  }
  const double middle = std::atan2(sines, cosines) / kRadiansPerMinute;
  std::vector<double> starts, lengths;
  for (const size_t cluster : clusters) {
    const ClusterTraits& traits = room.clusters[cluster];
    starts.push_back(middle + std::remainder(traits.start_minute - middle, kMinutesPerDay));
    lengths.push_back(traits.seconds);
  }

  constexpr double kTail = 0.05;
  const double first = QuantileOf(starts, kTail);
  ClusterPortrait portrait{
      .start_minute = OnTheClock(QuantileOf(starts, 0.5)),
      .seconds = static_cast<float>(QuantileOf(lengths, 0.5)),
      .kind = {.first_minute = OnTheClock(first),
               .minutes = static_cast<int>(QuantileOf(starts, 1 - kTail) - first) + 2,
               .min_seconds = static_cast<float>(QuantileOf(lengths, kTail)),
               .below_seconds = static_cast<float>(QuantileOf(lengths, 1 - kTail)) + 1}};
  for (size_t sensor = 0; sensor < room.sensors; ++sensor) {
    const auto fires = [&](size_t cluster) { return room.ActivationsOf(cluster)[sensor] > 0; };
    if (2 * std::ranges::count_if(clusters, fires) > std::ssize(clusters)) {
      portrait.sensors.push_back(sensor);
    }
  }
  return portrait;
}

std::vector<KindChange> ScreenKinds(const RoomDays& room, const Comparison& comparison,
                                    double threshold_scale) {
  const DailyRates before(room, comparison, comparison.baseline);
  const DailyRates after(room, comparison, comparison.recent);
  std::vector<KindChange> clearest(2);
  const auto test = [&](double usual, double recent, const ClusterKind& kind) {
    if (std::max(usual, recent) < kLeastDailyRate || RateRatio(usual, recent) > kMostRateRatio) {
      return;
    }
    CountShift shift =
        ShiftOf(room, comparison, [&](size_t cluster) { return kind.Holds(room, cluster); });
    const bool rise = shift.z > 0;
    const double strength =
        std::abs(shift.z) / (threshold_scale * (rise ? kRiseThreshold : kFallThreshold));
    if (strength > clearest[rise].strength) clearest[rise] = {kind, std::move(shift), strength};
  };
  for (const int width : kWindowWidths) {
    for (int first = 0; first < (width == kCellsPerDay ? 1 : kCellsPerDay); ++first) {
      for (const auto& [shortest, longest] : kLengthRanges) {
        test(before.In(first, first + width, shortest, longest),
             after.In(first, first + width, shortest, longest),
             {first * kCellMinutes, width * kCellMinutes, kLengthEdges[shortest],
              kLengthEdges[longest]});
      }
    }
  }
  for (size_t sensor = 0; sensor < room.sensors; ++sensor) {
    // A sensor that never fires on one side may be new, or dead.
    if (before.with_sensor[sensor] == 0 || after.with_sensor[sensor] == 0) continue;
    test(before.with_sensor[sensor], after.with_sensor[sensor], {.sensor = sensor});
  }
  std::erase_if(clearest, [](const KindChange& change) { return change.strength < 1; });
  return clearest;
}

}  // namespace hearth::analytics
