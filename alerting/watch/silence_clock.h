// Measures a silence on the resident's own clock, which runs fast at the times of day when their
// silences usually end, and slowly when they usually sleep.
#pragma once

#include <array>
#include <span>

#include "absl/time/time.h"
#include "home/interpreter/slots.h"

namespace hearth::alerting {

// No learned limit is shorter: people read, nap and watch a film without setting a sensor off.
inline constexpr absl::Duration kShortestUnusualSilence = absl::Minutes(150);

// Scales a limit: someone who was busy and stops dead is a greater worry than someone who had
// settled down.
double BusyFactor(double busy_minutes);

// Silent slots between two active ones, counted from a midnight.
struct SlotGap {
  int first;
  int end;
};

class SilenceClock {
 public:
  // Learns from silences at home. With none, it is the clock of a typical resident.
  // `always_moving` are the slots that are too seldom silent to learn from.
  SilenceClock(std::span<const SlotGap> silences, const SlotMask& always_moving);

  // The sum of the usual chances that a silence ends, between two LocalClock readings.
  double Elapsed(double from, double to) const {
    return Read(readings_, to) - Read(readings_, from);
  }
  // On average the activations on either side of a gap lie in the middle of their slots.
  double Length(const SlotGap& gap) const {
    return Elapsed((gap.first - 0.5) / kSlotsPerHour, (gap.end + 0.5) / kSlotsPerHour);
  }
  // Elapsed, with every chance at its lowest. Small errors add up over many homes with like
  // routines, and would make an outage of every night.
  double SurelyElapsed(double from, double to) const {
    return Read(sure_readings_, to) - Read(sure_readings_, from);
  }

  // How much further the resident's longer silences usually run, on this clock. It is large in a
  // home where the sensors miss much of what goes on.
  double overrun() const { return overrun_; }

 private:
  // At the start of each slot, and at the end of the day.
  using Readings = std::array<float, kSlotsPerDay + 1>;

  static double Read(const Readings& readings, double hours);
  double MeanOverrun(std::span<const SlotGap> silences) const;

  Readings readings_{};
  Readings sure_readings_{};
  double overrun_;
};

}  // namespace hearth::alerting
