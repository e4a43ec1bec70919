// Reads records from the database. `known` is a commit that the server must have, or it is not the
// primary that it takes itself for.
#pragma once

#include "server/storage/postgres/connection.h"
#include "server/storage/postgres/span.h"

namespace hearth::server {

// For a page of large records on a busy server.
inline constexpr absl::Duration kWaitToRead = absl::Seconds(15);

// Many scans stop at their first record, so the first page is short.
inline constexpr int kFirstPage = 8;

// Up to `most` records from the span's start, each as its key and its value.
absl::StatusOr<Rows> ReadPage(Connection& connection, int64_t known, const KeySpan& span, int most);
// Returns whether `visit` wants more.
absl::StatusOr<bool> VisitPage(const Rows& page, const Store::Visitor& visit);

// Page by page, so for a consistent view it must run in a snapshot.
absl::Status ReadSpan(Connection& connection, int64_t known, KeySpan span,
                      const Store::Visitor& visit);

// Runs `read` in a transaction that sees the database as it is at one moment.
absl::Status InSnapshot(Connection& connection, const std::function<absl::Status()>& read);

}  // namespace hearth::server
