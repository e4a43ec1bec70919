#include "home/interpreter/self_firing.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>

namespace hearth {
namespace {

// Firings closer together than this are one burst of movement.
constexpr absl::Duration kPauseInChatter = absl::Minutes(5);
// Chatter is over only after a longer pause, so that a lull does not pass for a repair.
constexpr absl::Duration kPauseAfterChatter = absl::Minutes(30);
// A status report that repeats "motion" comes about hourly, by a cheap timer.
constexpr absl::Duration kSlowestChatter = absl::Minutes(65);
constexpr double kEvenGapTolerance = 0.03;
constexpr int kFewestChatterFirings = 6;
// Nobody keeps one sensor firing for four hours, or every three seconds for one.
constexpr absl::Duration kLongestRun = absl::Hours(4);
constexpr absl::Duration kLongestFastRun = absl::Hours(1);
constexpr absl::Duration kFastGap = absl::Seconds(3);

// In seconds. Anything faster may be a sensor that rests between firings while someone keeps
// moving, and is left to Chatter. Anything slower is too rare to hide much.
constexpr double kFastestClockwork = 15 * 60;
constexpr double kSlowestClockwork = 8 * 3600;
// A person may keep to a timetable by day, but not through the night too.
constexpr absl::Duration kShortestClockwork = absl::Hours(18);
// So many past ticks may be hidden in the resident's own movement.
constexpr int kMostLostTicks = 3;
// One may be lost on the radio, unless that leaves a gap in which a person could have slept.
constexpr absl::Duration kLongestGapInTicks = absl::Hours(5);
// As log-odds against chance.
constexpr double kEvidenceOfClockwork = 14;
constexpr double kCostOfLostTick = 1.5;

// A sensor that fires by itself strays in this share of the hours in which it otherwise would not.
constexpr float kAddedStrayShare = 0.45F;
// No sensor is expected to do better than this.
constexpr float kLeastStrayShare = 0.05F;
// Homes and walkers differ too much to judge a sensor by anything but its own first days.
constexpr int kHoursToKnowStraying = 4 * 16;
// About a day of straying. Half of it must be gone before the sensor is believed again.
constexpr float kEvidenceOfStraying = 18;
constexpr int kHoursOfStrayMemory = 4 * 7 * 24;
// What a week must hold for a sensor to be doubted, and to stay so.
struct StrayWeek {
  // The days on which it strayed, in each of the day's three-hour watches. A room where walks go
  // unseen strays only while it is in use.
  int days_of_each_watch;
  // Of its latest 64. Someone who dozes in the lounge strays there at all hours, but also walks.
  int stays_without_walk;
};
constexpr StrayWeek kToBeDoubted = {.days_of_each_watch = 3, .stays_without_walk = 16};
constexpr StrayWeek kToStayDoubted = {.days_of_each_watch = 1, .stays_without_walk = 12};
constexpr absl::Duration kWatch = absl::Hours(3);

uint64_t WatchesUpTo(absl::Time now, const Straying& straying) {
  const auto watch = [](absl::Time time) { return (time - absl::UnixEpoch()) / kWatch; };
  const int64_t watches = kWeekOfStraying / kWatch;
  const int64_t passed = std::min(watch(now) - watch(straying.last_stray), watches);
  return straying.stray_watches << passed & ((uint64_t{1} << watches) - 1);
}

// How far from its time a tick may come, in seconds.
double TickTolerance(double pace) { return std::clamp(pace / 40, 10.0, 45.0); }

// Whether any earlier firing is on one of the ticks at which FirstTick can first find one. It has
// no branches, and spares most paces that search, the interpreter's costliest step.
template <size_t kCount>
bool MayTick(const std::array<float, kCount>& ages, double pace) {
  const auto seconds = static_cast<float>(pace);
  const auto tolerance = static_cast<float>(TickTolerance(pace)) + 1;
  int found = 0;
  for (int ticks = 2; ticks <= 2 + kMostLostTicks; ++ticks) {
    const float age_of_tick = static_cast<float>(ticks) * seconds;
    for (const float age : ages) found += std::abs(age - age_of_tick) <= tolerance ? 1 : 0;
  }
  return found > 0;
}

// Follows a pace back from `second` through the earlier firings, until chance is ruled out. Returns
// the first tick since which none was lost, and refines the pace, or returns zero.
double FirstTick(double second, double& pace, std::span<const uint32_t> earlier) {
  const double tolerance = TickTolerance(pace);
  double evidence = 0;
  int ticks = 2;
  int lost = 0;
  int others = 0;
  double first = second - pace;
  for (size_t i = 0; i < earlier.size() && lost <= kMostLostTicks;) {
    const double early = second - ticks * pace - earlier[i];
    if (early < -tolerance) {
      ++others;
      ++i;
      continue;
    }
    if (early > tolerance) {
      evidence -= kCostOfLostTick;
      ++lost;
    } else {
      // The more firings there are, the likelier one is to fall on the tick by chance.
      evidence += std::log(pace / (2 * tolerance) / (others + 1));
      pace = (second - earlier[i]) / ticks;
      if (lost == 0) first = earlier[i];
      if (evidence >= kEvidenceOfClockwork) return first;
      ++i;
    }
    others = 0;
    ++ticks;
  }
  return 0;
}

// The ticks from the last one to `time`, and the seconds by which `time` is late for the nearest.
std::pair<double, double> NearestTick(const Clockwork& clockwork, absl::Time time) {
  const double ticks = absl::FDivDuration(time - clockwork.last_tick, clockwork.pace);
  return {std::round(ticks), (ticks - std::round(ticks)) * absl::ToDoubleSeconds(clockwork.pace)};
}

bool IsOnTime(const Clockwork& clockwork, double late) {
  return std::abs(late) <= TickTolerance(absl::ToDoubleSeconds(clockwork.pace));
}

absl::Duration WholeMillis(double seconds) {
  return absl::Milliseconds(std::llround(1000 * seconds));
}

}  // namespace

void Chatter::Fire(absl::Time time) {
  const absl::Duration gap = time - last;
  const auto is_even = [&] {
    return gap < kSlowestChatter && absl::AbsDuration(gap - last_gap) < gap * kEvenGapTolerance;
  };
  if (gap >= (found ? kPauseAfterChatter : kPauseInChatter) && !is_even()) {
    // The firing before may be the first of an even run.
    const bool may_be_even = firings == 1 && gap >= kPauseAfterChatter && gap < kSlowestChatter;
    *this = may_be_even ? Chatter{.start = time - gap, .firings = 1} : Chatter{.start = time};
  }
  ++firings;
  last = time;
  last_gap = gap;
  const absl::Duration length = time - start;
  found |= length >= kLongestFastRun && firings >= kFewestChatterFirings &&
           (length >= kLongestRun || length <= firings * kFastGap);
}

bool Chatter::Lasts(absl::Time now) const {
  return found && now - last < std::max(kPauseAfterChatter, 2 * last_gap);
}

bool Clockwork::Fire(absl::Time time, bool is_lone) {
  if (Ticks(time)) {
    if (const auto [ticks, late] = NearestTick(*this, time); IsOnTime(*this, late)) {
      // Follows only part of the way, since the firing may have been the resident's.
      if (ticks > 0) {
        last_tick = time - WholeMillis(late / 2);
        pace += WholeMillis(late / (8 * ticks));
      }
      return Lasts(time);
    }
  }
  if (!is_lone) return false;
  const auto second = static_cast<uint32_t>(absl::ToUnixSeconds(time));
  std::array<float, std::tuple_size_v<decltype(lone)>> ages;
  std::ranges::transform(lone, ages.begin(),
                         [&](uint32_t at) { return static_cast<float>(second - at); });
  bool is_tick = false;
  for (size_t i = 0; i < lone.size() && second - lone[i] <= kSlowestClockwork && !is_tick; ++i) {
    double seconds = second - lone[i];
    if (seconds < kFastestClockwork || !MayTick(ages, seconds)) continue;
    const double first = FirstTick(second, seconds, std::span(lone).subspan(i + 1));
    if (first == 0) continue;
    if (!Ticks(time)) first_tick = absl::FromUnixSeconds(std::llround(first));
    pace = WholeMillis(seconds);
    last_tick = time;
    is_tick = true;
  }
  std::shift_right(lone.begin(), lone.end(), 1);
  lone.front() = second;
  return is_tick && Lasts(time);
}

bool Clockwork::Ticks(absl::Time now) const {
  return pace > absl::ZeroDuration() &&
         now - last_tick < std::clamp(kLongestGapInTicks, 1.5 * pace, 2.5 * pace);
}

bool Clockwork::Lasts(absl::Time now) const {
  return Ticks(now) && last_tick - first_tick >= kShortestClockwork;
}

absl::Time Clockwork::LastOtherFiring() const {
  for (const uint32_t second : lone) {
    const absl::Time time = absl::FromUnixSeconds(second);
    if (second > 0 && !IsOnTime(*this, NearestTick(*this, time).second)) return time;
  }
  return absl::InfinitePast();
}

void Straying::Stray(absl::Time time) {
  strayed_this_hour = true;
  stray_watches = WatchesUpTo(time, *this) | 1;
  last_stray = time;
}

void Straying::EndHour(absl::Time end) {
  const float usual = std::max(usual_share, kLeastStrayShare);
  evidence += strayed_this_hour ? std::log(1 + (1 - usual) * kAddedStrayShare / usual)
                                : std::log(1 - kAddedStrayShare);
  evidence = hours < kHoursToKnowStraying ? 0 : std::clamp(evidence, 0.0F, kEvidenceOfStraying);
  if (!found) {
    if (evidence == 0) since = end;
    hours = std::min(hours + 1, kHoursOfStrayMemory);
    usual_share += ((strayed_this_hour ? 1.0F : 0.0F) - usual_share) / static_cast<float>(hours);
  }
  strayed_this_hour = false;
}

void Straying::EndStay(absl::Time end, bool had_walk) {
  if (since == absl::InfinitePast()) since = end;
  stays_with_walk = stays_with_walk << 1 | (had_walk ? 1 : 0);
  stays_without = stays_without << 1 | (had_walk ? 0 : 1);
}

bool Straying::StraysMore() const {
  return evidence >= (found ? kEvidenceOfStraying / 2 : kEvidenceOfStraying);
}

bool Straying::StraysAroundTheClock(absl::Time now) const {
  constexpr uint64_t kSameWatchOfEachDay = 0x0101'0101'0101'0101;
  const StrayWeek least = found ? kToStayDoubted : kToBeDoubted;
  if (std::popcount(stays_without) < least.stays_without_walk) return false;
  const uint64_t watches = WatchesUpTo(now, *this);
  for (int watch = 0; watch < absl::Hours(24) / kWatch; ++watch) {
    if (std::popcount(watches >> watch & kSameWatchOfEachDay) < least.days_of_each_watch) {
      return false;
    }
  }
  return true;
}

}  // namespace hearth
