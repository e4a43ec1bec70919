// Each resident's address, phones, contacts, agreements and way in, read from the store when they
// are asked for. Thread-safe.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "absl/synchronization/mutex.h"
#include "hearth/v1/people.pb.h"
#include "server/records/residents.h"

namespace hearth::server {

// All that is here about one resident lies under this key.
inline Key DetailsKey(std::string_view resident) { return Key(Table::kDetails).Add(resident); }

class DetailsBook {
 public:
  using Change = std::function<absl::Status(v1::Details&)>;

  DetailsBook(Store& store, const Residents& residents) : store_(store), residents_(residents) {}

  // Empty but for the id and the etag if nothing is recorded, also for an unknown resident.
  absl::StatusOr<v1::Details> Get(std::string_view resident) const;

  // For ShowWayIn, and for nothing that writes a message or a log.
  absl::StatusOr<std::string> WayIn(std::string_view resident) const;

  // Stores what `change` leaves, with a new etag, and `way_in` if there is one. It checks nothing.
  absl::StatusOr<v1::Details> Edit(const std::string& resident, const Change& change,
                                   const std::optional<std::string>& way_in = std::nullopt);

  static void StageErasure(std::string_view resident, Batch& batch);

 private:
  Store& store_;
  const Residents& residents_;
  absl::Mutex edit_mutex_;
};

}  // namespace hearth::server
