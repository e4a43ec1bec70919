// New times for a care call must not turn the calls that were made at the old ones into misses.
#pragma once

#include <optional>

#include "absl/time/time.h"
#include "hearth/v1/resident.pb.h"

namespace hearth::alerting {

// If `after` is such a change of `before`, makes it hold from the next call on, and returns the old
// times as a life event that ends then. A change on the day of recording corrects a slip, and one
// with a new start says itself when it holds.
std::optional<v1::LifeEvent> SplitChangedCall(const v1::Resident& resident,
                                              const v1::LifeEvent& before, v1::LifeEvent& after,
                                              absl::Time now);

}  // namespace hearth::alerting
