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

bool Situation::IsOngoingFrom(std::string_view kind, absl::Time time) const {
  return std::ranges::any_of(ongoing, [&](const v1::Alert& alert) {
    return alert.kind() == kind && RaisedAt(alert) > time;
  });
}

const SensorTrack* Situation::FindSensor(std::string_view name) const {
  const auto track = std::ranges::find_if(
      seen.sensors, [&](const SensorTrack& track) { return track.sensor->name() == name; });
  return track == seen.sensors.end() ? nullptr : &*track;
}

bool Situation::HasCompany() const { return !CaveatAt(state.home->resident, now).empty(); }

absl::Time RaisedAt(const v1::Alert& alert) { return FromProto(alert.raised_at()); }

v1::Evidence MakeEvidence(const Reading& reading) {
  v1::Evidence evidence;
  evidence.set_measure(std::string(reading.measure));
  evidence.set_unit(std::string(reading.unit));
  evidence.set_recent(reading.value);
  evidence.set_strength(reading.value / reading.limit);
  if (reading.usual != nullptr) reading.usual->Describe(evidence);
  return evidence;
}

Finding ResidentFinding(const SensorTrack* last, std::string summary, const Reading& reading) {
  Finding finding{.summary = std::move(summary), .evidence = {MakeEvidence(reading)}};
  if (last != nullptr && !last->sensor->room().empty()) finding.rooms = {last->sensor->room()};
  return finding;
}

Finding SensorFinding(const SensorTrack& track, std::string summary, const Reading& reading) {
  Finding finding = ResidentFinding(&track, std::move(summary), reading);
  finding.subject = track.sensor->name();
  return finding;
}

}  // namespace hearth::alerting
