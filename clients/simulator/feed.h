// Takes simulated residents' events to a server or a file. Memory does not grow with the fleet.
#pragma once

#include <cstdint>
#include <cstdio>
#include <functional>
#include <span>

#include "absl/status/statusor.h"
#include "clients/cli/client.h"
#include "clients/simulator/simulated_events.h"

namespace hearth::clients {

struct Feed {
  std::span<const SimulatedResident> residents;
  SimulatedSpan span;
  std::function<void(double fraction)> progress = [](double) {};
};

absl::Status CreateResident(const Client& client, const v1::Resident& resident);
// Records the resident's care calls, if they have any, as planned since `from`.
absl::Status PlanCalls(const Client& client, const SimulatedResident& resident, absl::Time from);

// Both return the number of events. Only events that are not `history` start monitoring.
absl::StatusOr<int64_t> SendFeed(const Feed& feed, const Client& client, bool history);
absl::StatusOr<int64_t> WriteFeed(const Feed& feed, std::FILE* csv);

}  // namespace hearth::clients
