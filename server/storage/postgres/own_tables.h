// What a node keeps in its own RocksDB beside a shared record: the tables that it computes, and how
// far they have followed the record. Any of it may be thrown away. Thread-safe.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "server/storage/rocks_store.h"

namespace hearth::server {

inline bool IsOwnKey(std::string_view key) { return IsRecomputed(Table{key.front()}); }

class OwnTables {
 public:
  // Nothing is kept that this commit, or one before it, has outdated.
  struct Position {
    std::string term;  // Its token. Empty if there is no position.
    int64_t commit = 0;
  };

  // Starts afresh if the folder is damaged, or was filled by another `derived_version` or format.
  static absl::StatusOr<std::unique_ptr<OwnTables>> Open(const std::filesystem::path& directory,
                                                         int derived_version);

  Store& store() { return *store_; }
  // If not OK, open them again.
  absl::Status health() const;

  // What this node holds the lease by, and what it did before it was last opened. A copy of the
  // folder gets another.
  const std::string& id() const { return id_; }
  const std::string& earlier_id() const { return earlier_id_; }

  absl::StatusOr<Position> position() const;
  absl::Status Advance(const Position& position);

  // For the active node, which computes from writes that may yet be lost. Writes the batch's
  // share of these tables. What it puts is unsure until the position has reached `commit`.
  absl::Status WriteBefore(int64_t commit, const Batch& batch);
  // Call it when a term has ended.
  absl::Status DropUnsure();

  // Adds to `batch` the promise of a Purge, which is kept after a crash too.
  static void OwePurge(Batch& batch);
  absl::Status Purge(std::vector<Key> prefixes);
  // Removes the position and all that is derived, from the files too.
  absl::Status Clear();

  // Copies a table of the record, for when that cannot be reached.
  absl::Status Remember(const Store& record, Table table);

 private:
  explicit OwnTables(std::unique_ptr<EmbeddedStore> store) : store_(std::move(store)) {}
  absl::Status Start(int derived_version);

  const std::unique_ptr<EmbeddedStore> store_;
  std::string id_;
  std::string earlier_id_;
  absl::Mutex mutex_;
  std::map<std::string, int64_t> unsure_ ABSL_GUARDED_BY(mutex_);  // Marks, with their commits.
};

}  // namespace hearth::server
