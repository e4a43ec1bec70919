#pragma once

#include "base/clock.h"
#include "server/api/calls/api.h"
#include "server/derived/home_sight.h"
#include "server/records/alert_book.h"
#include "server/records/people/directory.h"

namespace hearth::server {

// `keep_days` is zero if nothing is ever deleted.
void AddFiguresService(Api& api, const Clock& clock, const Residents& residents,
                       const Directory& directory, const AlertBook& alerts, HomeSight& sight,
                       int keep_days);

}  // namespace hearth::server
