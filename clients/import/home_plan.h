// The care calls and expectations of a --home file.
#pragma once

#include <string>

#include "clients/cli/client.h"
#include "hearth/v1/resident.pb.h"

namespace hearth::clients {

// Gives the stored resident the life events and expectations of `file`, as ReadHomeFile read them.
// One that they have already is brought up to date, so a file can be imported again. A new one
// without a date holds from `from`.
absl::Status ApplyHomePlan(const Client& client, const std::string& resident,
                           const v1::Resident& file, absl::Time from);

}  // namespace hearth::clients
