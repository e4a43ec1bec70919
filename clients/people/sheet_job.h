// Sets up the residents of a spreadsheet, in two steps. `timezone` is for new ones without one.
#pragma once

#include <string>

#include "clients/cli/client.h"
#include "clients/people/sheet.h"

namespace hearth::clients {

// Has the server check every resident, and stores nothing.
v1::SheetReport PreviewSheet(const Client& client, const ResidentSheet& sheet,
                             const std::string& timezone);

// Call it after a preview without faults. If it fails on the way, the report has that fault, and
// the secrets of the tokens that were made until then.
v1::SheetReport StoreSheet(const Client& client, const ResidentSheet& sheet,
                           const std::string& timezone);

}  // namespace hearth::clients
