// Whether a second person spent the day in the home. Sensors cannot count people, but two people
// raise every room at once, and make the home's movement jump from room to room.
#pragma once

#include <span>

#include "absl/time/time.h"

namespace hearth {

struct SensorState;

// A daily count as it usually is, over about four weeks. It is kept as a square root.
struct UsualCount {
  void Learn(int count);

  double mean = 0;
  double variance = 0;
  int days = 0;
};

struct Company {
  // Judges the day so far.
  bool IsLikely(std::span<const SensorState> sensors) const;
  // Comes before the sensors' counts of the day are cleared. Only a whole day is learned.
  void EndDay(absl::Time start, bool is_whole, std::span<SensorState> sensors);

  int room_changes = 0;  // Today, leaving out the night.
  UsualCount usual_changes;
  // Such days in a row up to yesterday, and the start of the last one that was taken for company.
  int run = 0;
  absl::Time last_day = absl::InfinitePast();
};

}  // namespace hearth
