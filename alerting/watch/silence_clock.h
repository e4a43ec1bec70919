// Measures a silence on the resident's own clock, which runs fast at the times of day when their
// silences usually end, and slowly when they usually sleep.
#pragma once

#include <array>
#include <span>

#include "alerting/history/slots.h"

namespace hearth::alerting {

// Silent slots between two active ones, counted from a midnight.
struct SlotGap {
  int first;
  int end;
};

class SilenceClock {
 public:
  // Learns from silences at home. With none, it is the clock of a typical resident.
  explicit SilenceClock(std::span<const SlotGap> silences);

  // The sum of the usual chances that a silence ends, between two LocalClock readings.
  double Elapsed(double from, double to) const { return Reading(to) - Reading(from); }

  // How much further the resident's longer silences usually run, on this clock. It is large in a
  // home where the sensors miss much of what goes on.
  double overrun() const { return overrun_; }

 private:
  double Reading(double hours) const;

  std::array<float, kSlotsPerDay + 1> readings_{};
  double overrun_;
};

}  // namespace hearth::alerting
