// What each sensitivity would have meant for one home.
#pragma once

#include <span>

#include "alerting/watch/habits.h"
#include "hearth/v1/safety.pb.h"

namespace hearth::alerting {

// Eight weeks are tried, and the eight before them are learned from.
inline constexpr int kPreviewedDays = 2 * kHabitDays;

// Each day is tried with what had been learned before it. `general` is from GeneralModels.
v1::PreviewSensitivityResponse PreviewSensitivity(const History& history,
                                                  std::span<const double> general);

}  // namespace hearth::alerting
