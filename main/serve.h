#pragma once

#include <functional>
#include <string>
#include <vector>

#include "clients/cli/command.h"
#include "server/app/server.h"

namespace hearth {

clients::Command ServeCommand();

// The options for listening, and --config.
std::vector<clients::Option> ServeOptions();

// A running service, and where it can be reached.
struct Service {
  const server::Server& server;
  std::string grpc_address;
  std::string dashboard_url;
};

// Holds back SIGINT, SIGTERM and SIGHUP for Serve. Call it before any thread starts.
void HoldSignals();

// What SIGHUP does. A demo must not outlive its terminal.
enum class HangUp { kReloads, kStops };

// Serves until SIGINT or SIGTERM. Calls `on_ready` once, and then `every_second`. For `pretend`,
// see Server::Options.
absl::Status Serve(const clients::Arguments& arguments, const std::filesystem::path& data_dir,
                   HangUp hang_up, const std::function<void(const Service&)>& on_ready,
                   const std::function<void(const clients::Client&)>& every_second,
                   const std::function<void(const std::string&)>& pretend = {});

}  // namespace hearth
