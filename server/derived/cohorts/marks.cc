#include "server/derived/cohorts/marks.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace hearth::server {
namespace {

constexpr int kMostMarks = 5;
// In standard deviations. Less than this does not set a cohort apart.
constexpr double kLeastMark = 0.3;

// In the unit shown. Medians that are closer than this would read as the same.
constexpr double kLeastMarkGap = 0.2;

struct MarkWording {
  const char* label;
  const char* unit;
  double per_stored_unit;
  // A mean is easier to picture than a spread, so it goes first unless it is much the weaker.
  double preference;
};

// By analytics::Statistic.
constexpr std::array<MarkWording, 4> kMarkWordings = {{
    {"activity", "activations", 1, 1},
    {"time between movements", "minutes", 1.0 / 60, 0.8},
    {"day-to-day swing in activity", "activations", 1, 0.6},
    {"day-to-day swing in time between movements", "minutes", 1.0 / 60, 0.4},
}};

const MarkWording& WordingOf(size_t feature) {
  return kMarkWordings[static_cast<int>(analytics::Feature::At(feature).statistic)];
}

}  // namespace

void DescribeCohorts(const alerting::NamedCohorts& cohorts, const analytics::ModelScope& scope,
                     const analytics::Matrix& features, std::span<const int> labels,
                     v1::CohortModel& summary) {
  const std::vector<size_t> columns = scope.Columns();
  for (int c = 0; c < std::ssize(cohorts.names); ++c) {
    analytics::Matrix own;
    for (size_t i = 0; i < labels.size(); ++i) {
      if (labels[i] == c) own.Append(features[i]);
    }
    v1::Cohort& cohort = *summary.add_cohorts();
    cohort.set_name(cohorts.names[c]);
    cohort.set_residents(static_cast<int>(own.rows()));

    const std::span<const double> scores = cohorts.scores[c];
    std::vector<size_t> order(columns.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](size_t f) {
      return std::abs(scores[f]) * WordingOf(columns[f]).preference;
    });
    for (const size_t f : order) {
      if (std::abs(scores[f]) < kLeastMark || cohort.marks_size() == kMostMarks) continue;
      const analytics::Feature feature = analytics::Feature::At(columns[f]);
      const MarkWording& wording = WordingOf(columns[f]);
      const double value = analytics::QuantileOf(own.Present(f), 0.5) * wording.per_stored_unit;
      const double usual =
          analytics::QuantileOf(features.Present(f), 0.5) * wording.per_stored_unit;
      if (std::isnan(value) || std::abs(value - usual) < kLeastMarkGap) continue;
      v1::CohortMark& mark = *cohort.add_marks();
      mark.set_label(fmt::format("{} {}, {}", analytics::kModelRoomNames[feature.room],
                                 wording.label, analytics::kTimeOfDayNames[feature.time_of_day]));
      mark.set_unit(wording.unit);
      mark.set_value(value);
      mark.set_fleet_value(usual);
      mark.set_deviation(scores[f]);
    }
  }
}

}  // namespace hearth::server
