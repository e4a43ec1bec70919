#include "analytics/routines/regularity.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace hearth::analytics {
namespace {

using HourProfile = std::array<double, 24>;

double SquaredNorm(const HourProfile& profile) {
  return std::inner_product(profile.begin(), profile.end(), profile.begin(), 0.0);
}

// A day's use by hour, with a mean of 0 and a length of 1. All zeros for a day without clusters.
HourProfile UnitProfile(const RoomDays& room, const RoomDays::Day& day) {
  HourProfile profile{};
  for (size_t i = day.begin; i < day.end; ++i) {
    // Shared between the two nearest hours, so that 07:55 is like 08:05.
    const ClusterTraits& cluster = room.clusters[i];
    const double weight = std::sqrt(cluster.seconds);
    const double late = cluster.start_minute % 60 / 60.0;
    profile[cluster.start_minute / 60] += weight * (1 - late);
    profile[(cluster.start_minute / 60 + 1) % 24] += weight * late;
  }
  const double mean = std::reduce(profile.begin(), profile.end()) / profile.size();
  for (double& use : profile) use -= mean;
  if (const double length = std::sqrt(SquaredNorm(profile)); length > 0) {
    for (double& use : profile) use /= length;
  }
  return profile;
}

}  // namespace

std::array<Moments, kTimesOfDay> Radar(const RoomDays& room, const DayList& days) {
  std::array<Moments, kTimesOfDay> radar;
  for (const size_t day : days) {
    std::array<int, kTimesOfDay> counts{};
    for (size_t i = room.days[day].begin; i < room.days[day].end; ++i) {
      const auto next =
          std::ranges::upper_bound(kTimeOfDayBounds, room.clusters[i].start_minute / 60);
      // Past the last bound it is night again.
      ++counts[(next - kTimeOfDayBounds.begin() - 1) % kTimesOfDay];
    }
    for (int time = 0; time < kTimesOfDay; ++time) radar[time].Add(counts[time]);
  }
  return radar;
}

std::optional<double> Regularity(const RoomDays& room, const DayList& days) {
  if (days.size() < 3) return std::nullopt;
  // The square of the profiles' sum holds every pair's product, and each profile's own.
  HourProfile sum{};
  double own = 0;
  for (const size_t day : days) {
    const HourProfile profile = UnitProfile(room, room.days[day]);
    std::ranges::transform(sum, profile, sum.begin(), std::plus());
    own += SquaredNorm(profile);
  }
  return std::clamp((SquaredNorm(sum) - own) / static_cast<double>(days.size() * (days.size() - 1)),
                    0.0, 1.0);
}

std::optional<double> Dispersion(std::span<const int> blob_sizes) {
  double clusters = 0;
  double pairs_together = 0;
  for (const double size : blob_sizes) {
    clusters += size;
    pairs_together += size * (size - 1);
  }
  if (clusters < 2) return std::nullopt;
  return 1 - pairs_together / (clusters * (clusters - 1));
}

}  // namespace hearth::analytics
