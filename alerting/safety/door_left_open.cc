// An outside door that reports closing, and has not.
#include <fmt/format.h>

#include "alerting/watch/check.h"
#include "alerting/wording/phrases.h"

namespace hearth::alerting {
namespace {

// By day it is learned, since some people leave the garden door open all summer.
constexpr LimitRule kOpenDoorLimit{.cautious = 2, .factor = 1.5, .least = 1, .most = 12};
constexpr double kOpenDoorNightHours = 0.5;

void FindDoorLeftOpen(const Situation& situation, std::vector<Finding>& findings) {
  if (situation.blind_since) return;
  for (size_t i = 0; i < situation.known.sensors.size(); ++i) {
    const SensorState& door = situation.known.sensors[i];
    if (!door.outside_door || !door.IsOn() || door.device->retired()) continue;
    // It may have been closed while the home could not be seen.
    if (door.last_heard < situation.known.contact.resumed) continue;
    const DailyFigure& usual = situation.state.habits.longest_on[i];
    const absl::Duration length = situation.now - door.last_activation;
    const double hours = absl::ToDoubleHours(length);
    const bool in_night =
        kHoursOfNight.Between(situation.clock - hours, situation.clock) >= kOpenDoorNightHours;
    const double limit = situation.LimitOr(in_night ? hours : usual.Limit(kOpenDoorLimit));
    if (hours < limit || situation.IsOngoing(kDoorLeftOpen.kind, door.device->name())) continue;
    findings.push_back(SensorFinding(
        door,
        fmt::format("The outside door {} has been open for {}, since {}.", SaySensor(*door.device),
                    SayLength(length), SayTime(situation.state.home(), door.last_activation)),
        {.measure = "Longest time open", .value = hours, .limit = limit, .usual = &usual}));
  }
}

const char* WhyOpenDoorIsOver(const Situation& situation, const v1::Alert& alert) {
  const SensorState& door = *situation.FindSensor(alert.subject());
  return door.HasEndedSince(RaisedAt(alert)) ? "The door is closed." : nullptr;
}

}  // namespace

const WatchCheck kDoorLeftOpen{
    .kind = "DOOR_LEFT_OPEN",
    .category = v1::ALERT_CATEGORY_SAFETY,
    .severity = v1::ALERT_SEVERITY_WARNING,
    .runs = Runs::kWhileHome,
    .find = FindDoorLeftOpen,
    .why_over = WhyOpenDoorIsOver,
    .still = "The door \"{subject}\" is still open: {length}, since {since}."};

}  // namespace hearth::alerting
