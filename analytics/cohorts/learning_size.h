// How many days a baseline needs: an SVM learns to tell a resident's times of day apart from their
// busyness (Fiorini et al., section 4.2).
#pragma once

#include <array>
#include <span>
#include <vector>

#include "analytics/cohorts/features.h"
#include "analytics/cohorts/matrix.h"

namespace hearth::analytics {

struct LearningSize {
  size_t training_days;
  size_t test_days;

  constexpr size_t days() const { return training_days + test_days; }
};

// The paper's 22, 36, 57 and 78 days, split 70 to 30.
inline constexpr std::array<LearningSize, 4> kLearningSizes = {
    {{15, 7}, {25, 11}, {40, 17}, {55, 23}}};

// A row for each observed time of day: each room's busyness and time between events, standardised
// by the training days. The label is the time of day.
struct LearningTask {
  Matrix training;
  std::vector<int> training_labels;
  Matrix test;
  std::vector<int> test_labels;
};

LearningTask LearningTaskOf(const DaySplit& split);

// The F-measure of each time of day, as the mean over several shuffles. There are at least
// `size.days()` days.
std::array<double, kTimesOfDay> LearningScores(std::span<const DayReadings> days,
                                               LearningSize size);

}  // namespace hearth::analytics
