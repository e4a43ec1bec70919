#include "alerting/watch/silence_clock.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "home/interpreter/local_clock.h"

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

constexpr double kBusyExponent = -0.25;

using PerSlot = std::array<float, kSlotsPerDay>;

// Folds each slot with its neighbours, around the clock.
template <typename Fold>
PerSlot FoldNearSlots(const PerSlot& values, Fold fold) {
  PerSlot folded = values;
  for (int slot = 0; slot < kSlotsPerDay; ++slot) {
    for (int step = 1; step <= kSmoothingSlots; ++step) {
      folded[slot] = fold(folded[slot], fold(values[(slot + step) % kSlotsPerDay],
                                             values[(slot + kSlotsPerDay - step) % kSlotsPerDay]));
    }
  }
  return folded;
}

}  // namespace

double BusyFactor(double busy_minutes) {
  return std::pow(std::max(busy_minutes, 1.0), kBusyExponent);
}

SilenceClock::SilenceClock(std::span<const SlotGap> silences, const SlotMask& always_moving) {
  // A silence could have ended in any slot after its first, up to the one in which it did.
  PerSlot could_end{};
  PerSlot ended{};
  for (const SlotGap& silence : silences) {
    for (int slot = silence.first + 1; slot <= silence.end; ++slot)
      ++could_end[slot % kSlotsPerDay];
    ++ended[silence.end % kSlotsPerDay];
  }
  could_end = FoldNearSlots(could_end, std::plus());
  ended = FoldNearSlots(ended, std::plus());

  PerSlot sure;
  for (int slot = 0; slot < kSlotsPerDay; ++slot) {
    const auto chance = [&](double typical) {
      return std::min(kHighestChance, (ended[slot] + kTypicalChanceWeight * typical) /
                                          (could_end[slot] + kTypicalChanceWeight));
    };
    const double hour = static_cast<double>(slot) / kSlotsPerHour;
    readings_[slot + 1] = readings_[slot] + chance(kTypicalDay.Hold(hour) ? kTypicalChanceByDay
                                                                          : kTypicalChanceByNight);
    sure[slot] = chance(always_moving[slot] ? kTypicalChanceByDay : 0);
  }
  // Takes back what the smoothing spread into the night.
  sure = FoldNearSlots(sure, [](float a, float b) { return std::min(a, b); });
  std::partial_sum(sure.begin(), sure.end(), sure_readings_.begin() + 1);
  overrun_ = MeanOverrun(silences);
}

double SilenceClock::MeanOverrun(std::span<const SlotGap> silences) const {
  double overruns = kTypicalOverrunWeight * kTypicalOverrun;
  double count = kTypicalOverrunWeight;
  for (const SlotGap& silence : silences) {
    if (silence.end - silence.first + 1 < kLongerSilence / kHighestChance) continue;
    const double length = Length(silence);
    if (length <= kLongerSilence) continue;
    overruns += std::min(length - kLongerSilence, kLargestOverrun);
    ++count;
  }
  return overruns / count;
}

double SilenceClock::Read(const Readings& readings, double hours) {
  const double days = std::floor(hours / 24);
  const double slots = (hours - 24 * days) * kSlotsPerHour;
  const int slot = std::clamp(static_cast<int>(slots), 0, kSlotsPerDay - 1);
  return days * readings.back() + readings[slot] +
         (slots - slot) * (readings[slot + 1] - readings[slot]);
}

}  // namespace hearth::alerting
