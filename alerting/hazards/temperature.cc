// A home that stays cold or hot. Most of its thermometers must agree, so that an unheated spare
// room, a sunny sill or a radiator's own valve neither raises an alert nor hides one.
#include <fmt/format.h>

#include <algorithm>

#include "alerting/watch/check.h"
#include "alerting/wording/phrases.h"
#include "home/devices/readings.h"

namespace hearth::alerting {
namespace {

// An older reading does not say how the home is now.
constexpr absl::Duration kFreshReading = absl::Hours(6);

struct TemperatureRule {
  struct Stage {
    Extreme extreme;
    double hours;
  };
  // The graver first.
  std::array<Stage, 2> stages;
  // Broken until the home is comfortable again.
  TemperatureBound comfort;
  std::string_view word;
  std::string_view advice;
};

// The milder stages outlast a night with the heating off, and a sunny afternoon.
constexpr TemperatureRule kColdRule{.stages = {{{Extreme::kVeryCold, 3}, {Extreme::kCold, 12}}},
                                    .comfort = {.degrees = 18, .is_floor = true},
                                    .word = "cold",
                                    .advice = "Check today that the heating works and is on."};
constexpr TemperatureRule kHotRule{
    .stages = {{{Extreme::kVeryHot, 3}, {Extreme::kHot, 8}}},
    .comfort = {.degrees = 26, .is_floor = false},
    .word = "hot",
    .advice = "Check today that they have a cool room and enough to drink."};

std::vector<const SensorState*> Thermometers(const Situation& situation) {
  std::vector<const SensorState*> thermometers;
  for (const SensorState& sensor : situation.known.sensors) {
    if (situation.now - sensor.thermometer.last <= kFreshReading && !sensor.device->retired() &&
        IsIndoorTemperature(*sensor.device)) {
      thermometers.push_back(&sensor);
    }
  }
  return thermometers;
}

void FindExtreme(const WatchCheck& check, const TemperatureRule& rule, const Situation& situation,
                 std::vector<Finding>& findings) {
  std::vector<const SensorState*> thermometers = Thermometers(situation);
  if (thermometers.empty() || situation.IsOngoing(check.kind)) return;
  for (const TemperatureRule::Stage& stage : rule.stages) {
    const auto extreme = static_cast<size_t>(stage.extreme);
    // One reading may be a glitch.
    const auto since_of = [&](const SensorState* sensor) {
      const Thermometer& read = sensor->thermometer;
      return read.since[extreme] < read.last ? read.since[extreme] : absl::InfiniteFuture();
    };
    std::ranges::stable_sort(thermometers, {}, since_of);
    const SensorState& deciding = *thermometers[thermometers.size() / 2];
    // A home that was left unheated has time to warm up after a return.
    absl::Time since = std::max(since_of(&deciding), situation.state.ExpectedSince(situation.now));
    if (situation.absence != nullptr) since = std::max(since, situation.seen.returned);
    const double hours = absl::ToDoubleHours(situation.now - since);
    const double limit = situation.LimitOr(stage.hours);
    if (hours < limit) continue;
    const TemperatureBound& bound = kTemperatureBounds[extreme];
    findings.push_back(ResidentFinding(
        &deciding,
        fmt::format("The home has been {} for {}: {} {:g} °C since {}. The thermometer {} reads "
                    "{:.1f} °C. {}",
                    rule.word, SayLength(situation.now - since), bound.is_floor ? "under" : "over",
                    bound.degrees, SayTime(situation.state.home(), since),
                    SaySensor(*deciding.device), deciding.thermometer.degrees, rule.advice),
        {.measure = fmt::format("Time too {}", rule.word), .value = hours, .limit = limit}));
    return;
  }
}

const char* WhyExtremeIsOver(const TemperatureRule& rule, const Situation& situation) {
  if (std::ranges::none_of(situation.known.sensors, [](const SensorState& sensor) {
        return IsIndoorTemperature(*sensor.device) && !sensor.device->retired();
      })) {
    return "The home has no indoor thermometer any more.";
  }
  const std::vector<const SensorState*> thermometers = Thermometers(situation);
  const auto comfortable = std::ranges::count_if(thermometers, [&](const SensorState* sensor) {
    return !rule.comfort.IsBrokenBy(sensor->thermometer.degrees);
  });
  if (comfortable == 0 || 2 * comfortable < std::ssize(thermometers)) return nullptr;
  return rule.comfort.is_floor ? "The home has warmed up." : "The home has cooled down.";
}

}  // namespace

const WatchCheck kHomeCold{
    .kind = "HOME_COLD",
    .category = v1::ALERT_CATEGORY_SAFETY,
    .severity = v1::ALERT_SEVERITY_WARNING,
    .runs = Runs::kWhileHome,
    .find =
        [](const Situation& situation, std::vector<Finding>& findings) {
          FindExtreme(kHomeCold, kColdRule, situation, findings);
        },
    .why_over = [](const Situation& situation,
                   const v1::Alert&) { return WhyExtremeIsOver(kColdRule, situation); },
    .still = "The home has not been seen to warm up for {length}, since {since}."};

const WatchCheck kHomeHot{
    .kind = "HOME_HOT",
    .category = v1::ALERT_CATEGORY_SAFETY,
    .severity = v1::ALERT_SEVERITY_WARNING,
    .runs = Runs::kWhileHome,
    .find =
        [](const Situation& situation, std::vector<Finding>& findings) {
          FindExtreme(kHomeHot, kHotRule, situation, findings);
        },
    .why_over = [](const Situation& situation,
                   const v1::Alert&) { return WhyExtremeIsOver(kHotRule, situation); },
    .still = "The home has not been seen to cool down for {length}, since {since}."};

}  // namespace hearth::alerting
