// `hearth bridge`.
#pragma once

#include <vector>

#include "clients/cli/command.h"

namespace hearth::clients {

std::vector<Command> HubCommands();

}  // namespace hearth::clients
