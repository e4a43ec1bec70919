// `hearth cohorts ...`
#pragma once

#include <vector>

#include "clients/cli/command.h"
#include "hearth/v1/cohort.pb.h"

namespace hearth::clients {

std::vector<Command> CohortCommands();

// A line for each model.
void PrintCohortModels(const v1::ListCohortModelsResponse& response);

}  // namespace hearth::clients
