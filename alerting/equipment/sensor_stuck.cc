// A motion sensor that switched on and never off.
#include <fmt/format.h>

#include "alerting/watch/check.h"
#include "alerting/wording/phrases.h"

namespace hearth::alerting {
namespace {

// A presence sensor may stay on all night. A contact may stay open for ever, and is not checked.
constexpr LimitRule kStuckLimit{.cautious = 10, .factor = 1.5, .least = 6};

void FindSensorStuck(const Situation& situation, std::vector<Finding>& findings) {
  for (size_t i = 0; i < situation.known.sensors.size(); ++i) {
    const SensorState& sensor = situation.known.sensors[i];
    if (!sensor.IsOn() || sensor.device->kind() != v1::SENSOR_KIND_MOTION) continue;
    // Its end may have been lost in an outage.
    if (situation.blind_since || sensor.last_heard < situation.known.contact.resumed) continue;
    const DailyFigure& usual = situation.state.habits.longest_on[i];
    const absl::Duration length = situation.now - sensor.last_activation;
    const double hours = absl::ToDoubleHours(length);
    const double limit = usual.Limit(kStuckLimit);
    const std::string& name = sensor.device->name();
    if (hours < limit || sensor.device->retired() || situation.IsOngoing(kSensorStuck.kind, name) ||
        situation.IsOngoing(kSensorOffline.kind, name)) {
      continue;
    }
    findings.push_back(SensorFinding(
        sensor,
        fmt::format("The sensor {} has shown motion without a break for {}, since {}. It is "
                    "probably stuck, and that time does not count as movement.",
                    SaySensor(*sensor.device), SayLength(length),
                    SayTime(situation.state.home(), sensor.last_activation)),
        {.measure = "Longest time on", .value = hours, .limit = limit, .usual = &usual}));
  }
}

const char* WhyStuckSensorIsOver(const Situation& situation, const v1::Alert& alert) {
  return situation.FindSensor(alert.subject())->HasEndedSince(RaisedAt(alert))
             ? "The sensor has switched off."
             : nullptr;
}

}  // namespace

const WatchCheck kSensorStuck{.kind = "SENSOR_STUCK",
                              .category = v1::ALERT_CATEGORY_EQUIPMENT,
                              .severity = v1::ALERT_SEVERITY_WARNING,
                              .runs = Runs::kAlways,
                              .find = FindSensorStuck,
                              .why_over = WhyStuckSensorIsOver};

}  // namespace hearth::alerting
