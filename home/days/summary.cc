#include "home/days/summary.h"

#include <algorithm>

namespace hearth {

const SensorDay* DaySummary::FindSensor(int sensor) const {
  const auto found = std::ranges::lower_bound(sensors, sensor, {}, &SensorDay::sensor);
  return found != sensors.end() && found->sensor == sensor ? &*found : nullptr;
}

const RoomClusters* DayDetail::ClustersIn(std::string_view room) const {
  const auto found = std::ranges::find(rooms, room, &RoomClusters::room);
  return found == rooms.end() ? nullptr : &*found;
}

const RoomDay& SilentRoomDay() {
  static const RoomDay* const silent = [] {
    auto* day = new RoomDay;
    for (int time = 0; time < analytics::kTimesOfDay; ++time) {
      day->time_between_events[time] = static_cast<float>(analytics::TimeBetweenEvents({}, time));
    }
    return day;
  }();
  return *silent;
}

}  // namespace hearth
