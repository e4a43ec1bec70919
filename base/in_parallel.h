#pragma once

#include <functional>

#include "absl/status/status.h"

namespace hearth {

// Runs `work` for each number below `count` on all cores, and returns the first error in that
// order.
absl::Status InParallel(size_t count, const std::function<absl::Status(size_t)>& work);

}  // namespace hearth
