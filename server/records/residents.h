// Every resident, held in memory and written through to the store. Thread-safe.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "home/devices/home.h"
#include "server/storage/store.h"

namespace hearth::v1 {
class Token;
}

namespace hearth::server {

struct IndexedHome : Home {
  // By name, each sensor's place in the resident's list, which it keeps for good.
  absl::flat_hash_map<std::string, uint32_t> sensor_places;
};

// A snapshot: an update makes a new one.
using HomePtr = std::shared_ptr<const IndexedHome>;

class Residents {
 public:
  // Told of an update by writing it: adds to `batch`, and calls `commit` once.
  using Commit = std::function<absl::Status(Batch& batch)>;
  using Writer =
      std::function<absl::Status(const Home& before, const Home& after, const Commit& commit)>;

  explicit Residents(Store& store) : store_(store) {}
  absl::Status Load();
  void SetWriter(Writer writer) { writer_ = std::move(writer); }

  absl::StatusOr<HomePtr> Find(std::string_view id) const;
  // To a caller who may not see them, a resident is as unknown as one who does not exist.
  absl::StatusOr<HomePtr> FindFor(const v1::Token& caller, std::string_view id) const;
  // In the order of their ids.
  std::vector<HomePtr> List() const;
  // Up to `limit` that the caller may see, and whose ids come after `after`.
  std::vector<HomePtr> ListFor(const v1::Token& caller, std::string_view after = {},
                               size_t limit = SIZE_MAX) const;

  // Rises with every change to any resident.
  uint64_t version() const { return version_; }

  absl::StatusOr<HomePtr> Create(v1::Resident resident);
  // Runs `edit` on a copy, then validates and stores it. Edits run one at a time.
  absl::StatusOr<HomePtr> Update(std::string_view id,
                                 const std::function<absl::Status(v1::Resident&)>& edit);

  // Makes the resident unknown, waits for every Hold that began before, and then has `commit` add
  // to the deletion of their record and write it. If that fails they are known again.
  absl::Status Erase(const std::string& id, const Commit& commit);
  // Keep this from finding a resident until what follows from that is written.
  std::shared_lock<std::shared_mutex> Hold() const { return std::shared_lock(erasure_mutex_); }

 private:
  absl::Status Save(const HomePtr& home, Batch& batch);
  // A null home removes the resident.
  void Publish(const std::string& id, const HomePtr& home);

  Store& store_;
  Writer writer_;
  std::atomic<uint64_t> version_ = 1;
  std::mutex edit_mutex_;
  mutable std::shared_mutex erasure_mutex_;
  mutable std::shared_mutex homes_mutex_;
  std::map<std::string, HomePtr, std::less<>> homes_;
  absl::flat_hash_map<std::string, HomePtr> hashed_homes_;  // The same, for Find.
};

}  // namespace hearth::server
