// The experiment of Gupta et al., section 5.1: temporal clusters against the labelled kitchen
// activities of the CASAS Aruba log.
#pragma once

#include "clients/cli/command.h"

namespace hearth::clients {

Command ArubaExperimentCommand();

}  // namespace hearth::clients
