#include "alerting/behaviour/plain_measures.h"

#include <fmt/format.h>

#include <algorithm>

namespace hearth::alerting {
namespace {

// `View` is a RoomView or a HomeView.
template <typename ViewOfDay>
std::vector<double> MinutesWithin(size_t days, Hours hours, ViewOfDay view_of_day) {
  std::vector<double> minutes(days);
  for (size_t day = 0; day < days; ++day) {
    const auto& view = view_of_day(day);
    const auto& before = view_of_day(day == 0 ? 0 : day - 1);
    minutes[day] = MinutesBetween(hours.first, hours.end, {before.active, view.active},
                                  {day == 0 ? SlotMask() : before.observed, view.observed});
  }
  return minutes;
}

std::vector<Measure> DailyMeasuresNamed(const History& history,
                                        std::initializer_list<std::string_view> ids) {
  std::vector<Measure> measures = DailyMeasures(history);
  std::erase_if(measures, [&](const Measure& one) { return std::ranges::count(ids, one.id) == 0; });
  return measures;
}

}  // namespace

std::string WhenOf(Hours hours) {
  if (hours == kNightHours) return "at night";
  if (hours == kDayHours) return "by day";
  return fmt::format("between {:02}:00 and {:02}:00", hours.first, hours.end);
}

std::vector<double> MinutesInRoom(const History& history, size_t room, Hours hours) {
  return MinutesWithin(history.days.size(), hours, [&](size_t day) -> const RoomView& {
    return history.days[day].rooms[room];
  });
}

std::vector<Measure> PlainMeasures(const History& history, const Change& change) {
  if (change.direction == Direction::kOut || change.direction == Direction::kIn) {
    return DailyMeasuresNamed(history, {"time_out"});
  }
  if (change.direction == Direction::kSlower) return {Movement(history)};
  if (IsTiming(change)) {
    if (IsMoveOfDay(change)) return DailyMeasuresNamed(history, {"rising_time", "bed_time"});
    return DailyMeasuresNamed(history, {change.hours.Holds(0) ? "bed_time" : "rising_time"});
  }
  if (IsNightBathroom(change)) {
    return DailyMeasuresNamed(history, {"night_bathroom_visits"});
  }
  if (!change.room.empty()) {
    return {{.label = fmt::format("{} use {}", change.room, WhenOf(change.hours)),
             .unit = "minutes",
             .values = MinutesInRoom(history, history.FindRoom(change.room), change.hours)}};
  }
  std::vector<HomeView> home;
  for (const Day& day : history.days) home.push_back(day.whole);
  const bool night = change.hours == kNightHours;
  for (HomeView& day : home) day.active = night ? day.up : day.active;
  return {{.label = night ? "Time up and about at night" : "Activity " + WhenOf(change.hours),
           .unit = "minutes",
           .values = MinutesWithin(home.size(), change.hours,
                                   [&](size_t day) -> const HomeView& { return home[day]; })}};
}

}  // namespace hearth::alerting
