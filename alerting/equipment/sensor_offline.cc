// A sensor whose heartbeats have stopped, or that its hub cannot reach, in a home that is still
// heard.
#include <fmt/format.h>

#include <algorithm>
#include <string_view>

#include "alerting/watch/check.h"
#include "alerting/wording/phrases.h"
#include "base/times.h"
#include "home/devices/roles.h"

namespace hearth::alerting {
namespace {

// Battery devices miss reports, and some send them only in daylight or when it is warm.
constexpr int kMissedSensorBeats = 4;
constexpr absl::Duration kShortestSensorOutage = absl::Hours(12);
// A hub's own word needs only to outlast an update or a change of battery.
constexpr absl::Duration kShortestUnreachable = absl::Hours(1);
constexpr std::string_view kUnreachableMeasure = "Time out of the hub's reach";

// Returns whether it has found the sensor so.
bool FindUnreachable(const Situation& situation, const SensorState& sensor,
                     std::vector<Finding>& findings) {
  const v1::Sensor& device = *sensor.device;
  if (!device.device().has_unreachable_time() || device.retired() ||
      device.kind() == v1::SENSOR_KIND_NOT_USED ||
      // Hubs keep the entries of devices that are long gone. An alarm may never have had cause.
      (sensor.last_heard == absl::InfinitePast() && !IsAlarm(device))) {
    return false;
  }
  const Contact& contact = situation.known.contact;
  const absl::Time since = FromProto(device.device().unreachable_time());
  if (contact.last_heard - std::max({since, contact.resumed, sensor.last_heard}) <
          kShortestUnreachable ||
      situation.IsOngoing(kSensorOffline.kind, device.name())) {
    return false;
  }
  findings.push_back(SensorFinding(
      sensor,
      fmt::format("The hub has been unable to reach the sensor {} since {}. Check its battery and "
                  "its range.",
                  SaySensor(device), SayTime(situation.state.home(), since)),
      {.measure = kUnreachableMeasure,
       .value = absl::ToDoubleHours(situation.now - since),
       .limit = absl::ToDoubleHours(kShortestUnreachable)}));
  return true;
}

void FindSensorOffline(const Situation& situation, std::vector<Finding>& findings) {
  const Contact& contact = situation.known.contact;
  const absl::Time suspect_before = contact.last_heard - kShortestSensorOutage;
  for (const SensorState& sensor : situation.known.sensors) {
    if (FindUnreachable(situation, sensor, findings)) continue;
    // Only time in which the rest of the home was heard counts.
    const absl::Time awaited = std::max(sensor.last_heard, contact.resumed);
    if (awaited > suspect_before || sensor.device->retired()) continue;
    const absl::Duration limit =
        std::max(kShortestSensorOutage, kMissedSensorBeats * sensor.pulse.interval);
    const std::string& name = sensor.device->name();
    if (contact.last_heard - awaited <= limit || situation.IsOngoing(kSensorOffline.kind, name) ||
        situation.IsOngoing(kSensorDead.kind, name)) {
      continue;
    }
    findings.push_back(SensorFinding(
        sensor,
        fmt::format("The sensor {} has sent no heartbeat since {}, while the rest of the home is "
                    "heard. Check its battery and its range.",
                    SaySensor(*sensor.device), SayTime(situation.state.home(), sensor.last_heard)),
        {.measure = "Time without a heartbeat",
         .value = absl::ToDoubleHours(situation.now - sensor.last_heard),
         .limit = absl::ToDoubleHours(limit)}));
  }
}

const char* WhySensorOutageIsOver(const Situation& situation, const v1::Alert& alert) {
  const SensorState& sensor = *situation.FindSensor(alert.subject());
  if (sensor.last_heard >= RaisedAt(alert)) return "The sensor is heard again.";
  const bool was_unreachable =
      !alert.evidence().empty() && alert.evidence(0).measure() == kUnreachableMeasure;
  return was_unreachable && !sensor.device->device().has_unreachable_time()
             ? "The hub can reach the sensor again."
             : nullptr;
}

}  // namespace

const WatchCheck kSensorOffline{.kind = "SENSOR_OFFLINE",
                                .category = v1::ALERT_CATEGORY_EQUIPMENT,
                                .severity = v1::ALERT_SEVERITY_WARNING,
                                .runs = Runs::kAlways,
                                .find = FindSensorOffline,
                                .why_over = WhySensorOutageIsOver};

}  // namespace hearth::alerting
