#pragma once

#include "server/api/calls/api.h"
#include "server/engine/delivery/outbox.h"
#include "server/engine/family/family_views.h"
#include "server/engine/family/plans.h"

namespace hearth::server {

void AddRelativeService(Api& api, const Residents& residents, FamilyBook& families,
                        const FamilyViews& views, Plans& plans, const Outbox& outbox);

}  // namespace hearth::server
