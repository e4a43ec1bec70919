// The `hearth` program. This folder alone joins the server to the clients.

#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include "absl/synchronization/mutex.h"
#include "clients/commands/commands.h"
#include "clients/commands/program.h"
#include "main/backup.h"
#include "main/config.h"
#include "main/demo.h"
#include "main/local_server.h"
#include "main/serve.h"
#include "main/store.h"

int main(int argc, char** argv) {
  // Debian's Abseil looks for deadlocks on every lock that gRPC takes, which doubles a call's cost.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  // The log goes to standard error.
  spdlog::default_logger()->sinks() = {std::make_shared<spdlog::sinks::stderr_color_sink_mt>()};
  std::vector<hearth::clients::Command> commands = {hearth::DemoCommand(), hearth::ServeCommand(),
                                                    hearth::ConfigCheckCommand()};
  for (const auto& more :
       {hearth::clients::AllCommands(), hearth::BackupCommands(), hearth::StoreCommands()}) {
    commands.insert(commands.end(), more.begin(), more.end());
  }
  return hearth::clients::RunProgram({HEARTH_VERSION, commands, hearth::StartLocalServer}, argc,
                                     argv);
}
