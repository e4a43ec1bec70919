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
// A sensor beside the door may report this late, and the door is still the last thing seen.
constexpr absl::Duration kReportingLag = absl::Seconds(5);
// Someone whom this many sensors have seen since the door was used has stayed in.
constexpr int kSensorsOfStayingIn = 3;
constexpr absl::Duration kPauseInStirring = absl::Minutes(30);
constexpr absl::Duration kPauseInRoom = absl::Hours(3);
constexpr double kBusyMemorySeconds = 7200;
constexpr int kSlotSeconds = 60 * kMinutesPerSlot;

int64_t SlotSince1970(absl::Time time) { return absl::ToUnixSeconds(time) / kSlotSeconds; }

void NotePlace(const SensorState& sensor, absl::Time time, Whereabouts& resident) {
  if (sensor.place == Place::kBedroom) return;
  resident.last_outside_bedroom = std::max(resident.last_outside_bedroom, time);
}

Whence WhenceOf(const SensorState& sensor) {
  switch (sensor.place) {
    case Place::kBedroom:
      return Whence::kBedroom;
    case Place::kBathroom:
      return Whence::kBathroom;
    case Place::kLounge:
      return Whence::kLounge;
    default:
      return sensor.place == Place::kPassage ? Whence::kPassage : Whence::kElsewhere;
  }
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

bool Rising::IsNight(absl::Time now) const {
  return now < earliest + absl::Hours(kNightEndHour - kEarliestRisingHour) ||
         now >= day_end - absl::Hours(24 - kNightStartHour);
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

void Whereabouts::BeginPause(std::span<const SensorState> sensors) {
  const SensorState& here = sensors[last_sensor];
  const absl::Time time = last_movement;
  const bool by_hand = here.outside_door || here.device->kind() == v1::SENSOR_KIND_CONTACT;
  const int place = by_hand ? 2 * last_sensor + 1 : 2 * here.room;
  // Whoever has left may still be seen on their way to the door.
  const bool is_by_door =
      since_movement.MayBeOut() && time - last_door <= kWalkWithin &&
      (here.place == Place::kPassage ||
       (here.place == Place::kOther && (place == walks.before.place || place == walks.here.place)));
  const bool is_bed = here.witness.shows == Shows::kBed;
  const bool is_back_in_bed = is_bed && IsOutOfBed() && since_movement.start > left_bed;
  const bool has_walked = walks.Step(place, by_hand, time) || is_back_in_bed;
  in_bed = is_bed ? here.IsOn() : in_bed && here.place == Place::kBedroom;
  if (is_bed || here.witness.shows == Shows::kChair ||
      (has_walked &&
       (!rising.IsNight(time) || (time < rising.latest && rising.time >= rising.earliest)))) {
    left_bed = absl::InfinitePast();
  }

  Pause& pause = since_movement;
  pause.start = time;
  pause.busyness =
      std::min(static_cast<int>(std::lround(10 * std::log(std::max(busy_minutes, 1.0)))),
               Pause::kMostBusyness);
  pause.after_door = MayBeOut() && std::ranges::count_if(sensors, [&](const SensorState& sensor) {
                                     return sensor.last_movement > last_door + kReportingLag;
                                   }) < kSensorsOfStayingIn;
  pause.out_of_bed = IsOutOfBed();
  pause.follows_walk =
      has_walked || absl::ToUnixSeconds(time) / 60 == absl::ToUnixSeconds(since_walk.start) / 60;
  // When a carer leaves, the resident is where they were.
  if (!here.outside_door || !door_was_carers || pause.sensor < 0 || pause.MayBeOut()) {
    pause.sensor = last_sensor;
    pause.whence = door_was_carers || !(here.outside_door || is_by_door) ? WhenceOf(here)
                   : time - last_door <= kReportingLag                   ? Whence::kOut
                                                                         : Whence::kPerhapsOut;
  }
  if (pause.follows_walk) since_walk = pause;
}

void Whereabouts::LeaveBed(absl::Time time) {
  if (std::exchange(in_bed, false) && rising.IsNight(time)) left_bed = time;
}

void Whereabouts::Recall(std::span<const SensorState> sensors) {
  last_movement = last_outside_bedroom = last_door = absl::InfinitePast();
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
  if (since_movement.start == last_movement) return;
  since_movement = {.start = last_movement, .sensor = last_sensor, .busyness = since_walk.busyness};
  if (last_sensor >= 0) since_movement.whence = WhenceOf(sensors[last_sensor]);
  if (since_walk.start == last_movement) since_movement = since_walk;
  if (since_walk.start > last_movement) since_walk = since_movement;
}

bool Whereabouts::EndedAtDoor() const {
  return last_sensor >= 0 && last_door >= last_movement - kDoorWindow;
}

}  // namespace hearth
