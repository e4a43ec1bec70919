// A sensor that fires by itself: without a pause, like clockwork, or where nobody has walked.
#include <fmt/format.h>

#include "alerting/watch/check.h"
#include "alerting/wording/phrases.h"

namespace hearth::alerting {
namespace {

struct Misfire {
  absl::Time since;
  std::string how;
};

Misfire MisfireOf(const SensorState& sensor, absl::Time now) {
  if (sensor.IsChattering(now)) {
    return {sensor.chatter.start,
            fmt::format("{} times, more steadily than a person moves. It does not count as "
                        "movement until it settles",
                        sensor.chatter.firings)};
  }
  if (sensor.clockwork.Lasts(now)) {
    return {sensor.clockwork.first_tick,
            fmt::format("like clockwork, every {}. Those firings do not count as movement",
                        SayLength(sensor.clockwork.pace))};
  }
  return {sensor.straying.since,
          "again and again with no walk to or from it. It counts as movement only just after "
          "another room, until it settles"};
}

// Judged as of the last data, here and below, since an outage is no repair.
void FindSensorChattering(const Situation& situation, std::vector<Finding>& findings) {
  const absl::Time heard = situation.known.contact.last_heard;
  for (const SensorState& sensor : situation.known.sensors) {
    if (!sensor.FiresByItself(heard) || !sensor.sees_resident || sensor.device->retired() ||
        situation.IsOngoing(kSensorChattering.kind, sensor.device->name())) {
      continue;
    }
    const auto [since, how] = MisfireOf(sensor, heard);
    const double hours = absl::ToDoubleHours(situation.now - since);
    findings.push_back(SensorFinding(
        sensor,
        fmt::format("Since {}, the sensor {} has fired {}. Look for a fault, a heater, a curtain "
                    "or a view outdoors.",
                    SayTime(situation.state.home(), since), SaySensor(*sensor.device), how),
        {.measure = "Time firing by itself", .value = hours, .limit = hours}));
  }
}

const char* WhyChatterIsOver(const Situation& situation, const v1::Alert& alert) {
  return situation.FindSensor(alert.subject())->FiresByItself(situation.known.contact.last_heard)
             ? nullptr
             : "The sensor has settled.";
}

}  // namespace

const WatchCheck kSensorChattering{.kind = "SENSOR_CHATTERING",
                                   .category = v1::ALERT_CATEGORY_EQUIPMENT,
                                   .severity = v1::ALERT_SEVERITY_WARNING,
                                   .runs = Runs::kAlways,
                                   .find = FindSensorChattering,
                                   .why_over = WhyChatterIsOver};

}  // namespace hearth::alerting
