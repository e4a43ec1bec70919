#include "alerting/behaviour/shift.h"

#include <algorithm>
#include <cmath>

namespace hearth::alerting {
namespace {

// Reference days are pulled in to this many mean deviations: five SDs, for normal scores. A
// resident who has odd days must keep a wide spread, or the next few would be raised.
constexpr double kWinsorDeviations = 6;
// The prior spread counts as this many days.
constexpr double kPriorDays = 4;
// A correlation is shrunk towards none, as if this many more days had shown none.
constexpr double kPriorCorrelationDays = 20;
constexpr double kMostCorrelation = 0.7;
// No resident is steady: levels wander from month to month by about this variance, in spreads
// squared, which no number of days averages away.
constexpr double kWander = 0.05;
// A spread from few days is itself unsure. This widens the error much as Student's t does in the
// far tail.
constexpr double kUnsureDays = 5.5;

}  // namespace

double MeanScore(std::span<const Point> points) {
  double sum = 0;
  for (const Point& point : points) sum += point.score;
  return sum / points.size();
}

Reference FitReference(std::span<const Point> points, const Rule& rule) {
  const double days = points.size();
  const double mean = MeanScore(points);
  double deviations = 0;
  for (const Point& point : points) deviations += std::abs(point.score - mean);
  const double limit = kWinsorDeviations * deviations / days;

  double sum = 0;
  double squares = 0;
  double products = 0;
  double previous = 0;
  for (const Point& point : points) {
    const double deviation = std::clamp(point.score - mean, -limit, limit);
    sum += deviation;
    squares += deviation * deviation;
    products += deviation * previous;
    previous = deviation;
  }
  const double offset = sum * sum / days;
  const double pooled = squares - offset + kPriorDays * rule.prior_spread * rule.prior_spread;
  const double correlation = (products - offset) / pooled * days / (days + kPriorCorrelationDays);
  return {mean + sum / days, std::sqrt(pooled / (days - 1 + kPriorDays)),
          std::clamp(correlation, 0.0, kMostCorrelation), static_cast<int>(points.size())};
}

double ShiftOf(std::span<const Point> points, const Reference& reference, double clip) {
  const double limit = clip * reference.spread;
  double sum = 0;
  for (const Point& point : points) sum += std::clamp(point.score - reference.level, -limit, limit);
  return sum / (reference.spread * points.size());
}

double ErrorOfShift(int days, const Reference& reference) {
  const double dependence = 1 + 2 * reference.correlation * (1 - 1.0 / days);
  return std::sqrt((1.0 / days + 1.0 / reference.days) * dependence + kWander) *
         (1 + kUnsureDays / reference.days);
}

}  // namespace hearth::alerting
