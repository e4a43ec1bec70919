#include "clients/bridge/sensor_states.h"

#include <algorithm>
#include <utility>

#include "base/times.h"

namespace hearth::clients {
namespace {

// Motion sensors are blind for 30 to 60 s and then say "on" again. A repeat that comes sooner is
// the same detection with another field, and a later one is a status report.
constexpr absl::Duration kSoonestRepeat = absl::Seconds(25);
constexpr absl::Duration kLatestRepeat = absl::Minutes(2);
// People pause. Without this, a stuck sensor that reports the light every minute would be a
// resident who never stops moving.
constexpr absl::Duration kLongestMotion = absl::Minutes(30);
// A contact that opens again within this never closed.
constexpr absl::Duration kContactBounce = absl::Seconds(1);
// An unchanged level is sent again this often, so that every day has one.
constexpr absl::Duration kBatteryInterval = absl::Hours(1);

}  // namespace

SensorStates::SensorStates(const std::set<std::string>& active) {
  for (const std::string& sensor : active) sensors_[sensor] = {.active = true, .end_owed = true};
}

void SensorStates::Take(const Reading& reading, bool retained, absl::Time arrival) {
  const absl::Time time = reading.time.value_or(arrival);
  if (reading.battery_percent) batteries_[reading.devices.front()] = *reading.battery_percent;
  if (!reading.sensor.empty()) {
    TakeState(reading, retained, time);
  } else if (!reading.devices.empty() && !retained && !reading.maybe_cached) {
    for (auto& [sensor, state] : sensors_) {
      if (std::ranges::count(state.devices, reading.devices.front()) > 0) {
        Beat(sensor, state, time);
      }
    }
  }
}

void SensorStates::TakeState(const Reading& reading, bool retained, absl::Time time) {
  const std::string& sensor = reading.sensor;
  State& state = sensors_[sensor];
  if (state.devices.empty()) Say("Following " + sensor);
  state.devices = reading.devices;
  SettleClosing(sensor, state, time);
  const std::optional<bool> before = std::exchange(state.active, reading.active);
  const bool fresh = !retained && !reading.maybe_cached;

  if (!reading.active) {
    // An end that was missed is sent however we learn of it, or the door would stay open for ever.
    if (!state.end_owed) {
      if (fresh) Beat(sensor, state, time);
    } else if (reading.sensing != Reading::kContact) {
      Emit(sensor, state, v1::EVENT_VALUE_INACTIVE, time);
    } else if (!state.closing) {
      state.closing = time;
    }
    return;
  }
  if (std::exchange(state.closing, std::nullopt)) return;

  // A cache cannot hold a change that we saw happen.
  const bool starts = before == false ? !retained : !before && fresh;
  const absl::Duration since = time - state.last_activation;
  const bool goes_on = fresh && reading.sensing == Reading::kRepeatingMotion &&
                       since >= kSoonestRepeat && since <= kLatestRepeat &&
                       time - state.active_since <= kLongestMotion;
  if (starts) state.active_since = time;
  if (starts || goes_on) {
    state.last_activation = time;
    Emit(sensor, state, v1::EVENT_VALUE_ACTIVE, time);
  } else if (fresh) {
    Beat(sensor, state, time);
  }
}

void SensorStates::SettleClosing(const std::string& sensor, State& state, absl::Time now) {
  if (!state.closing || absl::AbsDuration(now - *state.closing) < kContactBounce) return;
  Emit(sensor, state, v1::EVENT_VALUE_INACTIVE, *state.closing);
  state.closing.reset();
}

void SensorStates::Beat(const std::string& sensor, State& state, absl::Time time) {
  if (time - state.last_event >= kHeartbeatInterval || BatteryOf(state) != state.battery_sent) {
    Emit(sensor, state, v1::EVENT_VALUE_HEARTBEAT, time);
  }
}

void SensorStates::Emit(const std::string& sensor, State& state, v1::EventValue value,
                        absl::Time time) {
  // The server keeps milliseconds, and events within one would lose their order.
  if (absl::AbsDuration(time - state.last_event) < kContactBounce) {
    time = std::max(time, state.last_event + absl::Milliseconds(1));
  }
  state.last_event = time;
  if (value != v1::EVENT_VALUE_HEARTBEAT) state.end_owed = value == v1::EVENT_VALUE_ACTIVE;

  v1::Event& event = events_.emplace_back();
  event.set_sensor(sensor);
  *event.mutable_time() = ToProto(time);
  event.set_value(value);
  const std::optional<int> battery = BatteryOf(state);
  const bool due = time - state.battery_sent_time >= kBatteryInterval;
  if (battery && (due || battery != state.battery_sent)) {
    event.set_battery_percent(*battery);
    state.battery_sent = battery;
    state.battery_sent_time = time;
  }
}

std::optional<int> SensorStates::BatteryOf(const State& state) const {
  for (const std::string& device : state.devices) {
    if (const auto found = batteries_.find(device); found != batteries_.end()) return found->second;
  }
  return std::nullopt;
}

std::vector<v1::Event> SensorStates::Release(absl::Time now) {
  for (auto& [sensor, state] : sensors_) SettleClosing(sensor, state, now);
  return std::exchange(events_, {});
}

std::set<std::string> SensorStates::Active() const {
  std::set<std::string> active;
  for (const auto& [sensor, state] : sensors_) {
    if (state.active == true || state.end_owed) active.insert(sensor);
  }
  return active;
}

}  // namespace hearth::clients
