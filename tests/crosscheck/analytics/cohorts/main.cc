// Runs the cohort steps on a JSON request from standard input, for tests/crosscheck/cohorts.py.
#include <exception>
#include <iostream>
#include <nlohmann/json.hpp>

#include "analytics/cohorts/cohort_fit.h"
#include "analytics/cohorts/confusion.h"
#include "analytics/cohorts/learning_size.h"
#include "analytics/cohorts/sammon.h"
#include "analytics/cohorts/som.h"
#include "analytics/cohorts/svm.h"
#include "tests/value_of.h"

namespace hearth::analytics {
namespace {

using nlohmann::json;

json Nested(const Matrix& matrix) {
  json rows = json::array();
  for (size_t i = 0; i < matrix.rows(); ++i) rows.push_back(matrix[i]);
  return rows;
}

// By day, room and time of day: the events' times in seconds, or null for a room without a sensor.
std::vector<DayReadings> ReadDays(const json& days) {
  std::vector<DayReadings> readings(days.size());
  for (size_t day = 0; day < days.size(); ++day) {
    for (int room = 0; room < kModelRooms; ++room) {
      for (int time = 0; !days[day][room].is_null() && time < kTimesOfDay; ++time) {
        const std::vector<double> seconds = days[day][room][time];
        readings[day][room][time] = {static_cast<double>(seconds.size()),
                                     TimeBetweenEvents(seconds, time)};
      }
    }
  }
  return readings;
}

json FitModel(const Matrix& features) {
  const CohortFit fit = ValueOf(FitCohorts(features));
  const size_t k = fit.space.centroids.rows();
  const SomPlan plan = PlanSom(fit.points, static_cast<int>(k));
  const Matrix units = TrainSom(fit.points, plan);
  const SammonMap map = Sammon(fit.points);
  json trials;
  for (const CohortTrial& trial : fit.trials) {
    trials.push_back({{"centroids", Nested(trial.centroids)},
                      {"silhouette", trial.validity.silhouette},
                      {"dunn", trial.validity.dunn}});
  }
  const std::vector<int> labels = NearestCentroids(fit.space.centroids, fit.points);
  return {{"features", Nested(features.Rows(fit.rows))},
          {"kept", fit.components.kept},
          {"eigenvalues", fit.components.eigenvalues},
          {"points", Nested(fit.points)},
          {"trials", trials},
          {"labels", labels},
          {"som_start", Nested(plan.units)},
          {"som_visits", plan.visits},
          {"som_units", Nested(units)},
          {"rand", Confusion(labels, k, NearestCentroids(units, fit.points), k).AdjustedRand()},
          {"map", Nested(map.places)},
          {"stress", map.stress}};
}

json FitModels(const json& homes) {
  Matrix features;
  for (const json& days : homes) features.Append(FeaturesOf(ReadDays(days)));
  json answer = {{"features", Nested(features)}};
  for (const ModelScope& scope : kModelScopes) {
    const Matrix chosen = features.Columns(scope.Columns());
    Matrix with_room;
    for (size_t i = 0; i < chosen.rows(); ++i) {
      if (scope.room == ModelScope::kAll || !std::isnan(chosen[i][0])) with_room.Append(chosen[i]);
    }
    answer["models"][scope.name] = FitModel(with_room);
  }
  return answer;
}

json Learn(const json& days) {
  json answer;
  for (const LearningSize& size : kLearningSizes) {
    const LearningTask task =
        LearningTaskOf(SplitDays(ReadDays(days), size.training_days, size.test_days, 1));
    const std::vector<int> predicted =
        ClassifyBySvm(task.training, task.training_labels, task.test);
    const Confusion confusion(task.test_labels, kTimesOfDay, predicted, kTimesOfDay);
    std::array<double, kTimesOfDay> scores;
    for (int time = 0; time < kTimesOfDay; ++time) scores[time] = confusion.FMeasure(time);
    answer.push_back({{"training", Nested(task.training)},
                      {"training_labels", task.training_labels},
                      {"test", Nested(task.test)},
                      {"test_labels", task.test_labels},
                      {"predicted", predicted},
                      {"f_measures", scores}});
  }
  return answer;
}

}  // namespace
}  // namespace hearth::analytics

int main() try {
  const auto request = nlohmann::json::parse(std::cin);
  std::cout << (request.contains("homes") ? hearth::analytics::FitModels(request["homes"])
                                          : hearth::analytics::Learn(request["days"]));
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
