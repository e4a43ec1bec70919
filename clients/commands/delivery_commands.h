// `hearth routes list` and `hearth routes test`.
#pragma once

#include <vector>

#include "clients/cli/command.h"

namespace hearth::clients {

std::vector<Command> DeliveryCommands();

}  // namespace hearth::clients
