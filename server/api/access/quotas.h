// How much of the server one token may take. Thread-safe.
#pragma once

#include <chrono>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/synchronization/mutex.h"
#include "hearth/v1/access.pb.h"

namespace hearth::server {

class Quotas {
 public:
  // Counts one request, which is a call or a message in a stream.
  absl::Status Spend(const v1::Token& caller);

  // Counts a call or a stream as open. Leave must follow if it succeeds.
  absl::Status Enter(const v1::Token& caller);
  void Leave(const v1::Token& caller);

 private:
  struct Use {
    int open = 0;
    // When the requests so far will have been paid off at the allowed rate.
    std::chrono::steady_clock::time_point paid_off;
  };

  absl::Mutex mutex_;
  absl::flat_hash_map<std::string, Use> uses_ ABSL_GUARDED_BY(mutex_);
  int open_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace hearth::server
