#include "analytics/cohorts/svm.h"

#include <linear.h>

#include <mutex>

namespace hearth::analytics {
namespace {

// LIBLINEAR counts features from 1, takes the intercept as one more, and ends a row with -1.
std::vector<feature_node> SvmRow(std::span<const double> values) {
  std::vector<feature_node> row;
  row.reserve(values.size() + 2);
  int index = 0;
  for (const double value : values) row.push_back({++index, value});
  row.push_back({index + 1, 1});
  row.push_back({-1, 0});
  return row;
}

}  // namespace

std::vector<int> ClassifyBySvm(const Matrix& training, std::span<const int> labels,
                               const Matrix& test) {
  static std::once_flag silenced;
  std::call_once(silenced, [] { set_print_string_function([](const char*) {}); });

  std::vector<std::vector<feature_node>> rows(training.rows());
  std::vector<feature_node*> starts(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) {
    rows[i] = SvmRow(training[i]);
    starts[i] = rows[i].data();
  }
  std::vector<double> targets(labels.begin(), labels.end());
  const problem examples{.l = static_cast<int>(rows.size()),
                         .n = static_cast<int>(training.columns()) + 1,
                         .y = targets.data(),
                         .x = starts.data(),
                         .bias = 1};
  // The dual solvers shuffle with rand(), whose state all threads share. The primal one does not.
  const parameter options{.solver_type = L2R_L2LOSS_SVC, .eps = 1e-6, .C = 1};
  model* machine = train(&examples, &options);
  std::vector<int> predicted(test.rows());
  for (size_t i = 0; i < predicted.size(); ++i) {
    predicted[i] = static_cast<int>(predict(machine, SvmRow(test[i]).data()));
  }
  free_and_destroy_model(&machine);
  return predicted;
}

}  // namespace hearth::analytics
