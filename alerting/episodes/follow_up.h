// What follows once someone has taken an alert: their attempts to reach the resident, and the
// alert's return if they leave it.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "hearth/v1/follow_up.pb.h"

namespace hearth::alerting {

// Whoever makes an attempt has taken the alert, so this acknowledges an open one.
absl::Status LogAttempt(const v1::LogAttemptRequest& request, const std::string& author,
                        absl::Time now, v1::Alert& alert);

// Opens an urgent alert again if it is acknowledged, or taken for some teams, and nobody has done
// anything about it for long.
void ReturnIfLeft(absl::Time now, v1::Alert& alert);

}  // namespace hearth::alerting
