// The sensors of store format 1, which knew three kinds and did not record who had chosen them.
#pragma once

#include "hearth/v1/resident.pb.h"

namespace hearth {

// A kind that differs from what that format inferred was a person's, and stays. The others are
// decided anew, so a pendant or a heater is no longer motion; but one that had a kind keeps it
// unless the new one is sure.
void UpgradeSensors(v1::Resident& resident);

}  // namespace hearth
