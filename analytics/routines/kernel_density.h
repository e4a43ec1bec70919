// The peaks of an Epanechnikov density, and their widths, computed exactly.
#pragma once

#include <span>
#include <vector>

namespace hearth::analytics {

struct PeakSpan {
  double left = 0;
  double right = 0;
};

// The span of each peak at half its prominence, as SciPy's peak_widths(rel_height=0.5) gives on an
// infinitely fine grid. `points` are sorted, and `bandwidth` is the kernel's half-width.
std::vector<PeakSpan> HalfProminenceSpans(std::span<const double> points, double bandwidth);

}  // namespace hearth::analytics
