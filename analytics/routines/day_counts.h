// Compares how often something happens a day, between two sets of days. Days are the independent
// units: ten clusters on one busy day are one observation.
#pragma once

#include <utility>
#include <vector>

#include "analytics/routines/room_days.h"

namespace hearth::analytics {

// Two sets of days, each of two or more.
struct Comparison {
  DayList baseline;
  DayList recent;
  // Times that one side saw much more often than the other, such as those of a new care call.
  // Clusters that start then count on neither side.
  DaySlots uneven;
};

Comparison CompareDays(const RoomDays& room, DayList baseline, DayList recent);

struct CountShift {
  std::vector<int> baseline;  // A count for each day of the comparison.
  std::vector<int> recent;
  double baseline_mean = 0;
  double recent_mean = 0;
  // The evidence as a normal deviate. Negative for a fall.
  double z = 0;
};

// The smaller of two rates as a share of the larger.
double RateRatio(double a, double b);

CountShift MeasureShift(std::vector<int> baseline, std::vector<int> recent);

// Calls `visit` with each cluster of one day that counts in the comparison.
template <typename Visit>
void ForEachCounted(const RoomDays& room, const Comparison& comparison, size_t day, Visit visit) {
  for (size_t cluster = room.days[day].begin; cluster < room.days[day].end; ++cluster) {
    if (!comparison.uneven[room.clusters[cluster].slot()]) visit(cluster);
  }
}

// The shift in the number of clusters a day whose index `is_chosen`.
template <typename Predicate>
CountShift ShiftOf(const RoomDays& room, const Comparison& comparison, Predicate is_chosen) {
  const auto count = [&](const DayList& days) {
    std::vector<int> counts(days.size());
    for (size_t i = 0; i < days.size(); ++i) {
      ForEachCounted(room, comparison, days[i],
                     [&](size_t cluster) { counts[i] += is_chosen(cluster); });
    }
    return counts;
  };
  return MeasureShift(count(comparison.baseline), count(comparison.recent));
}

}  // namespace hearth::analytics
