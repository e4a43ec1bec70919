// UMAP (McInnes, Healy and Melville, 2018) with min_dist 0.1, as Gupta et al. use it.
#pragma once

#include <cstdint>

#include "analytics/embedding/neighbours.h"
#include "analytics/embedding/points.h"

namespace hearth::analytics {

struct UmapOptions {
  // The point itself included, as umap-learn counts. At least 2.
  size_t neighbours = 15;
  int epochs = 500;
  // One seed gives one layout on one kind of processor.
  uint32_t seed = 1;
};

// The first stage: the fuzzy graph of neighbours. There must be at least two points.
Graph FuzzyGraph(const Points& points, size_t neighbours);

Layout Umap(const Points& points, const UmapOptions& options = {});

}  // namespace hearth::analytics
