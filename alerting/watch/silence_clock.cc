#include "alerting/watch/silence_clock.h"

#include <algorithm>
#include <cmath>

#include "alerting/watch/local_clock.h"

namespace hearth::alerting {
namespace {

// A typical resident's chance that a silence ends in a slot, and the slots of evidence it is worth.
constexpr DailyHours kTypicalDay{.start = 7, .length = 16};
constexpr double kTypicalChanceByDay = 0.2;
constexpr double kTypicalChanceByNight = 0.03;
constexpr double kTypicalChanceWeight = 10;
// Half an hour either way, since nobody keeps to the minute.
constexpr int kSmoothingSlots = 3;
// Keeps a very regular habit from making one late morning look impossible.
constexpr double kHighestChance = 0.4;

// The longer silences are those past this reading: about one in four.
constexpr double kLongerSilence = 1.3;
// One silence counts for no more than this, so that a real emergency does not blunt the check.
constexpr double kLargestOverrun = 3;
constexpr double kTypicalOverrun = 0.8;
constexpr double kTypicalOverrunWeight = 10;

}  // namespace

SilenceClock::SilenceClock(std::span<const SlotGap> silences) {
  // A silence could have ended in any slot after its first, up to the one in which it did.
  std::array<int, kSlotsPerDay> could_end{};
  std::array<int, kSlotsPerDay> ended{};
  for (const SlotGap& silence : silences) {
    for (int slot = silence.first + 1; slot <= silence.end; ++slot)
      ++could_end[slot % kSlotsPerDay];
    ++ended[silence.end % kSlotsPerDay];
  }
  for (int slot = 0; slot < kSlotsPerDay; ++slot) {
    const bool by_day = kTypicalDay.Hold(static_cast<double>(slot) / kSlotsPerHour);
    double endings = kTypicalChanceWeight * (by_day ? kTypicalChanceByDay : kTypicalChanceByNight);
    double chances = kTypicalChanceWeight;
    for (int near = slot - kSmoothingSlots; near <= slot + kSmoothingSlots; ++near) {
      endings += ended[(near + kSlotsPerDay) % kSlotsPerDay];
      chances += could_end[(near + kSlotsPerDay) % kSlotsPerDay];
    }
    readings_[slot + 1] = readings_[slot] + std::min(endings / chances, kHighestChance);
  }

  double overruns = kTypicalOverrunWeight * kTypicalOverrun;
  double count = kTypicalOverrunWeight;
  for (const SlotGap& silence : silences) {
    if (silence.end - silence.first + 1 < kLongerSilence / kHighestChance) continue;
    // On average the activations on either side lie in the middle of their slots.
    const double length =
        Elapsed((silence.first - 0.5) / kSlotsPerHour, (silence.end + 0.5) / kSlotsPerHour);
    if (length <= kLongerSilence) continue;
    overruns += std::min(length - kLongerSilence, kLargestOverrun);
    ++count;
  }
  overrun_ = overruns / count;
}

double SilenceClock::Reading(double hours) const {
  const double days = std::floor(hours / 24);
  const double slots = (hours - 24 * days) * kSlotsPerHour;
  const int slot = std::clamp(static_cast<int>(slots), 0, kSlotsPerDay - 1);
  return days * readings_.back() + readings_[slot] +
         (slots - slot) * (readings_[slot + 1] - readings_[slot]);
}

}  // namespace hearth::alerting
