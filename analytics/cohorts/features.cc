#include "analytics/cohorts/features.h"

#include "analytics/cohorts/matrix.h"

namespace hearth::analytics {
namespace {

// Fewer readings say little about a mean and nothing about a spread. The test days of the shortest
// usable history number four.
constexpr int kFewestReadings = 3;

}  // namespace

Features FeaturesOf(std::span<const DayReadings> days) {
  Features features;
  features.fill(kMissing);
  for (int room = 0; room < kModelRooms; ++room) {
    for (int time = 0; time < kTimesOfDay; ++time) {
      Moments busyness;
      Moments gap;
      for (const DayReadings& day : days) {
        busyness.Add(day[room][time].busyness);
        gap.Add(day[room][time].time_between_events);
      }
      if (busyness.count() < kFewestReadings) continue;
      const auto set = [&](Statistic statistic, double value) {
        features[Feature{statistic, room, time}.index()] = value;
      };
      set(Statistic::kBusynessMean, busyness.mean());
      set(Statistic::kGapMean, gap.mean());
      set(Statistic::kBusynessDeviation, busyness.deviation());
      set(Statistic::kGapDeviation, gap.deviation());
    }
  }
  return features;
}

std::vector<size_t> ModelScope::Columns() const {
  std::vector<size_t> columns;
  for (size_t i = 0; i < kFeatureCount; ++i) {
    const Feature feature = Feature::At(i);
    if (Covers(feature.room) && (time_of_day == kAll || time_of_day == feature.time_of_day)) {
      columns.push_back(i);
    }
  }
  return columns;
}

DaySplit SplitDays(std::span<const DayReadings> days, size_t training, size_t test, uint64_t seed) {
  const std::vector<size_t> order = Shuffled(days.size(), seed);
  DaySplit split;
  for (size_t i = 0; i < training + test; ++i) {
    (i < training ? split.training : split.test).push_back(days[order[i]]);
  }
  return split;
}

DaySplit SplitForRepeatability(std::span<const DayReadings> days) {
  constexpr size_t kTrainingDays = 55;
  constexpr size_t kTestDays = 23;
  const size_t used = std::min(days.size(), kTrainingDays + kTestDays);
  const size_t training = (used * 7 + 5) / 10;
  return SplitDays(days, training, used - training, 1);
}

}  // namespace hearth::analytics
