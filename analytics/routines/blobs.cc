#include "analytics/routines/blobs.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

namespace hearth::analytics {
namespace {

// The unit square is this many cells across, and the density is smoothed over kSmoothing cells.
// Half that smoothing splits one meal into crumbs, and twice as much joins different meals.
constexpr int kCells = 128;
constexpr float kSmoothing = 6;
constexpr int kBlurReach = 18;
// With this border no blur reaches the raster's edge.
constexpr int kBorder = kBlurReach + 1;
constexpr int kSide = kCells + 1 + 2 * kBorder;
constexpr int kOutlineCorners = 32;
// An outline runs where the density is this share of that at the blob's loneliest point.
constexpr float kOutlineLevel = 0.7;

using Raster = std::vector<float>;

int CellAt(MapPosition position) {
  const auto along = [](float value) {
    return kBorder + static_cast<int>(std::lround(value * kCells));
  };
  return along(position.y) * kSide + along(position.x);
}

MapPosition PositionOf(int cell) {
  const int column = cell % kSide - kBorder;
  const int row = cell / kSide - kBorder;
  return {static_cast<float>(column) / kCells, static_cast<float>(row) / kCells};
}

// A Gaussian blur along rows (`stride` 1) or columns (`stride` kSide).
Raster Blur(const Raster& raster, int stride) {
  Raster blurred(raster.size());
  for (int offset = -kBlurReach; offset <= kBlurReach; ++offset) {
    const float weight =
        std::exp(static_cast<float>(-offset * offset) / (2 * kSmoothing * kSmoothing));
    for (int cell = kBorder * kSide; cell < (kSide - kBorder) * kSide; ++cell) {
      blurred[cell + offset * stride] += weight * raster[cell];
    }
  }
  return blurred;
}

// Follows the steepest ascent from cells with a density, and remembers where it ended.
class Watershed {
 public:
  explicit Watershed(const Raster& density) : density_(density), peaks_(density.size(), -1) {}

  int PeakOf(int cell) {
    if (peaks_[cell] >= 0) return peaks_[cell];
    int best = cell;
    for (const int row : {-kSide, 0, kSide}) {
      for (const int next : {cell + row - 1, cell + row, cell + row + 1}) {
        // The index breaks ties, so that a flat top is one peak.
        if (std::pair(density_[next], next) > std::pair(density_[best], best)) best = next;
      }
    }
    return peaks_[cell] = best == cell ? cell : PeakOf(best);
  }

 private:
  const Raster& density_;
  std::vector<int> peaks_;
};

// Walks outwards from the peak in every direction, until the blob thins out or another begins.
std::vector<MapPosition> Outline(const Raster& density, Watershed& watershed, int peak,
                                 float level) {
  std::vector<MapPosition> outline;
  for (int corner = 0; corner < kOutlineCorners; ++corner) {
    const float angle =
        2 * std::numbers::pi_v<float> * static_cast<float>(corner) / kOutlineCorners;
    const MapPosition step{std::cos(angle) / kCells, std::sin(angle) / kCells};
    MapPosition reached = PositionOf(peak);
    while (true) {
      const MapPosition next{reached.x + step.x, reached.y + step.y};
      if (density[CellAt(next)] < level || watershed.PeakOf(CellAt(next)) != peak) break;
      reached = next;
    }
    outline.push_back(reached);
  }
  return outline;
}

}  // namespace

std::vector<Blob> FindBlobs(const Layout& layout) {
  Raster counts(kSide * kSide);
  std::vector<int> cells;
  for (size_t i = 0; i < layout.size(); ++i) {
    ++counts[cells.emplace_back(CellAt({layout.x[i], layout.y[i]}))];
  }
  const Raster density = Blur(Blur(counts, 1), kSide);
  Watershed watershed(density);
  std::map<int, ClusterList> basins;
  for (size_t i = 0; i < cells.size(); ++i) basins[watershed.PeakOf(cells[i])].push_back(i);

  std::vector<Blob> blobs;
  for (auto& [peak, members] : basins) {
    float lowest = density[peak];
    for (const size_t member : members) lowest = std::min(lowest, density[cells[member]]);
    blobs.push_back({.members = std::move(members),
                     .centre = PositionOf(peak),
                     .outline = Outline(density, watershed, peak, kOutlineLevel * lowest)});
  }
  return blobs;
}

}  // namespace hearth::analytics
