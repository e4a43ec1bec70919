// A sensor in regular use that has stopped firing, while the resident moves elsewhere.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "alerting/watch/check.h"
#include "alerting/wording/phrases.h"
#include "home/interpreter/silent_sensors.h"

namespace hearth::alerting {
namespace {

// After an outage, a trip or a day in one room, every sensor gets a whole day and night to fire.
constexpr absl::Duration kTimeToSettleIn = absl::Hours(30);

Finding DescribeDeadSensor(const Situation& situation, const SensorState& sensor,
                           absl::Duration limit) {
  const absl::Duration length = situation.now - sensor.last_activation;
  Finding finding = SensorFinding(
      sensor,
      fmt::format("The sensor {} has not fired for {}, since {}, {}while there is movement "
                  "elsewhere. Before that it fired on {} of {} days. It may be the sensor or the "
                  "person: check.",
                  SaySensor(*sensor.device), SayLength(length),
                  SayTime(situation.state.home(), sensor.last_activation),
                  IsOnline(situation.known, sensor) ? "although it is online, and " : "",
                  sensor.usage.DaysUsed(), sensor.usage.days),
      {.measure = "Time since the sensor fired",
       .value = absl::ToDoubleHours(length),
       .limit = absl::ToDoubleHours(limit)});
  finding.evidence[0].set_usual(24 / sensor.usage.Weight());
  return finding;
}

void FindSensorDead(const Situation& situation, std::vector<Finding>& findings) {
  const Whereabouts& seen = situation.seen;
  const absl::Time settling = std::max(seen.returned, situation.state.ExpectedSince(situation.now));
  if (situation.absence || seen.last_movement - settling < kTimeToSettleIn ||
      situation.now - seen.last_movement > kLongestNight) {
    return;
  }
  for (const SensorState& sensor : situation.known.sensors) {
    const Disuse disuse = DisuseOf(situation.known, sensor);
    if (!disuse.IsDead() || HasSpokesman(situation.known, sensor)) continue;
    const std::string& name = sensor.device->name();
    if (situation.IsOngoing(kSensorDead.kind, name) ||
        situation.IsOngoing(kSensorOffline.kind, name) ||
        situation.IsOngoing(kSensorStuck.kind, name) ||
        situation.IsOngoing(kDoorLeftOpen.kind, name)) {
      continue;
    }
    findings.push_back(DescribeDeadSensor(situation, sensor, disuse.dead_from));
  }
}

const char* WhyDeadSensorIsOver(const Situation& situation, const v1::Alert& alert) {
  return situation.FindSensor(alert.subject())->last_activation >= RaisedAt(alert)
             ? "The sensor has fired again."
             : nullptr;
}

}  // namespace

const WatchCheck kSensorDead{.kind = "SENSOR_DEAD",
                             .category = v1::ALERT_CATEGORY_EQUIPMENT,
                             .severity = v1::ALERT_SEVERITY_WARNING,
                             .runs = Runs::kAlways,
                             .find = FindSensorDead,
                             .why_over = WhyDeadSensorIsOver};

}  // namespace hearth::alerting
