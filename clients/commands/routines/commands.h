// The `hearth routines` commands.
#pragma once

#include <vector>

#include "clients/cli/command.h"

namespace hearth::clients {

std::vector<Command> RoutineCommands();

}  // namespace hearth::clients
