#include "main/demo.h"

#include <fmt/core.h>

#include "absl/synchronization/notification.h"
#include "clients/cli/output.h"
#include "clients/commands/commands.h"
#include "clients/simulator/demo_family.h"
#include "clients/simulator/demo_fleet.h"
#include "main/local_server.h"
#include "main/serve.h"

namespace hearth {
namespace {

// Leaves the store as it would be had Hearth been watching the simulated residents all along.
absl::Status LiveThePast(const std::filesystem::path& data_dir, absl::Time now) {
  SimulatedClock clock(now);
  ASSIGN_OR_RETURN(const auto server, server::Server::Open({.data_dir = data_dir}, clock));
  RETURN_IF_ERROR(clients::SendDemoHistory({server->Channel(), server->admin_token()}, now));
  clients::ProgressBar bar("Watching 18 simulated weeks");
  return server->Run({.until = now,
                      .progress = [&](double done) { bar.Set(done); },
                      .answers = clients::AnswersInDemo},
                     clock);
}

void Welcome(const Service& service, const std::filesystem::path& data_dir) {
  fmt::print("\nThese residents are simulated.\n\n");
  clients::PrintCaseload({service.server.Channel(), service.server.admin_token()}).IgnoreError();
  const absl::StatusOr<std::string> key =
      clients::JoinDemoFamily(service.server.Channel(), service.server.admin_token(), absl::Now());
  fmt::print(
      "\nWhat a relative sees:\n  {}\n",
      key.ok() ? service.dashboard_url + "family.html#key=" + *key : key.status().ToString());
  fmt::print(
      "\nOpen the dashboard:\n  {}#token={}\n\n"
      "Or, in another terminal:\n  export HEARTH_SERVER={} HEARTH_TOKEN_FILE={}\n"
      "  build/hearth alerts list\n\nCtrl-C stops the demo and deletes its data.\n",
      service.dashboard_url, service.server.admin_token(), service.grpc_address,
      (data_dir / "admin.token").string());
}

absl::Status RunDemo(const clients::Invocation& invocation) {
  ASSIGN_OR_RETURN(const TemporaryFolder folder, TemporaryFolder::Make());
  HoldSignals();
  const absl::Time history_end = absl::Now();
  RETURN_IF_ERROR(LiveThePast(folder.path(), history_end));
  absl::Notification welcomed;
  absl::Time sent_until = history_end;
  return Serve(
      invocation.arguments, folder.path(), HangUp::kStops,
      [&](const Service& service) {
        Welcome(service, folder.path());
        welcomed.Notify();
      },
      [&](const clients::Client& client) {
        const absl::Time now = absl::Now();
        if (clients::SendDemoEvents(client, history_end, sent_until, now).ok()) sent_until = now;
      },
      [&](const std::string& message) {
        welcomed.WaitForNotification();
        fmt::print("Not sent, as this is a demo. {}\n", clients::Printable(message));
        std::fflush(stdout);
      });
}

}  // namespace

clients::Command DemoCommand() {
  return {"demo", "Run the service on simulated residents", clients::Needs::kNothing,
          ServeOptions(), RunDemo};
}

}  // namespace hearth
