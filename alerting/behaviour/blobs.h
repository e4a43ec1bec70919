// Blob analysis of a change of form: visits that are shorter or longer, or use other sensors.
#pragma once

#include <optional>
#include <string>

#include "alerting/behaviour/scan.h"

namespace hearth::alerting {

// Fits one routine map to the room's clusters before and after the shift, at its hours. If blobs
// have shrunk or grown as the shift would have them, says which kind of visit has gone or come.
std::optional<std::string> ChangeInBlobs(const History& history, const Shift& shift);

}  // namespace hearth::alerting
