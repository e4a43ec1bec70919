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

#include "alerting/history/home.h"
#include "server/store/store.h"

namespace hearth::server {

// A snapshot: an update makes a new one.
using HomePtr = std::shared_ptr<const alerting::Home>;

class Residents {
 public:
  // Told of an update by writing it: adds to `batch`, and calls `commit` once.
  using Commit = std::function<absl::Status(Batch& batch)>;
  using Writer = std::function<absl::Status(const alerting::Home& before,
                                            const alerting::Home& after, const Commit& commit)>;

  explicit Residents(Store& store) : store_(store) {}
  absl::Status Load();
  void SetWriter(Writer writer) { writer_ = std::move(writer); }

  absl::StatusOr<HomePtr> Find(std::string_view id) const;
  // Up to `limit` residents whose ids come after `after`, in order.
  std::vector<HomePtr> List(std::string_view after = {}, size_t limit = SIZE_MAX) const;

  // Rises with every change to any resident.
  uint64_t version() const { return version_; }

  absl::StatusOr<HomePtr> Create(v1::Resident resident);
  // Runs `edit` on a copy, then validates and stores it. Edits run one at a time.
  absl::StatusOr<HomePtr> Update(std::string_view id,
                                 const std::function<absl::Status(v1::Resident&)>& edit);

 private:
  absl::Status Save(const HomePtr& home, Batch& batch);

  Store& store_;
  Writer writer_;
  std::atomic<uint64_t> version_ = 1;
  std::mutex edit_mutex_;
  mutable std::shared_mutex homes_mutex_;
  std::map<std::string, HomePtr, std::less<>> homes_;
};

}  // namespace hearth::server
