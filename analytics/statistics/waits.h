// Quantiles of waiting times, of which some are known only to be longer than was seen.
#pragma once

#include <optional>
#include <span>

namespace hearth::analytics {

struct Wait {
  double length = 0;
  // If not, what was waited for had not come by then.
  bool is_complete = false;
};

// The shortest length within which `share` of waits are complete, by the product-limit estimate of
// Kaplan and Meier (1958). Nothing if that share is never reached. `waits` is sorted by length.
std::optional<double> WaitQuantile(std::span<const Wait> waits, double share);

}  // namespace hearth::analytics
