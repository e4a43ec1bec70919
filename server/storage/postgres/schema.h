// What Hearth makes in a database. docs/store-format.md describes the tables.
//
// Its functions raise HE001, which Connection gives as ABORTED, for a node whose term is over, and
// HE002, as UNAVAILABLE, on a server that lacks a commit which the node knows of.
#pragma once

#include "server/storage/postgres/connection.h"

namespace hearth::server {

absl::StatusOr<bool> HasSchema(Connection& connection);
// Makes the schema unless it is there, and returns whether it did. Call it in a transaction.
absl::StatusOr<bool> MakeSchema(Connection& connection);

// FAILED_PRECONDITION if a Hearth that writes `format` is newer than this one.
absl::Status RefuseNewerDatabase(int64_t format);

}  // namespace hearth::server
