// t-SNE (van der Maaten and Hinton, 2008), on scikit-learn's schedule. It uses no random numbers.
// Repulsion is by Barnes and Hut's tree, so the time grows as n log n.
#pragma once

#include "analytics/embedding/points.h"

namespace hearth::analytics {

struct TsneOptions {
  float perplexity = 25;  // As in Gupta et al. Lowered where there are too few points for it.
  int iterations = 1000;
};

Layout Tsne(const Points& points, const TsneOptions& options = {});

}  // namespace hearth::analytics
