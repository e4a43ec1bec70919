// A sensor whose heartbeats have stopped, in a home that is still heard.
#include <fmt/format.h>

#include <algorithm>

#include "alerting/watch/check.h"
#include "alerting/wording/phrases.h"

namespace hearth::alerting {
namespace {

// Battery devices miss reports, and some send them only in daylight or when it is warm.
constexpr int kMissedSensorBeats = 4;
constexpr absl::Duration kShortestSensorOutage = absl::Hours(12);

void FindSensorOffline(const Situation& situation, std::vector<Finding>& findings) {
  const Contact& contact = situation.known.contact;
  const absl::Time suspect_before = contact.last_heard - kShortestSensorOutage;
  for (const SensorState& sensor : situation.known.sensors) {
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
  return situation.FindSensor(alert.subject())->last_heard >= RaisedAt(alert)
             ? "The sensor is heard again."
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
