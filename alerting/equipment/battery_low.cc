// A sensor that reports a low battery.
#include <fmt/format.h>

#include "alerting/watch/check.h"
#include "alerting/wording/phrases.h"

namespace hearth::alerting {
namespace {

// A coin cell lasts some weeks from the first of these, and some days from the second.
constexpr int kLowBatteryPercent = 20;
constexpr int kFlatBatteryPercent = 5;
// Readings swing with the temperature, so only a clear rise is a new battery.
constexpr int kFreshBatteryPercent = 40;

Finding DescribeBattery(const SensorTrack& track) {
  Finding finding = SensorFinding(
      track,
      fmt::format("The battery of the sensor {} is at {}%. Replace it {}.",
                  SaySensor(*track.sensor), track.battery_percent,
                  track.battery_percent <= kFlatBatteryPercent ? "now" : "at the next visit"),
      {.measure = "Battery", .unit = "percent", .value = 1.0 * track.battery_percent, .limit = 1});
  finding.evidence[0].set_usual(100);
  finding.evidence[0].set_strength(track.battery_percent <= kFlatBatteryPercent ? 2 : 1);
  return finding;
}

void FindBatteryLow(const Situation& situation, std::vector<Finding>& findings) {
  for (size_t i = 0; i < situation.state.sensor_habits.size(); ++i) {
    const SensorTrack& track = situation.seen.sensors[i];
    if (track.battery_percent == Event::kNoBattery || track.battery_percent > kLowBatteryPercent ||
        track.sensor->retired() || situation.IsOngoing(kBatteryLow.kind, track.sensor->name())) {
      continue;
    }
    findings.push_back(DescribeBattery(track));
  }
}

const char* WhyLowBatteryIsOver(const Situation& situation, const v1::Alert& alert) {
  return situation.FindSensor(alert.subject())->battery_percent >= kFreshBatteryPercent
             ? "The battery has been replaced."
             : nullptr;
}

std::optional<Finding> BatteryNearlyFlat(const Situation& situation, const v1::Alert& alert) {
  const SensorTrack& track = *situation.FindSensor(alert.subject());
  if (alert.strength() > 1 || track.battery_percent == Event::kNoBattery ||
      track.battery_percent > kFlatBatteryPercent) {
    return std::nullopt;
  }
  return DescribeBattery(track);
}

}  // namespace

const WatchCheck kBatteryLow{.kind = "BATTERY_LOW",
                             .category = v1::ALERT_CATEGORY_EQUIPMENT,
                             .severity = v1::ALERT_SEVERITY_NOTICE,
                             .runs = Runs::kAlways,
                             .find = FindBatteryLow,
                             .why_over = WhyLowBatteryIsOver,
                             .worse = BatteryNearlyFlat};

}  // namespace hearth::alerting
