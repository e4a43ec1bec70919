// Trustworthiness (Venna and Kaski, 2001): whether neighbours on a map are true neighbours.
#pragma once

#include "analytics/embedding/points.h"

namespace hearth::analytics {

// From 0 to 1; a random layout scores about 0.5. There must be more than 2 * `neighbours` points.
// Exact up to 2,000 points. Beyond that it is estimated from at most 2,000, evenly spaced.
double Trustworthiness(const Points& points, const Layout& layout, size_t neighbours = 15);

}  // namespace hearth::analytics
