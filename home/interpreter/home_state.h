// All that the interpreter knows of a home at one moment.
#pragma once

#include <algorithm>
#include <vector>

#include "home/interpreter/company.h"
#include "home/interpreter/contact.h"
#include "home/interpreter/plan_state.h"
#include "home/interpreter/sensor_state.h"
#include "home/interpreter/whereabouts.h"

namespace hearth {

// How much the resident is up and about, in Whereabouts::up_slots.
struct DayCount {
  absl::Time start = absl::InfinitePast();
  absl::Time end = absl::InfinitePast();
  int up_slots_before = 0;
  // A mean of the latest days on which they were up at all, and the number of those days.
  double usual_up_slots = 0;
  int days = 0;
  Company company;
};

// The latest firings that all came from one room, believed or not.
struct Stay {
  int first_sensor = -1;
  int last_sensor = -1;
  absl::Time last_firing = absl::InfinitePast();
  // Whether a walk led into it, or the last one that was seen ended in its room.
  bool walked_in = false;
  int room_of_last_walk = -1;
  int stray_hours = 0;
  // The end of the hour that is being counted, and the last walk between believed sensors.
  absl::Time hour_end = absl::InfinitePast();
  absl::Time last_walk = absl::InfinitePast();
};

struct HomeState {
  // The one that saw the last movement, or null.
  const SensorState* LastSensor() const {
    return resident.last_sensor < 0 ? nullptr : &sensors[resident.last_sensor];
  }
  // Whether a sensor in service has seen movement indoors outside `place`.
  bool SeesOutside(Place place) const {
    return std::ranges::any_of(sensors, [&](const SensorState& other) {
      return other.place != place && !other.outside_door && !other.device->retired() &&
             other.last_movement > absl::InfinitePast();
    });
  }

  Contact contact;
  Whereabouts resident;
  std::vector<SensorState> sensors;  // In the order of Resident.sensors.
  DayCount day;
  Stay stay;
  CarePlanState plan;
};

}  // namespace hearth
