#include "home/interpreter/interpreter.h"

#include <algorithm>
#include <utility>

#include "home/interpreter/care_plan.h"
#include "home/interpreter/life_events.h"
#include "home/interpreter/night.h"
#include "home/interpreter/rooms.h"
#include "home/interpreter/silent_sensors.h"
#include "home/interpreter/straying.h"

namespace hearth {
namespace {

// A day says something of the sensors if the resident was up for this share of what is usual.
constexpr double kShareOfAWholeDay = 0.4;
constexpr int kDaysOfUsualMovement = 28;
// A sensor that comes back by itself any sooner was more likely an unused room.
constexpr absl::Duration kShortestPastFault = absl::Hours(48);

}  // namespace

Interpreter::Interpreter(std::shared_ptr<const Home> home) : home_(std::move(home)) {
  const std::vector<Witness> witnesses = WitnessesOf(home_->resident);
  state_.sensors.reserve(witnesses.size());
  for (int i = 0; i < std::ssize(witnesses); ++i) {
    state_.sensors.emplace_back(*home_, i, witnesses[i]);
    if (witnesses[i].shows == Shows::kBed) beds_.push_back(i);
  }
}

bool Interpreter::IsBedOccupied() const {
  return std::ranges::any_of(beds_, [&](int bed) { return state_.sensors[bed].IsOn(); });
}

void Interpreter::Observe(Event event, Journal* journal) {
  if (event.sensor != Event::kHub) {
    if (event.sensor >= state_.sensors.size()) return;
    event.value = state_.sensors[event.sensor].Read(event);
  }
  if (event.time >= state_.day.end) StartDay(event.time);
  Contact& contact = state_.contact;
  Whereabouts& resident = state_.resident;
  const absl::Time heard_before = contact.last_heard;
  const bool was_outage = contact.Hear(event, home_->zone, resident.MayBeOut());
  if (was_outage) {
    if (resident.first_resumed <= resident.last_movement) resident.first_resumed = event.time;
    if (journal != nullptr) journal->blindness.push_back({{heard_before, event.time}});
  }
  CarePlanState& plan = state_.plan;
  if (event.time >= next_occurrence_) {
    next_occurrence_ = BeginOccurrences(*home_, {heard_before, event.time}, plan);
  }
  if (!plan.recent.empty()) {
    PassTime(*home_, state_, {{heard_before, event.time}, was_outage}, plan);
    if (event.sensor != Event::kHub) NoteSensorHeard(*home_, event.sensor, state_);
  }

  Report report{.event = event, .was_in_bed = IsBedOccupied()};
  if (event.sensor == Event::kHub) {
    contact.Beat(event, contact.hub_pulse);
  } else {
    SensorState& sensor = state_.sensors[event.sensor];
    if (event.value == Value::kActive) {
      report.is_movement = Activate(event.sensor, event.time, journal);
    } else if (event.value == Value::kInactive) {
      if (sensor.on) report.seconds_on = WholeSeconds(event.time - sensor.last_activation);
      if (sensor.outside_door && sensor.on && sensor.last_movement == sensor.last_activation) {
        UseDoor(event.time, journal);
        if (!plan.recent.empty()) NoteFootstep(*home_, {event.time, event.sensor}, false, state_);
      }
      if (sensor.witness.shows == Shows::kBed) resident.LeaveBed(event.time);
      sensor.End(event.time);
    } else if (event.value == Value::kHeartbeat) {
      contact.Beat(event, sensor.pulse);
    }
    sensor.last_heard = event.time;
    if (event.battery_percent != Event::kNoBattery) {
      sensor.battery_percent = static_cast<uint8_t>(event.battery_percent);
    }
  }
  if (report.is_movement) report.pause = resident.since_movement.Pack();
  if (journal != nullptr) journal->reports.push_back(report);
}

void Interpreter::StartDay(absl::Time time) {
  DayCount& day = state_.day;
  const int up_slots =
      state_.resident.up_slots - std::exchange(day.up_slots_before, state_.resident.up_slots);
  const bool was_about = up_slots > 0 && !AbsenceAt(home_->resident, day.start + absl::Hours(12));
  const bool is_whole = was_about && up_slots >= kShareOfAWholeDay * day.usual_up_slots;
  day.company.EndDay(day.start, is_whole, state_.sensors);
  for (SensorState& sensor : state_.sensors) {
    if (is_whole) sensor.usage.EndDay();
    sensor.usage.movements_today = sensor.usage.movements_in_calls_today = 0;
  }
  CarePlanState& plan = state_.plan;
  if (plan.attended_today && !plan.missed_today) ++plan.attended_days;
  plan.attended_today = plan.missed_today = false;
  if (was_about) {
    day.days = std::min(day.days + 1, kDaysOfUsualMovement);
    day.usual_up_slots += (up_slots - day.usual_up_slots) / day.days;
  }
  const absl::CivilDay date = home_->DateOf(time);
  day.start = home_->StartOf(date);
  day.end = home_->StartOf(date + 1);
  state_.resident.rising.StartDay(*home_, date);
}

bool Interpreter::Activate(int index, absl::Time time, Journal* journal) {
  SensorState& sensor = state_.sensors[index];
  Whereabouts& resident = state_.resident;
  if (time - sensor.last_activation >= kShortestPastFault) NoteRevival(sensor, time, journal);
  const bool is_lone = std::min(sensor.Activate(time), time - resident.last_movement) > kWalkWithin;
  sensor.up_slots = resident.up_slots;
  sensor.attended_days = state_.plan.attended_days;

  const bool was_ticking = sensor.clockwork.Lasts(time);
  const bool is_tick = sensor.clockwork.Fire(time, is_lone);
  const bool was_chatter = sensor.chatter.found;
  Chatter chatter = sensor.chatter;
  if (!is_tick) chatter.Fire(time);
  // Once the ticks are known, the other firings have a fresh start.
  if (is_tick && !was_ticking) chatter = {};
  if (was_chatter && !chatter.found) NoteMisfiring(state_, sensor, sensor.chatter.last, journal);
  sensor.chatter = chatter;
  if (!sensor.sees_resident) return false;
  if (chatter.found && !was_chatter) {
    sensor.last_movement = std::min(sensor.last_movement, chatter.start);
    TakeBack(index, chatter.start + absl::Milliseconds(1), journal);
  } else if (is_tick && !was_ticking) {
    sensor.last_movement =
        std::min(sensor.last_movement,
                 std::max(sensor.last_busy_movement, sensor.clockwork.LastOtherFiring()));
    resident.Recall(state_.sensors);
  }
  if (chatter.found || is_tick) return false;

  WatchForStraying(index, time, state_, journal);
  const SensorState* last = state_.LastSensor();
  const bool follows_walk =
      last != nullptr && last->room != sensor.room && time - resident.last_movement <= kWalkWithin;
  if (sensor.straying.found && !follows_walk) return false;
  if (follows_walk) state_.stay.last_walk = time;
  if (!is_lone) sensor.last_busy_movement = time;
  Move(index, time, journal);
  sensor.up_slots = resident.up_slots;
  return true;
}

void Interpreter::NoteRevival(SensorState& sensor, absl::Time time, Journal* journal) {
  const Disuse disuse = DisuseOf(state_, sensor);
  if (disuse.IsDead()) sensor.usage.Excuse();
  if (journal == nullptr || sensor.device->room().empty()) return;
  // A sensor's first firing may be that of a replacement.
  if (sensor.HasFired() && disuse.length < kShortestPastFault) return;
  const RoomSight sight = SightOf(state_, sensor.room);
  if (sight.silent_since) journal->blindness.push_back({{*sight.silent_since, time}, sight.room});
}

void Interpreter::TakeBack(int index, absl::Time from, Journal* journal) {
  state_.resident.Recall(state_.sensors);
  if (journal == nullptr) return;
  for (auto it = journal->reports.rbegin(); it != journal->reports.rend(); ++it) {
    if (it->event.time < from) break;
    if (it->event.sensor == index) it->is_movement = false;
  }
}

void Interpreter::Move(int index, absl::Time time, Journal* journal) {
  SensorState& sensor = state_.sensors[index];
  Whereabouts& resident = state_.resident;
  Rising& rising = resident.rising;
  const bool is_early = rising.time < rising.earliest;
  // Whoever was out for a while since their last movement had got up before it.
  bool has_risen = resident.MayBeOut() && time - resident.last_movement >= kShortestOuting &&
                   rising.Leave(resident.last_movement);
  has_risen |=
      rising.Move(time, sensor.place != Place::kBedroom, is_early && IsCarerThere(*home_, time));
  if (has_risen && journal != nullptr) journal->risings.push_back(rising.time);

  const absl::Duration into_day = time - state_.day.start;
  if (const SensorState* last = state_.LastSensor(); last != nullptr && last->room != sensor.room &&
                                                     into_day >= absl::Hours(kNightEndHour) &&
                                                     into_day < absl::Hours(kNightStartHour)) {
    ++state_.day.company.room_changes;
  }
  resident.Move(state_.sensors, index, time, state_.contact.resumed);
  sensor.last_movement = time;
  ++sensor.usage.movements_today;
  if (sensor.outside_door) UseDoor(time, journal);
  resident.BeginPause(state_.sensors);
  if (!state_.plan.recent.empty()) NoteFootstep(*home_, {time, index}, true, state_);
}

void Interpreter::UseDoor(absl::Time time, Journal* journal) {
  const std::optional<Spell> outing = state_.resident.UseDoor(time, IsCarerThere(*home_, time));
  if (outing && journal != nullptr) journal->outings.push_back(*outing);
  if (outing) NoteOuting(*outing, state_.plan);
}

}  // namespace hearth
