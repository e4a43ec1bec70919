#pragma once

#include <vector>

#include "clients/cli/command.h"

namespace hearth::clients {

// `hearth completion SHELL`. It reads `commands` when it runs.
Command CompletionCommand(const std::vector<Command>& commands);

}  // namespace hearth::clients
