#include "analytics/routines/kernel_density.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>

namespace hearth::analytics {
namespace {

// Between two kernel edges the density is one parabola: top - count * (x - centre)^2. Its slope
// only ever jumps upwards at an edge, so peaks lie inside pieces and troughs on their edges.
struct Piece {
  double count = 0;
  double centre = 0;
  double top = 0;
  double at_start = 0;  // The density at the piece's left edge.

  double ReachAt(double level) const { return std::sqrt(std::max(0.0, top - level) / count); }
};

struct Density {
  // Ends with an empty piece, so that every other piece has a right edge.
  std::vector<Piece> pieces;
  std::vector<size_t> peaks;  // Indexes into `pieces`.
  // The lowest density before each peak since the previous one, and after the last.
  std::vector<double> troughs;
};

Density SweepKernels(std::span<const double> points, double bandwidth) {
  constexpr double kNever = std::numeric_limits<double>::infinity();
  Density density;
  density.pieces.reserve(2 * points.size() + 1);
  density.peaks.reserve(points.size());
  density.troughs.reserve(points.size() + 1);
  size_t entered = 0;
  size_t left = 0;
  const auto next_entry = [&] {
    return entered < points.size() ? points[entered] - bandwidth : kNever;
  };
  // Sums are taken from a nearby origin, which keeps their rounding small.
  double origin = 0, sum = 0, squares = 0, trough = 0;
  while (left < points.size()) {
    const bool was_empty = entered == left;
    const double start = std::min(next_entry(), points[left] + bandwidth);
    if (next_entry() <= start) {
      if (was_empty) origin = points[entered], sum = 0, squares = 0;
      const double offset = points[entered++] - origin;
      sum += offset;
      squares += offset * offset;
    } else {
      const double offset = points[left++] - origin;
      sum -= offset;
      squares -= offset * offset;
    }
    Piece& piece = density.pieces.emplace_back();
    if (entered > left) {
      piece.count = static_cast<double>(entered - left);
      const double mean = sum / piece.count;
      piece.centre = origin + mean;
      piece.top = piece.count * bandwidth * bandwidth - (squares - sum * mean);
      const double rise = piece.centre - start;
      if (!was_empty) piece.at_start = std::max(0.0, piece.top - piece.count * rise * rise);
    }
    trough = std::min(trough, piece.at_start);
    if (entered > left && piece.centre > start &&
        piece.centre <= std::min(next_entry(), points[left] + bandwidth)) {
      density.peaks.push_back(density.pieces.size() - 1);
      density.troughs.push_back(trough);
      trough = kNever;
    }
  }
  density.troughs.push_back(0);
  return density;
}

// For each peak, the lowest density between it and the nearest higher peak on one side.
std::vector<double> BasesOnOneSide(const Density& density, bool from_left) {
  const size_t count = density.peaks.size();
  const auto height = [&](size_t peak) { return density.pieces[density.peaks[peak]].top; };
  std::vector<double> bases(count);
  std::vector<size_t> higher;
  higher.reserve(count);
  for (size_t step = 0; step < count; ++step) {
    const size_t peak = from_left ? step : count - 1 - step;
    bases[peak] = density.troughs[from_left ? peak : peak + 1];
    for (; !higher.empty() && height(higher.back()) <= height(peak); higher.pop_back()) {
      bases[peak] = std::min(bases[peak], bases[higher.back()]);
    }
    higher.push_back(peak);
  }
  return bases;
}

}  // namespace

std::vector<PeakSpan> HalfProminenceSpans(std::span<const double> points, double bandwidth) {
  const Density density = SweepKernels(points, bandwidth);
  const std::vector<Piece>& pieces = density.pieces;
  const std::vector<double> left_bases = BasesOnOneSide(density, /*from_left=*/true);
  const std::vector<double> right_bases = BasesOnOneSide(density, /*from_left=*/false);
  std::vector<PeakSpan> spans;
  spans.reserve(density.peaks.size());
  for (size_t peak = 0; peak < density.peaks.size(); ++peak) {
    size_t first = density.peaks[peak];
    size_t last = first;
    const double level = (pieces[first].top + std::max(left_bases[peak], right_bases[peak])) / 2;
    while (pieces[first].at_start > level) --first;
    while (pieces[last + 1].at_start > level) ++last;
    spans.push_back({.left = pieces[first].centre - pieces[first].ReachAt(level),
                     .right = pieces[last].centre + pieces[last].ReachAt(level)});
  }
  return spans;
}

}  // namespace hearth::analytics
