#pragma once

#include "server/api/calls/api.h"
#include "server/engine/asking/questioner.h"

namespace hearth::server {

void AddAskingService(Api& api, const Residents& residents, Questioner& questioner);

}  // namespace hearth::server
