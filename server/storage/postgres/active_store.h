// The engine of a shared store, for the node that holds the lease: the record in PostgreSQL, and
// the tables that are recomputed in the node's own RocksDB.
//
// Writes gather while a commit is under way, and go together in the next. Every commit checks the
// lease's epoch and renews the lease, so an empty one is sent when there is nothing to write. While
// the primary changes, calls wait. If that takes too long, or the term is over, `health` fails.
#pragma once

#include <memory>
#include <vector>

#include "base/clock.h"
#include "server/storage/postgres/database.h"
#include "server/storage/postgres/own_tables.h"

namespace hearth::server {

// A node's time as the holder of the lease.
struct Term {
  // The others wait this long after its last commit. It stops sending and answering a second
  // sooner, counted from before that commit left.
  static constexpr absl::Duration kPassesAfter = absl::Seconds(5);
  static constexpr absl::Duration kLapsesAfter = absl::Seconds(4);

  int64_t epoch = 0;
  OwnTables::Position first_commit;
  absl::Time horizon;
  absl::Duration start;  // An Uptime.
};

// Its end gives the lease up. ScanAll visits the record alone, and SizeOnDisk counts the rest.
class ActiveStore : public Store {
 public:
  // Renews the lease from now on. The arguments outlive the store.
  static std::unique_ptr<ActiveStore> Start(const Clock& clock, Database& database, OwnTables& own,
                                            const Term& term);
  // Call it once, before any read or write. `own` must have followed the record up to the term.
  virtual absl::Status Load() = 0;
  // Also holds the records with these prefixes in memory, which saves a round trip for each. Call
  // it while nothing else is written.
  virtual absl::Status Hold(const std::vector<Key>& prefixes) = 0;
  // From now on it fails as soon as the lease lapses, so that nothing holds a stop up.
  virtual void Hurry() = 0;
};

}  // namespace hearth::server
