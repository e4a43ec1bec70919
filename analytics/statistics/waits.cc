#include "analytics/statistics/waits.h"

namespace hearth::analytics {

std::optional<double> WaitQuantile(std::span<const Wait> waits, double share) {
  // So that a product which is exactly the share, as 3/4 × 2/3 is a half, reaches it.
  constexpr double kRounding = 1e-9;
  double still_waiting = 1;
  for (size_t first = 0, past = 0; first < waits.size(); first = past) {
    double complete = 0;
    do {
      complete += waits[past++].is_complete ? 1 : 0;
    } while (past < waits.size() && waits[past].length == waits[first].length);
    still_waiting *= 1 - complete / static_cast<double>(waits.size() - first);
    if (still_waiting <= 1 - share + kRounding) return waits[first].length;
  }
  return std::nullopt;
}

}  // namespace hearth::analytics
