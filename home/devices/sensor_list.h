// The two ways in which a home's list of sensors changes. Stored events name their sensor by its
// place in the list, so sensors are only ever appended.
#pragma once

#include <string_view>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "hearth/v1/resident.pb.h"

namespace hearth {

// Applies what a person, or a program acting for one, has given for some sensors. What is left out
// stays as it is, and so does a room or a role that was only read and sent back.
absl::Status EditSensors(const v1::Resident& given, absl::Time now, v1::Resident& resident);

// Applies what a hub says of a sensor, which is added if it is new, and returns its place. One that
// has another's hardware id succeeds that one.
int RegisterSensor(std::string_view name, const v1::DeviceDescription& device,
                   v1::Resident& resident);

}  // namespace hearth
