#include "alerting/watch/past_pauses.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "home/days/call_slots.h"
#include "home/interpreter/local_clock.h"

namespace hearth::alerting {
namespace {

// Nine pauses in ten are short, and about this many of them teach as much as all.
constexpr int kShortPausesKept = 600;

// A minute with movement.
struct Moment {
  int64_t second;  // Since 1970.
  double clock;
  int slot;        // Counted through all the days,
  int movement;    // as is this.
  uint32_t pause;  // Packed.
};

// Makes pauses of the moments that give one kind of proof.
struct PauseRun {
  void Add(const Moment& now, int last_unwatched_slot) {
    if (last.movement > 0) {
      const bool is_short = now.second - last.second < int64_t{60} * kMinutesOfPauseStep;
      if (!is_short || ++short_pauses % short_together == 0) {
        pauses.push_back({.pause = Pause::Unpack(absl::FromUnixSeconds(last.second), last.pause),
                          .clock = last.clock,
                          .length = absl::Seconds(now.second - last.second),
                          .count = is_short ? short_together : 1,
                          .movements = now.movement - last.movement,
                          .was_watched = last_unwatched_slot < last.slot});
      }
    }
    last = now;
  }

  int short_together;
  int short_pauses = 0;
  Moment last{};
  std::vector<PastPause> pauses;
};

}  // namespace

SlotMask WatchedSlots(const Home& home, const Day& day) {
  return day.observed | SlotsLeftToCarers(home, day);
}

PastPauses PausesOf(const Home& home, std::span<const Day> days) {
  int movements = 0;
  for (const Day& day : days) movements += static_cast<int>(day.detail->pauses.size());
  PauseRun silences{.short_together = 1 + movements / kShortPausesKept};
  PauseRun stays = silences;
  Moment now{};
  int first_slot = 0;
  int last_unwatched_slot = -1;
  for (const Day& day : days) {
    const SlotMask watched = WatchedSlots(home, day);
    const absl::Time start = home.StartOf(day.date);
    const LocalClock clock(home.zone, start);
    const auto watch_until = [&](int slot) {
      for (now.slot = std::max(now.slot, first_slot);; ++now.slot) {
        if (!watched[now.slot - first_slot]) last_unwatched_slot = now.slot;
        if (now.slot >= first_slot + slot) break;
      }
    };
    now.second = absl::ToUnixSeconds(start);
    for (size_t i = 0; i < day.detail->pauses.size(); ++i) {
      now.second += int64_t{60} * day.detail->pause_minutes[i];
      const absl::Time time = absl::FromUnixSeconds(now.second);
      now.clock = clock.Hours(time);
      now.pause = day.detail->pauses[i];
      ++now.movement;
      watch_until(SlotOfHours(now.clock));
      silences.Add(now, last_unwatched_slot);
      if (Pause::Unpack(time, now.pause).follows_walk) stays.Add(now, last_unwatched_slot);
    }
    watch_until(kSlotsPerDay - 1);
    first_slot += kSlotsPerDay;
  }
  return {.silences = std::move(silences.pauses), .stays = std::move(stays.pauses)};
}

}  // namespace hearth::alerting
