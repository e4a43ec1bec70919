// The --home file: whose home it is, its zone, and each sensor's room and kind.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "clients/import/text.h"
#include "hearth/v1/resident.pb.h"

namespace hearth::clients {

// Sets only what the file does: any of the id, the zone and the sensors.
absl::StatusOr<v1::Resident> ReadHomeFile(Input input);

std::string FormatHomeFile(const v1::Resident& resident);

}  // namespace hearth::clients
