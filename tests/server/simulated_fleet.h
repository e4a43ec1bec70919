// Simulated residents on a TestServer.
#pragma once

#include <span>
#include <vector>

#include "clients/simulator/feed.h"
#include "server/engine/alerts/alert_desk.h"
#include "tests/server/test_server.h"

namespace hearth::testing {

inline std::vector<clients::SimulatedResident> SimulatedFleet(int size, uint64_t seed = 1) {
  std::vector<clients::SimulatedResident> fleet(size);
  for (int i = 0; i < size; ++i) {
    fleet[i] = {.seed = seed, .number = i + 1, .zone = Must(LoadZone("Europe/London"))};
  }
  return fleet;
}

inline void AddFleet(const TestServer& server, std::span<const clients::SimulatedResident> fleet) {
  for (const auto& resident : fleet) Must(CreateResident(server.client(), resident.ToResident()));
}

inline void SendLive(const TestServer& server, std::span<const clients::SimulatedResident> fleet,
                     absl::Time from, absl::Time to) {
  Must(clients::SendFeed({fleet, {from, to}}, server.client(), /*history=*/false));
}

// Raises an alert as a detector would, and returns its id. Without a resident it is the fleet's.
inline std::string RaiseFor(TestServer& server, const std::string& resident,
                            const std::vector<std::string>& homes = {}) {
  const server::HomePtr home =
      resident.empty() ? nullptr : Must(server.server().residents().Find(resident));
  const alerting::EpisodeStep step = {
      .finding = {.kind = "TEST", .summary = "Seen.", .homes = homes}};
  Must(server.server().desk().Report(home ? &home->resident : nullptr, {&step, 1}));
  return server.Alerts().back().id();
}

}  // namespace hearth::testing
