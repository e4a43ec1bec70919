// `hearth simulate`.
#pragma once

#include <vector>

#include "clients/cli/command.h"

namespace hearth::clients {

std::vector<Command> SimulatorCommands();

}  // namespace hearth::clients
