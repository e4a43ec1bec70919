// Time-based codes (RFC 6238) as every authenticator app makes them: six digits, every 30 seconds.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "hearth/v1/access.pb.h"

namespace hearth::server {

v1::StoredSecondFactor NewSecondFactor();
std::string SecretInBase32(const v1::StoredSecondFactor& factor);

// Store `factor` whatever the answer: it remembers the codes that were used, and the wrong ones.
// PERMISSION_DENIED for either, and RESOURCE_EXHAUSTED during the wait that many wrong ones bring.
absl::Status TakeCode(v1::StoredSecondFactor& factor, std::string code, absl::Time now);

}  // namespace hearth::server
