#include "home/interpreter/whereabouts.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "home/interpreter/night.h"
#include "home/interpreter/slots.h"

namespace hearth {
namespace {

// Time to lock up, or for a sensor near the door to fire after it.
constexpr absl::Duration kDoorWindow = absl::Minutes(5);
constexpr absl::Duration kPauseInStirring = absl::Minutes(30);
constexpr absl::Duration kPauseInRoom = absl::Hours(3);
constexpr double kBusyMemorySeconds = 3600;
constexpr int kSlotSeconds = 60 * kMinutesPerSlot;

int64_t SlotSince1970(absl::Time time) { return absl::ToUnixSeconds(time) / kSlotSeconds; }

void NotePlace(const SensorState& sensor, absl::Time time, Whereabouts& resident) {
  const auto note = [time](absl::Time& last) { last = std::max(last, time); };
  if (sensor.place != Place::kBedroom) note(resident.last_outside_bedroom);
  if (sensor.place != Place::kBathroom) note(resident.last_outside_bathroom);
}

void NoteStillness(absl::Time end, Whereabouts& resident) {
  const absl::Time start = std::max(resident.last_movement, resident.last_door);
  if (resident.MayBeOut() && end - start >= kShortestOuting && end - start <= kLongestNight) {
    resident.possible_outing = {start, end};
  }
}

}  // namespace

void Rising::StartDay(const Home& home, absl::CivilDay date) {
  earliest = absl::FromCivil(absl::CivilHour(date) + kEarliestRisingHour, home.zone);
  latest = absl::FromCivil(absl::CivilHour(date) + kLatestRisingHour, home.zone);
  day_end = home.StartOf(date + 1);
}

bool Rising::Move(absl::Time now, bool outside_bedroom, bool with_carer) {
  constexpr uint32_t kHour = (1U << kSlotsPerHour) - 1;
  const int64_t slot = SlotSince1970(now);
  const int64_t passed = std::min<int64_t>(slot - std::exchange(last_slot, slot), kSlotsPerHour);
  const bool counts = outside_bedroom && earliest <= now && now < latest;
  moving = (moving << passed | 1) & kHour;
  up = (up << passed | (counts ? 1 : 0)) & kHour;
  const uint32_t since_first_up = moving & (2 * std::bit_floor(up) - 1);
  return (with_carer || std::popcount(since_first_up) >= kSlotsOfBeingUp) && Leave(now);
}

bool Rising::Leave(absl::Time left) {
  if (up == 0 || time >= earliest || left < earliest) return false;
  const int64_t first_up = last_slot + 1 - static_cast<int64_t>(std::bit_width(up));
  time = std::max(earliest, absl::FromUnixSeconds(first_up * kSlotSeconds));
  return true;
}

bool Rising::MayHaveRisen(absl::Time now) const {
  return now < day_end &&
         (time >= earliest ||
          (up != 0 && SlotSince1970(now) - last_slot + std::countr_zero(up) < kSlotsPerHour));
}

void Whereabouts::Move(std::span<const SensorState> sensors, int sensor, absl::Time time,
                       absl::Time resumed) {
  NoteStillness(time, *this);
  const SensorState& here = sensors[sensor];
  const int64_t second = absl::ToUnixSeconds(time);
  const int64_t second_before = last_sensor < 0 ? 0 : absl::ToUnixSeconds(last_movement);
  // Counts minutes, not activations, since sensors differ in how often they can fire.
  busy_minutes *= std::exp(-static_cast<double>(second - second_before) / kBusyMemorySeconds);
  if (second / 60 != second_before / 60) ++busy_minutes;
  if (here.place != Place::kBedroom && SlotSince1970(time) != SlotSince1970(last_outside_bedroom)) {
    ++up_slots;
  }
  if (time - last_movement > kLongestNight) returned = time;
  if (last_movement < std::max(resumed, returned) || sensors[last_sensor].place != here.place) {
    entered = time;
  }
  if (entered == time || time - last_movement > kPauseInStirring) stirring_since = time;
  if (entered == time || time - last_movement > kPauseInRoom || here.outside_door ||
      sensors[last_sensor].device->room() != here.device->room()) {
    if (last_sensor >= 0 && last_movement - in_room_since > kLongestNight) returned = time;
    in_room_since = time;
  }
  last_movement = time;
  last_sensor = sensor;
  NotePlace(here, time, *this);
}

std::optional<Spell> Whereabouts::UseDoor(absl::Time time, bool with_carer) {
  NoteStillness(time, *this);
  last_door = time;
  door_was_carers = with_carer;
  if (time - possible_outing.end > kDoorWindow) return std::nullopt;
  return std::exchange(possible_outing, {});
}

void Whereabouts::Recall(std::span<const SensorState> sensors) {
  last_movement = last_outside_bedroom = last_outside_bathroom = last_door = absl::InfinitePast();
  last_sensor = -1;
  for (int i = 0; i < std::ssize(sensors); ++i) {
    const SensorState& sensor = sensors[i];
    NotePlace(sensor, sensor.last_movement, *this);
    if (sensor.outside_door) last_door = std::max(last_door, sensor.last_movement);
    if (sensor.last_movement <= last_movement) continue;
    last_movement = sensor.last_movement;
    last_sensor = i;
  }
  entered = stirring_since = in_room_since = last_movement;
}

bool Whereabouts::EndedAtDoor() const {
  return last_sensor >= 0 && last_door >= last_movement - kDoorWindow;
}

}  // namespace hearth
