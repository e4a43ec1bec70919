#include "analytics/cohorts/activity_level.h"

#include <array>
#include <cmath>

#include "analytics/cohorts/features.h"
#include "analytics/statistics/moments.h"

namespace hearth::analytics {
namespace {

// Over the times of day that were observed. NaN for a room that the home lacks.
double HourlyRate(std::span<const double> features, int room) {
  double activations = 0;
  int hours = 0;
  for (int time = 0; time < kTimesOfDay; ++time) {
    const double mean = features[Feature{Statistic::kBusynessMean, room, time}.index()];
    if (std::isnan(mean)) continue;
    activations += mean;
    hours += HoursIn(time);
  }
  return hours > 0 ? activations / hours : kMissing;
}

}  // namespace

std::vector<ActivityLevel> ActivityLevels(const Matrix& features) {
  Matrix rates(features.rows(), kModelRooms);
  std::array<double, kModelRooms> medians;
  for (int room = 0; room < kModelRooms; ++room) {
    for (size_t i = 0; i < rates.rows(); ++i) rates[i][room] = HourlyRate(features[i], room);
    medians[room] = QuantileOf(rates.Present(room), 0.5);
  }
  std::vector<ActivityLevel> levels(rates.rows());
  for (size_t i = 0; i < levels.size(); ++i) {
    double usual = 0;
    for (int room = 0; room < kModelRooms; ++room) {
      if (std::isnan(rates[i][room])) continue;
      levels[i].per_hour += rates[i][room];
      usual += medians[room];
    }
    if (usual > 0) levels[i].relative = levels[i].per_hour / usual;
  }
  return levels;
}

}  // namespace hearth::analytics
