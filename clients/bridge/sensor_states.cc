#include "clients/bridge/sensor_states.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/times.h"
#include "home/devices/placement.h"

namespace hearth::clients {
namespace {

// One detection may be reported in two fields, or sent twice over the radio.
constexpr absl::Duration kSameDetection = absl::Seconds(5);
// Motion sensors are blind for 30 to 60 s and then say "on" again. A repeat that comes sooner is
// the same detection with another field.
constexpr absl::Duration kSoonestRepeat = absl::Seconds(25);
constexpr absl::Duration kLatestRepeatWithLight = absl::Minutes(2);

// Bare repeats are detections while they follow each other more closely than status reports do, of
// which the most frequent on a timed model come every 50 minutes. People pause, so a run has an
// end: a stuck sensor that reports every minute would be a resident who never stops moving.
struct RunLimits {
  absl::Duration gap;
  absl::Duration length;
};
constexpr RunLimits kUsualRun = {.gap = absl::Minutes(15), .length = absl::Minutes(30)};
constexpr RunLimits kTimedRun = {.gap = absl::Minutes(40), .length = absl::Hours(4)};

// A contact that opens again within this never closed.
constexpr absl::Duration kContactBounce = absl::Seconds(1);
// After a restart, an open door may read closed until the device has been asked.
constexpr absl::Duration kRestoredBounce = absl::Seconds(30);

// Devices are unavailable for a moment whenever an integration starts.
constexpr absl::Duration kBriefAbsence = absl::Minutes(10);

// An unchanged level is sent again this often, so that every day has one.
constexpr absl::Duration kBatteryInterval = absl::Hours(1);
// The server learns a pulse from heartbeats that are less than a day apart, and then misses it.
constexpr absl::Duration kNoPulseInterval = absl::Hours(25);
// The levels that stand for "low" and "not low".
constexpr int kBatteryFlaggedLow = 10;
constexpr int kBatteryNotFlagged = 100;

// A number is sent when it has changed, but not more often than this, and again now and then.
constexpr absl::Duration kNumberInterval = absl::Minutes(5);
constexpr absl::Duration kSameNumberInterval = absl::Minutes(30);
// An appliance that is switched on or off cannot wait: a kettle boils in two minutes.
constexpr absl::Duration kPowerStepInterval = absl::Seconds(5);

bool IsPowerStep(double before, double after) {
  return std::abs(after - before) >= std::max(5.0, 0.3 * std::max(before, after));
}

bool IsUrgent(Claim::Sensing sensing) {
  return sensing == Claim::kHazard || sensing == Claim::kCall || sensing == Claim::kPress;
}

}  // namespace

SensorStates::SensorStates(const std::set<std::string>& active) {
  for (const std::string& sensor : active) sensors_[sensor] = {.active = true, .end_owed = true};
}

void SensorStates::Take(Claim claim, const Arrival& arrival) {
  const absl::Time time = claim.time.value_or(arrival.time);
  claim.time = time;
  claim.maybe_cached |= arrival.retained || arrival.hub_restarting || claim.restored;
  if (!claim.devices.empty() && (claim.battery_percent || claim.battery_low)) {
    Battery& battery = batteries_[claim.devices.front()];
    if (claim.battery_percent) battery.percent = claim.battery_percent;
    if (claim.battery_low) battery.low = claim.battery_low;
  }
  if (claim.sensor.empty()) {
    if (claim.devices.empty() || claim.maybe_cached) return;
    for (auto& [sensor, state] : sensors_) {
      if (std::ranges::count(state.devices, claim.devices.front()) == 0) continue;
      if (state.sensing != Claim::kClimate || !watching_devices_.contains(claim.devices.front())) {
        Beat(sensor, state, time);
      }
    }
    return;
  }

  if (claim.sensing == Claim::kContact) {
    // A pull cord or an old smoke alarm may be wired to a contact, which only its name will say.
    v1::Sensor sensor;
    sensor.set_name(claim.sensor);
    DescribeSensor(claim.description, sensor);
    claim.sensing = SensingOfState(sensor);
  }
  State& state = Register(claim);
  if (!claim.unavailable) {
    state.unavailable_since.reset();
    if (std::exchange(state.unreachable, false)) to_describe_.insert(claim.sensor);
  } else if (!state.unavailable_since) {
    state.unavailable_since = time;
    // It may have been so before the bridge started, and the server must not hear that it is back.
    state.unreachable = arrival.retained;
    if (state.unreachable) to_describe_.insert(claim.sensor);
  }
  if (!claim.active && !claim.number) return;
  if (!std::exchange(state.followed, true)) Say("Following " + claim.sensor);
  follows_any_ = true;
  if (claim.number) {
    // A cache cannot hold a change that we have not seen.
    if (claim.maybe_cached && (!state.number_sent || state.number_sent->number == *claim.number)) {
      return;
    }
    state.number_waiting = {*claim.number, time};
    SettleNumber(claim.sensor, state, arrival.time);
    return;
  }
  SettleEnd(claim.sensor, state, time);
  claim.active == true ? TakeStart(claim, arrival, state) : TakeEnd(claim, arrival, state);
}

SensorStates::State& SensorStates::Register(const Claim& claim) {
  if (const std::string& id = claim.description.hardware_id(); !id.empty()) {
    const std::string before = std::exchange(names_by_hardware_[id], claim.sensor);
    const auto old = sensors_.find(before);
    if (before != claim.sensor && old != sensors_.end() &&
        old->second.description.hardware_id() == id) {
      State renamed = std::move(sensors_.extract(old).mapped());
      if (renamed.end_owed && renamed.former_name.empty()) renamed.former_name = before;
      renamed.followed = false;
      sensors_[claim.sensor] = std::move(renamed);
      to_describe_.insert(claim.sensor);
    }
  }
  State& state = sensors_[claim.sensor];
  if (state.description.SerializeAsString() != claim.description.SerializeAsString()) {
    state.description = claim.description;
    to_describe_.insert(claim.sensor);
  }
  state.sensing = claim.sensing;
  state.devices = claim.devices;
  state.changes_only = claim.changes_only;
  if (claim.sensing != Claim::kClimate) {
    watching_devices_.insert(claim.devices.begin(), claim.devices.end());
  }
  return state;
}

// An end that was missed is sent however we learn of it, or the door would stay open for ever.
void SensorStates::TakeEnd(const Claim& claim, const Arrival& arrival, State& state) {
  const absl::Time time = claim.time.value_or(arrival.time);
  state.active = false;
  if (!state.end_owed) {
    if (!claim.maybe_cached) Beat(claim.sensor, state, time);
    return;
  }
  if (state.ending) return;
  const bool is_contact = claim.sensing == Claim::kContact;
  state.ending = time;
  state.doubt = claim.restored || (is_contact && arrival.hub_restarting) ? kRestoredBounce
                : is_contact                                             ? kContactBounce
                                                                         : absl::ZeroDuration();
  SettleEnd(claim.sensor, state, time);
}

void SensorStates::TakeStart(const Claim& claim, const Arrival& arrival, State& state) {
  const absl::Time time = claim.time.value_or(arrival.time);
  const bool is_moment = claim.sensing == Claim::kPress;
  // A hazard that the broker has kept is still going on, but a call is of unknown age.
  if (arrival.retained && (is_moment || claim.sensing == Claim::kCall)) return;
  const std::optional<bool> before = is_moment ? false : std::exchange(state.active, true);
  if (std::exchange(state.ending, std::nullopt)) return;

  bool starts = before != true;
  if (!IsUrgent(claim.sensing)) {
    // A cache cannot hold a change that we saw happen.
    starts &= before == false ? !arrival.retained && !claim.restored : !claim.maybe_cached;
  }
  if (starts) state.run_start = state.run_end = time;
  if (starts || (!claim.maybe_cached && IsDetectedAgain(claim.repeat, time, state))) {
    state.last_activation = time;
    Emit(claim.sensor, state, v1::EVENT_VALUE_ACTIVE, time);
    state.end_owed = !is_moment;
  } else if (!claim.maybe_cached) {
    Beat(claim.sensor, state, time);
  }
}

bool SensorStates::IsDetectedAgain(Claim::Repeat repeat, absl::Time time, State& state) {
  const absl::Duration since = time - state.last_activation;
  if (repeat == Claim::kStatus) return false;
  if (repeat == Claim::kDetection) return since >= kSameDetection;
  const RunLimits limits = repeat == Claim::kBareAndTimed ? kTimedRun : kUsualRun;
  if (repeat == Claim::kWithLight) {
    return since >= kSoonestRepeat && since <= kLatestRepeatWithLight &&
           time - state.run_start <= limits.length;
  }
  // A lone repeat may be a status report, so a new run counts from its second.
  const absl::Duration gap = time - state.run_end;
  if (gap < kSoonestRepeat) return false;
  state.run_end = time;
  if (gap > kTimedRun.gap) state.run_start = time;
  return gap <= limits.gap && since >= kSoonestRepeat && time - state.run_start <= limits.length;
}

void SensorStates::SettleEnd(const std::string& sensor, State& state, absl::Time now) {
  if (!state.ending || absl::AbsDuration(now - *state.ending) < state.doubt) return;
  v1::Event end = Emit(sensor, state, v1::EVENT_VALUE_INACTIVE, *state.ending);
  state.ending.reset();
  state.end_owed = false;
  if (state.former_name.empty()) return;
  end.set_sensor(std::exchange(state.former_name, ""));
  *outgoing_.usual.add_events() = std::move(end);
}

void SensorStates::SettleNumber(const std::string& sensor, State& state, absl::Time now) {
  if (!state.number_waiting) return;
  const Timed next = *state.number_waiting;
  if (const std::optional<Timed>& sent = state.number_sent) {
    const bool is_same = next.number == sent->number;
    const bool is_step = state.sensing == Claim::kPower && IsPowerStep(sent->number, next.number);
    if (is_same) state.number_waiting.reset();
    if (absl::AbsDuration(now - sent->time) < (is_same   ? kSameNumberInterval
                                               : is_step ? kPowerStepInterval
                                                         : kNumberInterval)) {
      return;
    }
  }
  Emit(sensor, state, v1::EVENT_VALUE_READING, next.time).set_number(next.number);
  state.number_sent = {next.number, now};
  state.number_waiting.reset();
}

void SensorStates::Beat(const std::string& sensor, State& state, absl::Time time) {
  const bool has_new_level = BatteryOf(state) != state.battery_sent;
  if (state.changes_only && time - state.last_heartbeat < kNoPulseInterval) {
    state.heartbeat_owed = has_new_level;
    return;
  }
  if (time - state.last_event >= kHeartbeatInterval || has_new_level) {
    Emit(sensor, state, v1::EVENT_VALUE_HEARTBEAT, time);
    state.last_heartbeat = time;
  }
}

v1::Event& SensorStates::Emit(const std::string& sensor, State& state, v1::EventValue value,
                              absl::Time time) {
  // The server keeps milliseconds, and events within one would lose their order.
  if (absl::AbsDuration(time - state.last_event) < kContactBounce) {
    time = std::max(time, state.last_event + absl::Milliseconds(1));
  }
  state.last_event = time;

  const bool is_urgent = value == v1::EVENT_VALUE_ACTIVE && IsUrgent(state.sensing);
  v1::Event& event = *(is_urgent ? outgoing_.urgent : outgoing_.usual).add_events();
  event.set_sensor(sensor);
  *event.mutable_time() = ToProto(time);
  event.set_value(value);
  if (value == v1::EVENT_VALUE_READING) return event;
  state.heartbeat_owed = false;
  const std::optional<int> battery = BatteryOf(state);
  const bool due = time - state.battery_sent_time >= kBatteryInterval;
  if (battery && (due || battery != state.battery_sent)) {
    event.set_battery_percent(*battery);
    state.battery_sent_time = time;
  }
  state.battery_sent = battery;
  return event;
}

std::optional<int> SensorStates::BatteryOf(const State& state) const {
  for (const std::string& device : state.devices) {
    const auto found = batteries_.find(device);
    if (found == batteries_.end()) continue;
    if (state.sensing == Claim::kClimate && watching_devices_.contains(device)) break;
    const int level = found->second.percent.value_or(kBatteryNotFlagged);
    return found->second.low == true ? std::min(level, kBatteryFlaggedLow) : level;
  }
  return std::nullopt;
}

Outgoing SensorStates::Release(absl::Time now) {
  for (auto& [sensor, state] : sensors_) {
    SettleEnd(sensor, state, now);
    SettleNumber(sensor, state, now);
    if (!state.unavailable_since) {
      if (state.heartbeat_owed) Beat(sensor, state, now);
    } else if (now - *state.unavailable_since >= kBriefAbsence &&
               !std::exchange(state.unreachable, true)) {
      to_describe_.insert(sensor);
    }
  }
  const auto describe = [&](std::set<std::string> names, v1::IngestEventsRequest& batch) {
    for (const v1::Event& event : batch.events()) names.insert(event.sensor());
    for (const std::string& name : names) {
      const auto found = sensors_.find(name);
      if (found == sensors_.end()) continue;
      v1::DescribedSensor& sensor = *batch.add_sensors();
      sensor.set_name(name);
      const State& state = found->second;
      *sensor.mutable_device() = state.description;
      if (state.unreachable && state.unavailable_since) {
        *sensor.mutable_device()->mutable_unreachable_time() = ToProto(*state.unavailable_since);
      }
    }
  };
  describe({}, outgoing_.urgent);
  describe(std::exchange(to_describe_, {}), outgoing_.usual);
  return std::exchange(outgoing_, {});
}

std::set<std::string> SensorStates::Active() const {
  std::set<std::string> active;
  for (const auto& [sensor, state] : sensors_) {
    if (state.active == true || state.end_owed) active.insert(sensor);
  }
  return active;
}

}  // namespace hearth::clients
