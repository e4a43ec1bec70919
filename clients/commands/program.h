// Parses a command line, and runs the command that it names.
#pragma once

#include <span>
#include <string>

#include "clients/cli/command.h"

namespace hearth::clients {

struct Program {
  std::string version;
  std::span<const Command> commands;
  StartLocalService start_local_service;
};

// Returns the exit status: 0, 1 if the command failed, or 2 if the command line is wrong.
int RunProgram(const Program& program, int argc, const char* const* argv);

// The command's own options, and those that its Needs add.
std::vector<Option> AllOptions(const Command& command);

}  // namespace hearth::clients
