#pragma once

#include "clients/cli/command.h"

namespace hearth {

clients::Command ConfigCheckCommand();

}  // namespace hearth
