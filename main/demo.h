#pragma once

#include "clients/cli/command.h"

namespace hearth {

clients::Command DemoCommand();

}  // namespace hearth
