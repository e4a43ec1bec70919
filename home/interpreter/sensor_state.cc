#include "home/interpreter/sensor_state.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace hearth {
namespace {

// Activations closer together than this are one burst of movement.
constexpr absl::Duration kBurstGap = absl::Minutes(5);
// Long enough to know a weekly habit, and short enough to follow the seasons.
constexpr int kUsageDays = 56;
// Keeps a sensor that has never missed a day from looking certain to fire.
constexpr double kImaginedUnusedDays = 0.2;

Place PlaceOf(std::string_view room) {
  if (room == "Bedroom") return Place::kBedroom;
  if (room == "Bathroom") return Place::kBathroom;
  if (room == "Hallway" || room == "Entrance") return Place::kPassage;
  return room == "Lounge" ? Place::kLounge : Place::kOther;
}

}  // namespace

void Usage::EndDay() {
  if (movements_today == 0) {
    if (days > 0) ++unused_run;
    return;
  }
  const int passed = std::min(std::exchange(unused_run, 0) + 1, kUsageDays);
  days = std::min(days + passed, kUsageDays);
  used = (used << passed | 1) & ((uint64_t{1} << kUsageDays) - 1);
  used_only_in_calls =
      (used_only_in_calls << passed | (movements_in_calls_today == movements_today ? 1 : 0)) & used;
  movements_when_used +=
      (static_cast<float>(movements_today) - movements_when_used) / static_cast<float>(DaysUsed());
}

int Usage::DaysUsed() const { return std::popcount(used); }

double Usage::ChanceUnused() const {
  return (days - DaysUsed() + kImaginedUnusedDays) / (days + 1);
}

double Usage::ChanceUnusedAlone() const {
  return ChanceUnused() + std::popcount(used_only_in_calls) / (days + 1.0);
}

double Usage::Weight() const {
  return days == 0 ? movements_today : 1.0 * movements_when_used * DaysUsed() / days;
}

SensorState::SensorState(const Home& home, int index, Witness witness)
    : device(&home.resident.sensors(index)),
      room(index),
      place(PlaceOf(device->room())),
      witness(witness),
      outside_door(witness.shows == Shows::kOutsideDoor),
      sees_resident(witness.shows != Shows::kNothing) {
  if (device->room().empty()) return;
  const auto& sensors = home.resident.sensors();
  room = static_cast<int>(std::ranges::find(sensors, device->room(), &v1::Sensor::room) -
                          sensors.begin());
}

Value SensorState::Read(const Event& event) {
  Event upright = event;
  upright.value = witness.Read(event.value);
  if (device->kind() == v1::SENSOR_KIND_APPLIANCE && sees_resident) {
    return appliance.Read(upright, device->detail() == v1::SENSOR_DETAIL_COOKER);
  }
  if (event.value == Value::kReading && device->detail() == v1::SENSOR_DETAIL_TEMPERATURE) {
    thermometer.Read(event.time, event.number);
    // So that one which stops is missed.
    pulse.Beat(event.time);
  }
  return upright.value;
}

absl::Duration SensorState::Activate(absl::Time time) {
  const absl::Duration gap = time - last_activation;
  if ((gap >= kBurstGap || !on) && unended_bursts <= kMostUnendedBursts) ++unended_bursts;
  on = true;
  first_activation = std::min(first_activation, time);
  last_activation = time;
  return gap;
}

void SensorState::End(absl::Time time) {
  on = false;
  unended_bursts = 0;
  last_end = time;
}

}  // namespace hearth
