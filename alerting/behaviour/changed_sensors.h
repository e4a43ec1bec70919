// A sensor that was swapped, was moved or has grown less sensitive changes a room's figures as a
// resident would. It also changes things that no resident does.
#pragma once

#include <optional>
#include <string_view>

#include "alerting/behaviour/episode.h"
#include "alerting/behaviour/scan.h"

namespace hearth::alerting {

inline constexpr std::string_view kChangedSensorKind = "SENSOR_CHANGED";

// The equipment finding that explains a shift, if there is one.
std::optional<Finding> BlameSensors(const History& history, const Shift& shift);

// Whether a new shift should wait some days, since the room's sensor may be dull, swapped or firing
// by itself.
bool MayBeTheSensor(const History& history, const Shift& shift, const std::string& room);

// Ends such an episode when the sensor is as it was, or has stayed as it is for two weeks.
std::optional<EpisodeStep> FollowSensors(const History& history, const Episode& episode);

// Masks the episode's rooms while it lasted or, once it is accepted, before it began.
void MaskChangedSensors(const Episode& episode, History& history);

}  // namespace hearth::alerting
