#pragma once

#include <vector>

#include "clients/cli/command.h"

namespace hearth {

// `hearth store verify` and `hearth store salvage`.
std::vector<clients::Command> StoreCommands();

}  // namespace hearth
