// One of several Hearths that share a record in PostgreSQL. It stands by until it gets the lease,
// runs a Server for as long as it keeps it, and then stands by again.
#pragma once

#include <atomic>
#include <functional>
#include <stop_token>
#include <string>
#include <vector>

#include "server/app/server.h"

namespace hearth::server {

struct NodeOptions {
  Server::Options server;
  std::string database;  // See ParseDatabaseAddress.
  std::string name;      // For logs and messages.
  Server::Listeners listeners;
  std::function<std::vector<HttpRoute>(const Server&)> routes;
  // Called at each change of role, with the real ports.
  std::function<void(const Server::Listeners&, bool is_active)> announce;
};

// Runs until `stop`, and then gives the lease up. It waits for a database that cannot be reached,
// and fails only where waiting cannot help. Set `owes_reload` to have the config file read again.
absl::Status RunNode(NodeOptions options, const Clock& clock, const std::stop_token& stop,
                     std::atomic<bool>& owes_reload);

}  // namespace hearth::server
