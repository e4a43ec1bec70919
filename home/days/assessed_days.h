#pragma once

namespace hearth {

// Six weeks. A longer period has an earlier one to be compared with.
inline constexpr int kLongestAssessmentDays = 42;

}  // namespace hearth
