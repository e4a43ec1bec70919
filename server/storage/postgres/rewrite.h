// Takes what has been deleted out of the files of the database's tables.
#pragma once

#include "server/storage/postgres/connection.h"

namespace hearth::server {

inline constexpr char kRewriteTables[] = "VACUUM FULL hearth.records, hearth.outdatings";

// Nothing is committed meanwhile, so it fails for tables that would take more than a moment. It
// also fails if a long transaction would make the server keep what is deleted.
absl::Status RewriteTables(Connection& connection);

}  // namespace hearth::server
