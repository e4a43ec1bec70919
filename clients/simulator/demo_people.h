// The demo's addresses, contacts, staff and rotas. Nobody in them is real: every number is from the
// range that Ofcom keeps for fiction, and every email address from a domain kept for examples.
#pragma once

#include <span>

#include "clients/cli/client.h"
#include "clients/simulator/simulated_resident.h"

namespace hearth::clients {

// The residents exist, in the teams North and South.
absl::Status SetDemoPeople(const Client& client, std::span<const SimulatedResident> fleet,
                           absl::Time now);

}  // namespace hearth::clients
