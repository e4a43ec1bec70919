// A run of one resident's days, with what could not be observed masked out.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "hearth/v1/day.pb.h"
#include "home/devices/home.h"
#include "home/interpreter/slots.h"

namespace hearth {

// The rolling baseline: 12 weeks, as in Gupta et al.
inline constexpr int kBaselineDays = 84;
// Observed days from which there is a provisional baseline, and a settled one.
inline constexpr int kProvisionalDays = 14;
inline constexpr int kSettledDays = 55;
// What the daily evaluation reads: the newest four weeks, the baseline, and an older one.
inline constexpr int kEvaluatedDays = 28 + 2 * kBaselineDays;

struct RoomView {
  // Never null, and every per-slot and per-time-of-day list is full length, also for a silent room.
  const v1::RoomDay* day = nullptr;
  // Day::observed, less the time when the room's sensors were dead or not yet installed.
  SlotMask observed;
  // The slots with an activation, observed or not.
  SlotMask active;
};

struct Day {
  absl::CivilDay date;
  std::shared_ptr<const v1::DaySummary> summary;
  // Clear for outages, away periods, visitors, care calls, the time before the first event, and
  // time that has not yet passed.
  SlotMask observed;
  std::vector<RoomView> rooms;  // In the order of History::rooms.

  // Whether enough of the day was observed for it to count as a day: two thirds.
  bool IsObserved() const;
};

struct History {
  std::shared_ptr<const Home> home;
  // Nothing from this time on is known.
  absl::Time now;
  // Rooms with an activation in `days`, by name.
  std::vector<std::string> rooms;
  // Consecutive dates, oldest first. In the daily evaluation the last is today, until 06:00.
  std::vector<Day> days;

  // The index in `rooms`, or -1.
  int FindRoom(std::string_view room) const;
};

// `summaries` are of consecutive dates from `first`. Days before the resident's latest move are
// unobserved.
History AssembleHistory(std::shared_ptr<const Home> home, absl::CivilDay first,
                        std::vector<std::shared_ptr<const v1::DaySummary>> summaries,
                        absl::Time now);

}  // namespace hearth
