#include "analytics/cohorts/learning_size.h"

#include <cmath>

#include "analytics/cohorts/confusion.h"
#include "analytics/cohorts/scaling.h"
#include "analytics/cohorts/svm.h"

namespace hearth::analytics {
namespace {

// One shuffle leaves as few as 7 test days, whose luck would hide the effect of the size.
constexpr int kLearningShuffles = 10;

Matrix ExamplesOf(std::span<const DayReadings> days, std::vector<int>& labels) {
  Matrix examples(0, 2 * kModelRooms);
  for (const DayReadings& day : days) {
    for (int time = 0; time < kTimesOfDay; ++time) {
      std::array<double, 2 * kModelRooms> row;
      bool observed = false;
      for (int room = 0; room < kModelRooms; ++room) {
        const Reading& reading = day[room][time];
        observed |= !std::isnan(reading.busyness);
        row[2 * room] = reading.busyness;
        // Under three events the stored time comes from the period's length, which would give the
        // label away.
        row[2 * room + 1] = reading.busyness < 3 ? 0 : reading.time_between_events;
      }
      if (!observed) continue;
      examples.Append(row);
      labels.push_back(time);
    }
  }
  return examples;
}

}  // namespace

LearningTask LearningTaskOf(const DaySplit& split) {
  LearningTask task;
  const Matrix training = ExamplesOf(split.training, task.training_labels);
  const Scaling scaling = Scaling::Fit(training);
  task.training = scaling.Apply(training);
  task.test = scaling.Apply(ExamplesOf(split.test, task.test_labels));
  return task;
}

std::array<double, kTimesOfDay> LearningScores(std::span<const DayReadings> days,
                                               LearningSize size) {
  std::array<double, kTimesOfDay> scores{};
  for (int seed = 1; seed <= kLearningShuffles; ++seed) {
    const LearningTask task =
        LearningTaskOf(SplitDays(days, size.training_days, size.test_days, seed));
    if (task.training_labels.empty()) continue;
    const Confusion confusion(task.test_labels, kTimesOfDay,
                              ClassifyBySvm(task.training, task.training_labels, task.test),
                              kTimesOfDay);
    for (int time = 0; time < kTimesOfDay; ++time) {
      scores[time] += confusion.FMeasure(time) / kLearningShuffles;
    }
  }
  return scores;
}

}  // namespace hearth::analytics
