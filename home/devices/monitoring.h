// When a resident is, and was, monitored.
#pragma once

#include "absl/time/time.h"
#include "hearth/v1/resident.pb.h"

namespace hearth {

// Also records when monitoring starts or ends.
void SetMonitoring(v1::Monitoring monitoring, absl::Time now, v1::Resident& resident);

// Whether they were at any time from `start` up to `end`.
bool WasMonitored(const v1::Resident& resident, absl::Time start, absl::Time end);

}  // namespace hearth
