// The --home file: whose home it is, its zone, each sensor's room and kind, and its care plan.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "clients/import/text.h"
#include "hearth/v1/resident.pb.h"

namespace hearth::clients {

// Sets only what the file does: any of the id, the zone, the sensors, care calls and expectations.
absl::StatusOr<v1::Resident> ReadHomeFile(Input input);

// A call starts and ends at the midnights of its dates in this zone: the file's own, or else UTC.
absl::TimeZone ZoneOfDates(const v1::Resident& file);

std::string FormatHomeFile(const v1::Resident& resident);

}  // namespace hearth::clients
