// A cooker that is on with nobody seeing to it.
#include <fmt/format.h>

#include <algorithm>

#include "alerting/watch/check.h"
#include "alerting/wording/phrases.h"

namespace hearth::alerting {
namespace {

// A roast may be left for an hour and a half, but not by someone who has gone out.
constexpr double kUnattendedHours = 2;
constexpr double kUnattendedHoursWhenOut = 1;
// Someone may walk past it all day without noticing.
constexpr double kLongestCookingHours = 6;
// A thermostat's short burst may fall between two rounds.
constexpr absl::Duration kJustDrew = absl::Minutes(2);

bool IsCooker(const SensorState& sensor) {
  return sensor.device->detail() == v1::SENSOR_DETAIL_COOKER && !sensor.device->retired();
}

// Without watts, "on" may be a plug's relay that is never switched off.
bool ShowsCooking(const HomeState& home, const SensorState& cooker) {
  if (cooker.appliance.has_meter) return true;
  return cooker.appliance.stopped > absl::InfinitePast() &&
         std::ranges::none_of(home.sensors, [&](const SensorState& other) {
           return IsCooker(other) && other.room == cooker.room && other.appliance.has_meter;
         });
}

// In its room, or anywhere if no other sensor sees that room.
absl::Time LastAttended(const HomeState& home, const SensorState& cooker) {
  absl::Time last = absl::InfinitePast();
  for (const SensorState& other : home.sensors) {
    if (other.room == cooker.room && other.device->kind() == v1::SENSOR_KIND_MOTION &&
        !other.device->retired() && other.HasFired()) {
      // A radar stays on while they stand there.
      last = std::max({last, other.last_movement,
                       other.FiresByItself(home.contact.last_heard) ? last : other.last_end});
    }
  }
  return std::max(cooker.appliance.use_start,
                  last > absl::InfinitePast() ? last : home.resident.last_movement);
}

void FindCookerLeftOn(const Situation& situation, std::vector<Finding>& findings) {
  const HomeState& home = situation.known;
  for (const SensorState& cooker : home.sensors) {
    const Appliance& use = cooker.appliance;
    if (!(use.draws || situation.now - use.stopped <= kJustDrew) || !IsCooker(cooker) ||
        !ShowsCooking(home, cooker)) {
      continue;
    }
    // It may have been switched off while the home could not be seen.
    if (situation.blind_since || cooker.last_heard < home.contact.resumed) continue;
    const absl::Time attended = LastAttended(home, cooker);
    const bool is_out = situation.seen.MayBeOut();
    const double unattended_limit =
        situation.LimitOr(is_out ? kUnattendedHoursWhenOut : kUnattendedHours);
    const bool is_unattended = absl::ToDoubleHours(situation.now - attended) >= unattended_limit;
    const absl::Duration length = situation.now - use.use_start;
    const double hours = absl::ToDoubleHours(length);
    const double limit =
        is_unattended ? unattended_limit : std::max(kLongestCookingHours, unattended_limit);
    if (hours < limit || situation.IsOngoing(kCookerLeftOn.kind, cooker.device->name())) continue;

    std::string summary =
        fmt::format("The cooker {} has been on for {}, since {}.", SaySensor(*cooker.device),
                    SayLength(length), SayTime(situation.state.home(), use.use_start));
    if (is_unattended) {
      summary += fmt::format(" Nobody has been seen near it for {}{}.",
                             SayLength(situation.now - attended),
                             is_out ? ", and they may have gone out" : "");
    }
    findings.push_back(SensorFinding(cooker, summary + " Call now to have it switched off.",
                                     {.measure = "Time on", .value = hours, .limit = limit}));
  }
}

const char* WhyCookerIsOver(const Situation& situation, const v1::Alert& alert) {
  const SensorState& cooker = *situation.FindSensor(alert.subject());
  if (!IsCooker(cooker)) return "The device is not a cooker.";
  const bool is_off = !cooker.appliance.IsInUse(situation.blind_since.value_or(situation.now));
  return is_off || cooker.appliance.use_start > RaisedAt(alert) ? "The cooker was switched off."
                                                                : nullptr;
}

}  // namespace

const WatchCheck kCookerLeftOn{
    .kind = "COOKER_LEFT_ON",
    .category = v1::ALERT_CATEGORY_SAFETY,
    .severity = v1::ALERT_SEVERITY_URGENT,
    .runs = Runs::kAlways,
    .find = FindCookerLeftOn,
    .why_over = WhyCookerIsOver,
    .still = "The cooker \"{subject}\" is still on: {length}, since {since}."};

}  // namespace hearth::alerting
