#pragma once

#include "server/api/calls/api.h"
#include "server/derived/home_writer.h"
#include "server/engine/alerts/alert_desk.h"
#include "server/records/people/directory.h"

namespace hearth::server {

void AddResidentService(Api& api, const Clock& clock, Residents& residents, HomeWriter& writer,
                        AlertDesk& desk, const Directory& directory);

}  // namespace hearth::server
