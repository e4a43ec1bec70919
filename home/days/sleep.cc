#include "home/days/sleep.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "base/times.h"
#include "home/interpreter/night.h"

namespace hearth {
namespace {

// A night's slots are counted from 18:00, the earliest bed time.
constexpr int kEvening = 18 * kSlotsPerHour;
constexpr int kMidnight = kSlotsPerDay - kEvening;
constexpr int kMorning = kMidnight + kNightEndHour * kSlotsPerHour;
// A shorter stillness is sitting down. Someone who is up for longer has not yet settled.
constexpr int kShortestRest = 4;
constexpr int kLongestBreak = 9;
// A door, stillness until later than this and a door are more often two callers than a night out.
constexpr int kLatestHomecoming = 1 * kSlotsPerHour;
// A bed's sensor may blink when someone turns over.
constexpr uint32_t kSecondsOfSlotInBed = 60 * kMinutesPerSlot - 30;

SlotMask FromEvening(const SlotMask& day, const SlotMask& next) {
  return day >> kEvening | next << kMidnight;
}

SlotMask SlotsInBed(const Day& day) {
  SlotMask in_bed;
  const auto& seconds = day.summary->bed_seconds;
  for (size_t slot = 0; slot < seconds.size(); ++slot)
    in_bed[slot] = seconds[slot] >= kSecondsOfSlotInBed;
  return in_bed;
}

// The night's slots in bed. None if the bed says nothing of the night: it has no sensor, they slept
// elsewhere, or the sensor has been on since before the evening.
SlotMask NightInBed(const Day& eve, const Day& next) {
  const SlotMask in_bed = FromEvening(SlotsInBed(eve), SlotsInBed(next));
  const bool was_slept_in = (in_bed & SlotRange(kMidnight, kMorning)).count() >= kShortestRest;
  return was_slept_in && (~in_bed & SlotRange(0, kMorning)).any() ? in_bed : SlotMask();
}

// One still slot does not part two breaks.
double CountBreaks(const SlotMask& up) {
  return static_cast<double>((up & ~(up << 1) & ~(up << 2)).count());
}

// `first` and `end` are the slots of the bed time and of the rising.
Sleep SleepInBed(const Day& eve, const Day& next, const SlotMask& in_bed, int first, int end) {
  double seconds = 0;
  // They lay down during the slot before the first whole one.
  for (int slot = first - 1; slot <= end; ++slot) {
    const auto& of_day = (slot < kMidnight ? eve : next).summary->bed_seconds;
    if (!of_day.empty()) seconds += of_day[(kEvening + slot) % kSlotsPerDay];
  }
  while (end > first && !in_bed[end - 1]) --end;
  return {std::round(seconds / 60), CountBreaks(SlotRange(first, end) & ~in_bed)};
}

struct Rest {
  int first = 0;
  int end = 0;

  int length() const { return end - first; }
};

std::vector<Rest> RestsOf(const SlotMask& up) {
  std::vector<Rest> rests;
  for (int slot = 0, first = 0; slot <= kMorning; ++slot) {
    if (slot < kMorning && !up[slot]) continue;
    if (slot - first >= kShortestRest) rests.push_back({first, slot});
    first = slot + 1;
  }
  return rests;
}

// The interpreter must say at once that someone is up. With hindsight, a short trip and then a rest
// in the bedroom was a break in sleep.
int AfterGoingBackToBed(const HomeView& day, int rose) {
  const SlotMask up = day.up | day.out | ~day.observed;
  int last_up = rose;
  for (int slot = rose + 1;
       slot < kLatestRisingHour * kSlotsPerHour && last_up - rose < kShortestRest; ++slot) {
    if (!up[slot]) continue;
    if (slot - last_up > kShortestRest && day.up[slot] &&
        (day.active & SlotRange(last_up + 1, slot)).any())
      rose = slot;
    last_up = slot;
  }
  return rose;
}

// The longest rest is sleep, and so is each before it that `goes_on_into` the next.
template <typename GoesOn>
std::optional<int> FirstSlotOfSleep(const SlotMask& up, GoesOn goes_on_into) {
  const std::vector<Rest> rests = RestsOf(up);
  if (rests.empty()) return std::nullopt;
  auto first = std::ranges::max_element(rests, {}, &Rest::length);
  while (first != rests.begin() && goes_on_into(*std::prev(first), *first)) --first;
  return first->first;
}

// Without a bed's sensor, an earlier rest must be in the bedroom, and a short break away.
std::optional<int> FirstStillSlot(const Day& eve, const Day& next, int bedroom) {
  const SlotMask evening_out =
      next.whole.out[kLatestHomecoming]
          ? SlotMask()
          : FromEvening(eve.whole.out, next.whole.out & SlotRange(0, kLatestHomecoming));
  const SlotMask in_bedroom =
      FromEvening(eve.whole.active & ~eve.whole.up, next.whole.active & ~next.whole.up);
  return FirstSlotOfSleep(
      FromEvening(eve.whole.up, next.whole.up) | evening_out, [&](Rest before, Rest after) {
        const bool went_there =
            bedroom >= 0 && before.first > 0 &&
            FromEvening(eve.rooms[bedroom].active, next.rooms[bedroom].active)[before.first - 1];
        const bool in_bed = (in_bedroom & SlotRange(before.first, before.end)).any() ||
                            (went_there && before.length() > kLongestBreak) ||
                            before.first >= kMidnight;
        return in_bed && after.first - before.end <= std::min(kLongestBreak, before.length());
      });
}

}  // namespace

double BedTime(const History& history, std::ptrdiff_t day) {
  const Day* const eve = history.DayAt(day);
  const Day* const next = history.DayAt(day + 1);
  if (eve == nullptr || next == nullptr) return NAN;
  const SlotMask in_bed = NightInBed(*eve, *next);
  const auto outlasts_break = [](Rest before, Rest after) {
    return after.first - before.end <= before.length();
  };
  const int first = (in_bed.any() ? FirstSlotOfSleep(~in_bed, outlasts_break)
                                  : FirstStillSlot(*eve, *next, history.FindRoom("Bedroom")))
                        .value_or(0);
  // They may have been up later, unseen.
  const SlotMask unseen = ~FromEvening(eve->whole.observed, next->whole.observed);
  if (first == 0 || (unseen & SlotRange(first, kMorning)).any()) return NAN;
  return 1.0 * (kEvening + first) / kSlotsPerHour;
}

double RisingTime(const History& history, std::ptrdiff_t day) {
  const Day& on = history.days[day];
  if (on.summary->rising == absl::InfinitePast()) return NAN;
  const int slot = AfterGoingBackToBed(
      on.whole, SlotOf(absl::ToCivilSecond(on.summary->rising, history.home->zone)));
  // They may have been up earlier, unseen.
  if ((SlotRange(kEarliestRisingHour * kSlotsPerHour, slot + 1) & ~on.whole.observed).any()) {
    return NAN;
  }
  return 1.0 * slot / kSlotsPerHour;
}

Sleep SleepOf(const History& history, std::ptrdiff_t day) {
  const double bed = BedTime(history, day - 1);
  const double rising = RisingTime(history, day);
  if (!(bed < rising + 24)) return {};
  const Day& eve = *history.DayAt(day - 1);
  const Day& next = history.days[day];
  const int first = static_cast<int>(std::lround(bed * kSlotsPerHour)) - kEvening;
  const int end = static_cast<int>(std::lround(rising * kSlotsPerHour)) + kMidnight;
  if (const SlotMask in_bed = NightInBed(eve, next); in_bed.any()) {
    return SleepInBed(eve, next, in_bed, first, end);
  }
  const SlotMask up = SlotRange(first, end) & FromEvening(eve.whole.up, next.whole.up);
  return {kMinutesPerSlot * (end - first - static_cast<double>(up.count())), CountBreaks(up)};
}

}  // namespace hearth
