// The 84 features of a resident, and the five models that use them (Fiorini et al., table 2).
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "analytics/cohorts/busyness.h"
#include "analytics/statistics/moments.h"

namespace hearth::analytics {

inline constexpr int kModelRooms = 3;
inline constexpr std::array<const char*, kModelRooms> kModelRoomNames = {"Bedroom", "Bathroom",
                                                                         "Lounge"};

// One room in one time of day. NaN if it was not observed.
struct Reading {
  double busyness = kMissing;
  double time_between_events = kMissing;
};
using DayReadings = std::array<std::array<Reading, kTimesOfDay>, kModelRooms>;

// Pruning keeps the earlier of two correlated features, so the plainest come first.
enum class Statistic { kBusynessMean, kGapMean, kBusynessDeviation, kGapDeviation };

struct Feature {
  Statistic statistic;
  int room;
  int time_of_day;

  static constexpr Feature At(size_t index) {
    const int i = static_cast<int>(index);
    return {static_cast<Statistic>(i / (kModelRooms * kTimesOfDay)), i / kTimesOfDay % kModelRooms,
            i % kTimesOfDay};
  }
  constexpr size_t index() const {
    return (static_cast<int>(statistic) * kModelRooms + room) * kTimesOfDay + time_of_day;
  }
};

inline constexpr size_t kFeatureCount = 4 * kModelRooms * kTimesOfDay;
// By Feature::index. NaN for a room and time of day with too few readings.
using Features = std::array<double, kFeatureCount>;

Features FeaturesOf(std::span<const DayReadings> days);

struct ModelScope {
  static constexpr int kAll = -1;

  const char* name;
  int room = kAll;
  int time_of_day = kAll;

  bool Covers(int other_room) const { return room == kAll || room == other_room; }
  // Indices into Features.
  std::vector<size_t> Columns() const;
};

inline constexpr ModelScope kNightScope = {.name = "night", .time_of_day = kNight};
inline constexpr std::array<ModelScope, 5> kModelScopes = {
    {kNightScope, {"24-hours"}, {"bedroom", 0}, {"bathroom", 1}, {"lounge", 2}}};

struct DaySplit {
  std::vector<DayReadings> training;
  std::vector<DayReadings> test;
};

// Shuffles the days and takes `training` and `test` of them, which together must be no more than
// there are.
DaySplit SplitDays(std::span<const DayReadings> days, size_t training, size_t test, uint64_t seed);

// The paper's 55 and 23 days, or 70% and 30% of a shorter history.
DaySplit SplitForRepeatability(std::span<const DayReadings> days);

}  // namespace hearth::analytics
