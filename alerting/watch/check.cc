#include "alerting/watch/check.h"

#include <algorithm>
#include <utility>

#include "base/times.h"
#include "home/interpreter/life_events.h"

namespace hearth::alerting {

bool Situation::IsOngoing(std::string_view kind, std::string_view subject) const {
  return std::ranges::any_of(ongoing,
                             [&](const v1::Alert& alert) {
                               return alert.kind() == kind && alert.subject() == subject;
                             }) ||
         std::ranges::any_of(found, [&](const Finding& finding) {
           return finding.kind == kind && finding.subject == subject;
         });
}

const SensorState* Situation::FindSensor(std::string_view name) const {
  const auto sensor = std::ranges::find_if(
      known.sensors, [&](const SensorState& each) { return each.device->name() == name; });
  return sensor == known.sensors.end() ? nullptr : &*sensor;
}

bool Situation::HasCompany() const { return !CaveatAt(state.home().resident, now).empty(); }

absl::Time RaisedAt(const v1::Alert& alert) { return FromProto(alert.raised_at()); }

std::optional<v1::Evidence> DoubledEvidence(const v1::Alert& alert, absl::Time now) {
  // A shorter condition would be told again too often.
  constexpr absl::Duration kSoonestWorsening = absl::Hours(1);
  const absl::Duration since_raised = now - RaisedAt(alert);
  if (alert.evidence().empty() || since_raised < kSoonestWorsening) return std::nullopt;
  const v1::Evidence& first = alert.evidence(0);
  const double hours = first.recent() + absl::ToDoubleHours(since_raised);
  const double strength = first.strength() * hours / first.recent();
  if (strength < 2 * alert.strength()) return std::nullopt;
  v1::Evidence doubled = first;
  doubled.set_recent(hours);
  doubled.set_strength(strength);
  return doubled;
}

v1::Evidence EvidenceOf(const Reading& reading) {
  const std::vector<DatedValue> days =
      reading.usual != nullptr ? reading.usual->Days() : std::vector<DatedValue>();
  return MakeEvidence({.measure = std::string(reading.measure),
                       .unit = std::string(reading.unit),
                       .recent = reading.value,
                       .strength = reading.value / reading.limit,
                       .baseline = days,
                       .usual_is_median = true,
                       .settled_days = reading.usual != nullptr ? size_t{kProvisionalDays} : 0});
}

Finding ResidentFinding(const SensorState* last, std::string summary, const Reading& reading) {
  Finding finding{.summary = std::move(summary), .evidence = {EvidenceOf(reading)}};
  if (last != nullptr && !last->device->room().empty()) finding.rooms = {last->device->room()};
  return finding;
}

Finding SensorFinding(const SensorState& sensor, std::string summary, const Reading& reading) {
  Finding finding = ResidentFinding(&sensor, std::move(summary), reading);
  finding.subject = sensor.device->name();
  return finding;
}

}  // namespace hearth::alerting
