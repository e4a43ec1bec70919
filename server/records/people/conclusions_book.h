// What assessors have concluded about each resident, by period. Thread-safe.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "hearth/v1/conclusions.pb.h"
#include "server/records/people/details_book.h"

namespace hearth::server {

// All of a resident's lie under this key.
inline Key ConclusionsKey(std::string_view resident) {
  return DetailsKey(resident).Add("conclusions");
}

// Up to `limit` of those that have any text, the latest period first.
absl::StatusOr<std::vector<v1::Conclusions>> StoredConclusions(const Store& store,
                                                               std::string_view resident,
                                                               size_t limit = SIZE_MAX);

class ConclusionsBook {
 public:
  ConclusionsBook(Store& store, const Residents& residents)
      : store_(store), residents_(residents) {}

  // Empty but for the dates and the etag if nothing has been written.
  absl::StatusOr<v1::Conclusions> Get(std::string_view resident, absl::CivilDay first,
                                      absl::CivilDay last) const;
  absl::StatusOr<std::vector<v1::Conclusions>> Latest(std::string_view resident,
                                                      size_t limit) const {
    return StoredConclusions(store_, resident, limit);
  }
  // Stores what `change` leaves, with a new etag. It checks nothing.
  absl::StatusOr<v1::Conclusions> Edit(std::string_view resident, absl::CivilDay first,
                                       absl::CivilDay last,
                                       const std::function<absl::Status(v1::Conclusions&)>& change);

 private:
  Store& store_;
  const Residents& residents_;
  absl::Mutex edit_mutex_;
};

}  // namespace hearth::server
