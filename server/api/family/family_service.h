#pragma once

#include "server/api/calls/api.h"
#include "server/engine/family/morning_messages.h"
#include "server/engine/family/plans.h"

namespace hearth::server {

// FamilyService, which is all that a relative can call.
void AddFamilyService(Api& api, const Residents& residents, FamilyBook& families,
                      const FamilyViews& views, Plans& plans, MorningMessages& mornings);

}  // namespace hearth::server
