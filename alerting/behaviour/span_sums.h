// Hourly signals, summed over spans of hours.
#pragma once

#include <span>
#include <vector>

#include "alerting/behaviour/signals.h"

namespace hearth::alerting {

struct SpanShift {
  float errors = 0;  // As in analytics::LaneShifts.
  float usual = 0;
  float recent = 0;
};

// A group's days, one for each morning's evaluation from `first`. A day runs from 06:00, so the
// newest ends with last night.
class SpanSums {
 public:
  // `spans` must outlive it.
  SpanSums(const SignalGroup& group, std::span<const Hours> spans, int first);

  std::span<const Hours> spans() const { return spans_; }

  // Of one of the group's signals: for each window in turn, one shift for each span.
  std::vector<SpanShift> Measure(const Signal& signal, int baseline_first,
                                 std::span<const analytics::Window> windows,
                                 int fewest_baseline_days) const;

 private:
  // All the days of the first kLanes spans, then of the next.
  using Sums = std::vector<analytics::Lanes>;

  Sums Sum(const Hourly& hourly) const;

  std::span<const Hours> spans_;
  size_t first_;
  size_t days_;
  Sums seen_;
  Sums context_;
};

}  // namespace hearth::alerting
