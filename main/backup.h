#pragma once

#include <vector>

#include "clients/cli/command.h"

namespace hearth {

// `hearth backup make`, `verify` and `restore`.
std::vector<clients::Command> BackupCommands();

}  // namespace hearth
