// A sensor that reports a low battery.
#include <fmt/format.h>

#include "alerting/watch/check.h"
#include "alerting/wording/phrases.h"
#include "home/devices/roles.h"

namespace hearth::alerting {
namespace {

// A coin cell lasts some weeks from the first of these, and some days from the second.
constexpr int kLowBatteryPercent = 20;
constexpr int kFlatBatteryPercent = 5;
// Readings swing with the temperature, so only a clear rise is a new battery.
constexpr int kFreshBatteryPercent = 40;

Finding DescribeBattery(const SensorState& sensor) {
  const bool is_pressing = sensor.battery_percent <= kFlatBatteryPercent || IsAlarm(*sensor.device);
  Finding finding = SensorFinding(
      sensor,
      fmt::format("The battery of the sensor {} is at {}%. Replace it {}.",
                  SaySensor(*sensor.device), sensor.battery_percent,
                  is_pressing ? "now" : "at the next visit"),
      {.measure = "Battery", .unit = "percent", .value = 1.0 * sensor.battery_percent, .limit = 1});
  finding.evidence[0].set_usual(100);
  finding.evidence[0].set_strength(sensor.battery_percent <= kFlatBatteryPercent ? 2 : 1);
  return finding;
}

void FindBatteryLow(const Situation& situation, std::vector<Finding>& findings) {
  for (size_t i = 0; i < situation.known.sensors.size(); ++i) {
    const SensorState& sensor = situation.known.sensors[i];
    if (sensor.battery_percent == Event::kNoBattery ||
        sensor.battery_percent > kLowBatteryPercent || sensor.device->retired() ||
        situation.IsOngoing(kBatteryLow.kind, sensor.device->name())) {
      continue;
    }
    findings.push_back(DescribeBattery(sensor));
  }
}

const char* WhyLowBatteryIsOver(const Situation& situation, const v1::Alert& alert) {
  return situation.FindSensor(alert.subject())->battery_percent >= kFreshBatteryPercent
             ? "The battery has been replaced."
             : nullptr;
}

std::optional<Finding> BatteryNearlyFlat(const Situation& situation, const v1::Alert& alert) {
  const SensorState& sensor = *situation.FindSensor(alert.subject());
  if (alert.strength() > 1 || sensor.battery_percent == Event::kNoBattery ||
      sensor.battery_percent > kFlatBatteryPercent) {
    return std::nullopt;
  }
  return DescribeBattery(sensor);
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
