// A simulated relative for `hearth demo`.
#pragma once

#include <memory>
#include <string>

#include "absl/time/time.h"
#include "clients/cli/client.h"

namespace hearth::clients {

// Invites a resident's first contact, who accepts and tells of a visit and a trip. The team
// confirms the visit. Returns the relative's key.
absl::StatusOr<std::string> JoinDemoFamily(const std::shared_ptr<grpc::Channel>& channel,
                                           const std::string& admin_token, absl::Time now);

}  // namespace hearth::clients
