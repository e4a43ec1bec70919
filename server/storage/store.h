// An ordered map from keys to bytes or messages, on disk.
//
//   Batch batch;
//   batch.Put(Key(Table::kResident).Add(id), resident);
//   RETURN_IF_ERROR(store.Write(batch));
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "google/protobuf/message_lite.h"
#include "server/storage/batch.h"
#include "server/storage/key.h"

namespace hearth::server {

enum class Durability {
  kSynced,    // On disk when Write returns.
  kUnsynced,  // Read back at once, but sure to outlast a crash only after a later sync.
};

// The keys that start with `prefix`.
struct Range {
  Key prefix;
  // Start here, or at the next key in the direction of travel.
  std::optional<Key> from;
  bool backwards = false;
};

// An engine implements the virtual calls, and passes tests/server/storage/store_test.cc.
// Thread-safe. One process at a time may open a store.
class Store {
 public:
  static constexpr int kFormatVersion = 2;

  struct Options {
    // For a store that is thrown away afterwards: nothing is synced or logged.
    bool temporary = false;
  };

  // Creates the store if there is none, and migrates an older one. One that is newer, or that has
  // lost what was synced, is refused and left untouched.
  static absl::StatusOr<std::unique_ptr<Store>> Open(const std::filesystem::path& directory,
                                                     Options options);
  virtual ~Store() = default;

  absl::Status Write(const Batch& batch, Durability durability = Durability::kSynced) {
    return batch.empty() ? absl::OkStatus() : Apply(batch, durability);
  }
  // Returns once all earlier writes are on disk. Callers at the same time share one sync.
  virtual absl::Status Sync() = 0;

  // A read that meets damage fails with DATA_LOSS. Damaged derived data reads as missing.
  virtual absl::StatusOr<std::optional<std::string>> Get(const Key& key) const = 0;
  // Returns whether the key exists.
  absl::StatusOr<bool> Get(const Key& key, google::protobuf::MessageLite& message) const;

  // Visits a consistent view of the range in order, while the visitor returns true. Only within one
  // resident's events may the days that are visited later show writes that were made meanwhile.
  using Visitor = std::function<absl::StatusOr<bool>(std::string_view key, std::string_view value)>;
  virtual absl::Status Scan(const Range& range, const Visitor& visit) const = 0;

  // The same for every key.
  virtual absl::Status ScanAll(const Visitor& visit) const = 0;

  // Adds to `batch` the deletion of a forward range, up to but not including `past`, and returns
  // the number of keys.
  absl::StatusOr<int> StageDeletion(const Range& range, const std::optional<Key>& past,
                                    Batch& batch) const;
  // Rewrites the files that hold keys with these prefixes (all files, for none), so that nothing is
  // left in them of what was deleted or overwritten.
  virtual absl::Status Purge(const std::vector<Key>& prefixes) = 0;

  // The first failure to write, after which all writes are refused. A failed write may yet
  // be on disk, so whatever was loaded from the store is in doubt too: open everything again.
  virtual absl::Status health() const = 0;
  // Whether the disk now takes as much as opening the store again would write.
  virtual bool DiskWorks() const = 0;

  // OK while it is certain that no other node has taken the record over. Otherwise nothing may be
  // sent or answered. It may come right again, unless `health` has failed too.
  virtual absl::Status lease() const { return absl::OkStatus(); }

  // The first damage that was met. Keys that it does not touch can still be read and written.
  virtual absl::Status damage() const = 0;
  // Looks for damage in all that is stored, slowly enough to run beside other work.
  virtual absl::Status Check(const std::stop_token& stop) = 0;

  virtual uint64_t SizeOnDisk() const = 0;

 private:
  virtual absl::Status Apply(const Batch& batch, Durability durability) = 0;
};

// Parses a value that Scan gave. DATA_LOSS if it is damaged.
absl::Status ParseStored(std::string_view value, google::protobuf::MessageLite& message);

}  // namespace hearth::server
