// A motion sensor that switched on and never off.
#include <fmt/format.h>

#include "alerting/watch/check.h"
#include "alerting/wording/phrases.h"

namespace hearth::alerting {
namespace {

// A presence sensor may stay on all night. A contact may stay open for ever, and is not checked.
constexpr LimitRule kStuckLimit{.cautious = 10, .factor = 1.5, .least = 6};

void FindSensorStuck(const Situation& situation, std::vector<Finding>& findings) {
  for (size_t i = 0; i < situation.state.sensor_habits.size(); ++i) {
    const SensorTrack& track = situation.seen.sensors[i];
    if (!track.IsOn() || track.sensor->kind() != v1::SENSOR_KIND_MOTION) continue;
    // Its end may have been lost in an outage.
    if (situation.blind_since || track.last_heard < situation.seen.resumed) continue;
    const DailyFigure& usual = situation.state.sensor_habits[i].longest_on;
    const absl::Duration length = situation.now - track.last_activation;
    const double hours = absl::ToDoubleHours(length);
    const double limit = usual.Limit(kStuckLimit);
    const std::string& name = track.sensor->name();
    if (hours < limit || track.sensor->retired() || situation.IsOngoing(kSensorStuck.kind, name) ||
        situation.IsOngoing(kSensorOffline.kind, name)) {
      continue;
    }
    findings.push_back(SensorFinding(
        track,
        fmt::format("The sensor {} has shown motion without a break for {}, since {}. It is "
                    "probably stuck, and that time does not count as movement.",
                    SaySensor(*track.sensor), SayLength(length),
                    SayTime(*situation.state.home, track.last_activation)),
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
