// Every resident, held in memory and written through to the store. Thread-safe.
#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <shared_mutex>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/synchronization/mutex.h"
#include "home/devices/home.h"
#include "server/storage/store.h"

namespace hearth::v1 {
class Token;
}

namespace hearth::server {

struct IndexedHome : Home {
  // By name, each sensor's place in the resident's list, which it keeps for good.
  absl::flat_hash_map<std::string, uint32_t> sensor_places;
  // The record cannot be read, and the roster stands in for it. Such a home is listed, but to find
  // it fails with DATA_LOSS.
  bool is_damaged = false;
};

// A snapshot: an update makes a new one.
using HomePtr = std::shared_ptr<const IndexedHome>;

using ResidentEdit = std::function<absl::Status(v1::Resident&)>;

// The home as `edit` leaves it, if that is valid, with a new etag. Nothing is stored.
absl::StatusOr<HomePtr> Edited(const Home& home, const ResidentEdit& edit);

class Residents {
 public:
  explicit Residents(Store& store) : store_(store) {}
  absl::Status Load();
  // In its place, to work on one resident alone.
  absl::StatusOr<HomePtr> LoadOne(const std::string& id);

  absl::StatusOr<HomePtr> Find(std::string_view id) const;
  // To a caller who may not see them, a resident is as unknown as one who does not exist.
  absl::StatusOr<HomePtr> FindFor(const v1::Token& caller, std::string_view id) const;
  // Also a damaged home, and null for an unknown one.
  HomePtr FindListed(std::string_view id) const;
  // In the order of their ids.
  std::vector<HomePtr> List() const;
  // Up to `limit` that the caller may see, and whose ids come after `after`.
  std::vector<HomePtr> ListFor(const v1::Token& caller, std::string_view after = {},
                               size_t limit = SIZE_MAX) const;

  // Those in no team are under "".
  std::map<std::string, int> CountByTeam() const;
  // Of each team, the zone that most of its residents are in.
  std::map<std::string, std::string> CommonestZones() const;

  // Rises with every change to any resident.
  uint64_t version() const { return version_; }
  struct Changes {
    uint64_t version;
    // If so, `homes` are all that there are. Otherwise a null one was erased.
    bool is_everyone;
    std::map<std::string, HomePtr, std::less<>> homes;
  };
  // Gives everyone for zero, or for a version that is too old to tell.
  Changes ChangesSince(uint64_t version) const;

  absl::StatusOr<HomePtr> Create(v1::Resident resident);
  // Held from reading a resident until an edit of them is saved. HomeWriter::Edit does this.
  absl::Mutex& edit_mutex() ABSL_LOCK_RETURNED(edit_mutex_) { return edit_mutex_; }
  // Writes the resident together with `batch`.
  absl::Status Save(const HomePtr& home, Batch& batch) ABSL_EXCLUSIVE_LOCKS_REQUIRED(edit_mutex_);

  // Makes the resident unknown, waits for every Hold that began before, and then has `commit` add
  // to the deletion of their record and write it. If that fails they are known again.
  absl::Status Erase(const std::string& id, const std::function<absl::Status(Batch&)>& commit);
  // Keep this from finding a resident until what follows from that is written.
  std::shared_lock<std::shared_mutex> Hold() const { return std::shared_lock(erasure_mutex_); }

 private:
  absl::Status LoadByRoster();
  // A null home removes the resident.
  void Publish(const std::string& id, const HomePtr& home);

  Store& store_;
  std::atomic<uint64_t> version_ = 1;
  absl::Mutex edit_mutex_;
  // It guards no data. Unlike absl::Mutex, it admits new holds while an erasure waits for a long
  // one.
  mutable std::shared_mutex erasure_mutex_;
  mutable absl::Mutex homes_mutex_;
  std::map<std::string, HomePtr, std::less<>> homes_ ABSL_GUARDED_BY(homes_mutex_);
  absl::flat_hash_map<std::string, HomePtr> hashed_homes_
      ABSL_GUARDED_BY(homes_mutex_);  // The same, for Find.
  // The ids of the latest changes, one for each version.
  std::deque<std::string> changed_ ABSL_GUARDED_BY(homes_mutex_);
  // Residents by team, and then by zone. No count is zero.
  std::map<std::string, std::map<std::string, int>> counts_ ABSL_GUARDED_BY(homes_mutex_);
};

}  // namespace hearth::server
