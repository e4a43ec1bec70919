#include "home/days/sleep.h"

#include <algorithm>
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

SlotMask FromEvening(const SlotMask& day, const SlotMask& next) {
  return day >> kEvening | next << kMidnight;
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

}  // namespace

double BedTime(const History& history, std::ptrdiff_t day) {
  const Day* const eve = history.DayAt(day);
  const Day* const next = history.DayAt(day + 1);
  if (eve == nullptr || next == nullptr) return NAN;
  // A door, a still night and a door are more often two callers than a night out.
  const SlotMask evening_out = next->whole.out[kNightEndHour] ? SlotMask() : eve->whole.out;
  const std::vector<Rest> rests = RestsOf(FromEvening(eve->whole.up | evening_out, next->whole.up));
  if (rests.empty()) return NAN;
  const SlotMask in_bedroom =
      FromEvening(eve->whole.active & ~eve->whole.up, next->whole.active & ~next->whole.up);

  // The longest rest is sleep. So is one in the bedroom that only a short break parts from sleep.
  auto first = std::ranges::max_element(rests, {}, &Rest::length);
  for (; first != rests.begin(); --first) {
    const Rest& before = *std::prev(first);
    const int room = history.FindRoom("Bedroom");
    const bool went_there =
        room >= 0 && before.first > 0 &&
        FromEvening(eve->rooms[room].active, next->rooms[room].active)[before.first - 1];
    const bool in_bed = (in_bedroom & SlotRange(before.first, before.end)).any() ||
                        (went_there && before.length() > kLongestBreak) ||
                        before.first >= kMidnight;
    if (!in_bed || first->first - before.end > std::min(kLongestBreak, before.length())) break;
  }
  // They may have been up later, unseen.
  const SlotMask unseen = ~FromEvening(eve->whole.observed, next->whole.observed);
  if (first->first == 0 || (unseen & SlotRange(first->first, kMorning)).any()) return NAN;
  return 1.0 * (kEvening + first->first) / kSlotsPerHour;
}

double RisingTime(const History& history, std::ptrdiff_t day) {
  const Day& on = history.days[day];
  if (!on.summary->has_rising_time()) return NAN;
  const int slot = AfterGoingBackToBed(
      on.whole,
      SlotOf(absl::ToCivilSecond(FromProto(on.summary->rising_time()), history.home->zone)));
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
  const SlotMask night = SlotRange(std::lround(bed * kSlotsPerHour) - kEvening,
                                   std::lround(rising * kSlotsPerHour) + kMidnight);
  const SlotMask up =
      night & FromEvening(history.DayAt(day - 1)->whole.up, history.days[day].whole.up);
  // One still slot does not part two breaks.
  return {static_cast<double>(kMinutesPerSlot * (night.count() - up.count())),
          static_cast<double>((up & ~(up << 1) & ~(up << 2)).count())};
}

}  // namespace hearth
