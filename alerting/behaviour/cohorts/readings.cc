#include "alerting/behaviour/cohorts/readings.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace hearth::alerting {
namespace {

using RoomIndices = std::array<int, analytics::kModelRooms>;

// Everyone uses these rooms on most days. One that fires on fewer has a sensor that hardly sees it.
constexpr double kLeastShareOfDaysUsed = 0.1;

bool IsSeen(const History& history, int room) {
  int observed = 0;
  int used = 0;
  for (const Day& day : history.days) {
    if (day.rooms[room].observed.none()) continue;
    ++observed;
    used += day.rooms[room].day->activations > 0 ? 1 : 0;
  }
  return used >= kLeastShareOfDaysUsed * observed;
}

RoomIndices FindModelRooms(const History& history) {
  RoomIndices rooms;
  std::ranges::transform(analytics::kModelRoomNames, rooms.begin(), [&](const char* name) {
    const int room = history.FindRoom(name);
    return room >= 0 && IsSeen(history, room) ? room : -1;
  });
  return rooms;
}

// Fills in the first `times` times of day.
analytics::DayReadings ReadingsOfDay(const History& history, size_t day, const RoomIndices& rooms,
                                     int times) {
  analytics::DayReadings readings;
  for (size_t room = 0; room < rooms.size(); ++room) {
    for (int time = 0; rooms[room] >= 0 && time < times; ++time) {
      readings[room][time] = ReadingOf(history, day, rooms[room], time);
    }
  }
  return readings;
}

}  // namespace

analytics::Reading ReadingOf(const History& history, size_t day, size_t room, int time_of_day) {
  const RoomView& today = history.days[day].rooms[room];
  const RoomView* eve = day > 0 ? &history.days[day - 1].rooms[room] : nullptr;
  analytics::Reading reading{static_cast<double>(today.day->busyness[time_of_day]),
                             today.day->time_between_events[time_of_day]};
  if (today.observed.all() && eve != nullptr && eve->observed.all()) return reading;

  const int first = analytics::kTimeOfDayBounds[time_of_day] * kSlotsPerHour;
  const int slots = analytics::HoursIn(time_of_day) * kSlotsPerHour;
  int seen = 0;
  double activations = 0;
  for (int slot = first; slot < first + slots; ++slot) {
    const RoomView* view = slot < 0 ? eve : &today;
    const int clock = (slot + kSlotsPerDay) % kSlotsPerDay;
    if (view == nullptr || !view->observed[clock]) continue;
    ++seen;
    if (!view->day->active[clock]) continue;
    activations +=
        std::ranges::lower_bound(view->day->slots, clock, {}, &RoomSlot::slot)->activations;
  }
  if (2 * seen < slots) return {};
  reading.busyness = activations * slots / seen;
  return reading;
}

bool HasReading(const analytics::DayReadings& day) {
  return std::ranges::any_of(day, [](const auto& room) {
    return std::ranges::any_of(room, [](const auto& time) { return !std::isnan(time.busyness); });
  });
}

std::vector<analytics::DayReadings> ObservedDays(const History& history, absl::CivilDay first) {
  const RoomIndices rooms = FindModelRooms(history);
  std::vector<analytics::DayReadings> days;
  for (size_t i = 0; i < history.days.size(); ++i) {
    const Day& day = history.days[i];
    if (day.date < first || !day.IsObserved()) continue;
    const analytics::DayReadings readings =
        ReadingsOfDay(history, i, rooms, analytics::kTimesOfDay);
    if (HasReading(readings)) days.push_back(readings);
  }
  return days;
}

std::vector<analytics::DayReadings> NewestNights(const History& history, size_t count) {
  const RoomIndices rooms = FindModelRooms(history);
  std::vector<analytics::DayReadings> nights(std::min(count, history.days.size()));
  const size_t first = history.days.size() - nights.size();
  for (size_t i = 0; i < nights.size(); ++i) {
    nights[i] = ReadingsOfDay(history, first + i, rooms, analytics::kNight + 1);
  }
  return nights;
}

}  // namespace hearth::alerting
