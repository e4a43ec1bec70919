// `hearth import`, `hearth export` and `hearth home`.
#pragma once

#include <vector>

#include "clients/cli/command.h"

namespace hearth::clients {

std::vector<Command> FileCommands();

}  // namespace hearth::clients
