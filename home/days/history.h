// A run of one resident's days, with what could not be observed masked out.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "home/days/summary.h"
#include "home/devices/home.h"
#include "home/interpreter/journal.h"
#include "home/interpreter/slots.h"

namespace hearth {

// The rolling baseline: 12 weeks, as in Gupta et al.
inline constexpr int kBaselineDays = 84;
// Observed days from which there is a provisional baseline, and a settled one.
inline constexpr int kProvisionalDays = 14;
inline constexpr int kSettledDays = 55;
// What the daily evaluation reads: the newest four weeks, the baseline, and an older one.
inline constexpr int kEvaluatedDays = 28 + 2 * kBaselineDays;

// A fault is often known only afterwards. What a day's figures are is settled this many days later.
inline constexpr int kHindsightDays = 8;

struct RoomView {
  const RoomDay* day = nullptr;  // Never null, also for a room that was not yet known.
  // Day::observed, less the time when the room's sensors were at fault or not yet installed.
  SlotMask observed;
  // The slots with an activation, observed or not, unless its sensors were at fault.
  SlotMask active;
  // As in RoomSight.
  bool major = false;
  // Whether Day::whole takes it in.
  bool counted = true;
};

// Movement anywhere in the home.
struct HomeView {
  // Day::observed, less the time when a major room could not be seen.
  SlotMask observed;
  SlotMask active;
  // Active outside the bedroom, where a sleeper is not.
  SlotMask up;
  SlotMask out;
  // Where `out` can be trusted. Time in a room that cannot be seen may pass for an outing.
  SlotMask out_observed;
};

struct Day {
  absl::CivilDay date;
  std::shared_ptr<const DaySummary> summary;
  // Clear for outages, away periods, visitors, care calls, the time before the first event, and
  // time that has not yet passed.
  SlotMask observed;
  std::vector<RoomView> rooms;  // In the order of History::rooms.
  HomeView whole;
  // Clear only where nothing could be seen: `observed`, with the life events put back.
  SlotMask in_view;
  // May be null, unless it was asked for.
  std::shared_ptr<const DayDetail> detail;

  // Whether enough of the day was observed for it to count as a day: two thirds.
  bool IsObserved() const;
};

struct History {
  std::shared_ptr<const Home> home;
  // Nothing from this time on is known.
  absl::Time now;
  // The rooms that were known on any of the days, by name.
  std::vector<std::string> rooms;
  // Consecutive dates, oldest first. In the daily evaluation the last is today, until 06:00.
  std::vector<Day> days;
  // The days on either side, if Narrow has cut them off. A night needs one, and a bed time the
  // other.
  std::optional<Day> day_before;
  std::optional<Day> day_after;

  // From -1 to days.size(). Null for a day that is not there.
  const Day* DayAt(std::ptrdiff_t index) const;
  // The index in `rooms`, or -1.
  int FindRoom(std::string_view room) const;
};

// `summaries` are of consecutive dates from `first`. A day's view depends on its own summary and on
// those of the next kHindsightDays, and on no others.
History AssembleHistory(std::shared_ptr<const Home> home, absl::CivilDay first,
                        std::vector<SummarizedDay> summaries, absl::Time now);

// Keeps the days from `first` to `last`.
void Narrow(absl::CivilDay first, absl::CivilDay last, History& history);

// Works out Day::whole from the day's rooms.
void ViewWholeHome(std::span<const std::string> rooms, Day& day);

// The slots of `date` that lie wholly within a spell, or that it touches.
SlotMask SlotsWithin(const Home& home, absl::CivilDay date, Spell spell);
SlotMask SlotsTouching(const Home& home, absl::CivilDay date, Spell spell);

}  // namespace hearth
