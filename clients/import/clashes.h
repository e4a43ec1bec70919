// Finds the days on which a file and a server hold different events for the same hours. Files that
// merely overlap hold the same ones.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "clients/cli/client.h"

namespace hearth::clients {

// For one resident.
class ClashFinder {
 public:
  // Takes the times of the file's events, in any order.
  void Add(int64_t unix_millis);

  // The local dates, in order.
  absl::StatusOr<std::vector<absl::CivilDay>> Find(const Client& client,
                                                   const std::string& resident,
                                                   absl::TimeZone zone) const;

 private:
  // An hour's first and last event stand for all of it.
  struct Ends {
    int64_t first;
    int64_t last;
  };

  std::map<int64_t, Ends> hours_;
};

}  // namespace hearth::clients
