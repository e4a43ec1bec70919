// The `hearth` program. This folder alone joins the server to the clients.

#include "clients/cli/program.h"
#include "clients/commands/commands.h"
#include "main/demo.h"
#include "main/local_server.h"
#include "main/serve.h"

int main(int argc, char** argv) {
  std::vector<hearth::clients::Command> commands = {hearth::DemoCommand(), hearth::ServeCommand()};
  for (hearth::clients::Command& command : hearth::clients::AllCommands()) {
    commands.push_back(std::move(command));
  }
  return hearth::clients::RunProgram({HEARTH_VERSION, commands, hearth::StartLocalServer}, argc,
                                     argv);
}
