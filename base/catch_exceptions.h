#pragma once

#include <exception>

#include "absl/status/status.h"

namespace hearth {

// Runs one resident's or one caller's share of the work, so that even an exception stops nobody
// else's. The work returns a Status or a StatusOr.
template <typename Work>
auto CatchExceptions(Work work) -> decltype(work()) {
  try {
    return work();
  } catch (const std::exception& error) {
    return absl::InternalError(error.what());
  }
}

}  // namespace hearth
