// A sensor that fires without a pause, or like clockwork.
#include <fmt/format.h>

#include "alerting/watch/check.h"
#include "alerting/wording/phrases.h"

namespace hearth::alerting {
namespace {

// A new watch needs the events of this long to recognise chatter again.
constexpr absl::Duration kTimeToKnowChatter = absl::Hours(8);

void FindSensorChattering(const Situation& situation, std::vector<Finding>& findings) {
  for (size_t i = 0; i < situation.state.sensor_habits.size(); ++i) {
    const SensorTrack& track = situation.seen.sensors[i];
    if (!track.run.chatter || !track.IsChattering(situation.seen.last_heard)) continue;
    if (track.sensor->retired() ||
        situation.IsOngoing(kSensorChattering.kind, track.sensor->name())) {
      continue;
    }
    const double hours = absl::ToDoubleHours(track.last_activation - track.run.start);
    findings.push_back(SensorFinding(
        track,
        fmt::format("The sensor {} has fired {} times since {}, more steadily than a person "
                    "moves. It does not count as movement until it settles. Look for a fault, a "
                    "heater or a curtain.",
                    SaySensor(*track.sensor), track.run.activations,
                    SayTime(*situation.state.home, track.run.start)),
        {.measure = "Time firing without a pause", .value = hours, .limit = hours}));
  }
}

// Judged by the last data, since an outage is no repair.
const char* WhyChatterIsOver(const Situation& situation, const v1::Alert& alert) {
  const Sightings& seen = situation.seen;
  const SensorTrack& track = *situation.FindSensor(alert.subject());
  return seen.last_heard - seen.events_from > kTimeToKnowChatter &&
                 !track.IsChattering(seen.last_heard)
             ? "The sensor has settled."
             : nullptr;
}

}  // namespace

const WatchCheck kSensorChattering{.kind = "SENSOR_CHATTERING",
                                   .category = v1::ALERT_CATEGORY_EQUIPMENT,
                                   .severity = v1::ALERT_SEVERITY_WARNING,
                                   .runs = Runs::kAlways,
                                   .find = FindSensorChattering,
                                   .why_over = WhyChatterIsOver};

}  // namespace hearth::alerting
