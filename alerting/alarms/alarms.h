// What a call button or a hazard alarm does to a resident's alerts. Nothing is learned or waited
// for, so alarms go from ingest to the alerts without passing through a watch.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "alerting/episodes/finding.h"
#include "home/devices/home.h"

namespace hearth::alerting {

// Alert.caveat of every alarm.
inline constexpr std::string_view kAlarmCaveat =
    "Hearth is not a certified alarm, and has not called the emergency services.";

// Whether the event is an alarm going off, outside a test.
bool IsSounding(const Home& home, const Event& event);

// A live hub's alarms from this time on are told. Earlier ones are history, if its clock is right.
absl::Time AlarmsToldFrom(const v1::Resident& resident, absl::Time now);

// At most one step for each device. `soundings` are new and in order, and `open` are the resident's
// alerts that a sounding may be added to.
std::vector<EpisodeStep> AlarmSteps(const Home& home, std::span<const Event> soundings,
                                    std::span<const v1::Alert> open, absl::Time now);

}  // namespace hearth::alerting
