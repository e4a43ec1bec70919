#pragma once

#include "server/api/calls/api.h"
#include "server/derived/status_board.h"
#include "server/records/alert_book.h"
#include "server/records/people/directory.h"

namespace hearth::server {

void AddCaseloadService(Api& api, const Clock& clock, const Residents& residents,
                        const AlertBook& alerts, StatusBoard& board, const Directory& directory);

}  // namespace hearth::server
