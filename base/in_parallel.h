#pragma once

#include <functional>

#include "absl/status/status.h"

namespace hearth {

// Runs `work` for each number below `count` on all cores, and returns the first error in that
// order.
absl::Status InParallel(size_t count, const std::function<absl::Status(size_t)>& work);

// The same on threads of its own, which give way to all others. A thread's priority cannot be
// raised again, so the shared ones keep theirs.
absl::Status InBackground(size_t count, const std::function<absl::Status(size_t)>& work);

// From now on this thread runs only when little else would, even in the background.
void GiveWayToAll();

}  // namespace hearth
