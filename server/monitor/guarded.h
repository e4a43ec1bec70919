#pragma once

#include <exception>

#include "absl/status/status.h"

namespace hearth::server {

// Runs one resident's share of the work, so that even an exception stops nobody else's.
template <typename Work>
absl::Status Guarded(Work work) {
  try {
    return work();
  } catch (const std::exception& error) {
    return absl::InternalError(error.what());
  }
}

}  // namespace hearth::server
