// What the care team has said is going on at a given time.
#pragma once

#include <string>

#include "absl/time/time.h"
#include "hearth/v1/resident.pb.h"

namespace hearth {

// The stay away or in hospital that covers `time`, or null.
const v1::LifeEvent* AbsenceAt(const v1::Resident& resident, absl::Time time);

// Why movement may not be the resident's, as a sentence. Empty if they are alone.
std::string CaveatAt(const v1::Resident& resident, absl::Time time);

}  // namespace hearth
