#include "alerting/watch/past_pauses.h"

#include "home/interpreter/life_events.h"
#include "home/interpreter/local_clock.h"

namespace hearth::alerting {

SlotMask WatchedSlots(const Home& home, const Day& day) {
  return day.observed | CareCallSlots(home, day.date);
}

std::vector<PastPause> PausesOf(const Home& home, std::span<const Day> days, Proof proof) {
  std::vector<PastPause> pauses;
  bool in_view = false;  // Ever since the last pause began.
  for (const Day& day : days) {
    const SlotMask watched = WatchedSlots(home, day);
    absl::Time time = home.StartOf(day.date);
    const LocalClock clock(home.zone, time);
    int slot = 0;
    const auto watch_until = [&](int last) {
      for (; slot < last; ++slot) in_view &= watched[slot];
      in_view &= watched[last];
    };
    for (int i = 0; i < day.summary->pauses_size(); ++i) {
      time += absl::Minutes(day.summary->pause_minutes(i));
      const Pause pause = Pause::Unpack(time, day.summary->pauses(i));
      if (proof == Proof::kWalk && !pause.follows_walk) continue;
      const double hours = clock.Hours(time);
      watch_until(SlotOfHours(hours));
      if (!pauses.empty()) {
        PastPause& last = pauses.back();
        last.length = time - last.pause.start;
        last.is_ordinary = in_view && last.length <= kLongestNight;
      }
      pauses.push_back({.pause = pause, .clock = hours});
      in_view = true;
    }
    watch_until(kSlotsPerDay - 1);
  }
  if (!pauses.empty()) pauses.pop_back();
  return pauses;
}

}  // namespace hearth::alerting
