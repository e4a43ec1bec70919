#include "analytics/routines/day_counts.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <utility>

namespace hearth::analytics {
namespace {

// A slot is uneven when the shares of days that saw it differ by this much. One call a week does
// not reach it, and could not take a routine away either.
constexpr double kUnevenShare = 0.25;
// The least spread of a count's square root. Poisson counts have 0.5; without a floor, a habit
// that never varied would make one exception overwhelming.
constexpr double kLeastSpread = 0.3;

std::array<float, DaySlots().size()> UnseenShares(const RoomDays& room, const DayList& days) {
  std::array<float, DaySlots().size()> shares{};
  for (const size_t day : days) {
    const DaySlots& observed = room.days[day].observed;
    if (observed.all()) continue;
    for (size_t slot = 0; slot < shares.size(); ++slot) {
      if (!observed[slot]) shares[slot] += 1.0f / static_cast<float>(days.size());
    }
  }
  return shares;
}

// Square roots give small and large counts a like spread.
struct RootSample {
  explicit RootSample(const std::vector<int>& counts) : size(static_cast<double>(counts.size())) {
    for (const int count : counts) {
      mean_count += count;
      mean += std::sqrt(count);
    }
    mean_count /= size;
    mean /= size;
    squares = std::max(0.0, size * (mean_count - mean * mean));
  }

  double VarianceOfMean() const { return squares / (size - 1) / size; }

  double size;
  double mean_count = 0;
  double mean = 0;
  double squares = 0;
};

}  // namespace

Comparison CompareDays(const RoomDays& room, DayList baseline, DayList recent) {
  const auto before = UnseenShares(room, baseline);
  const auto after = UnseenShares(room, recent);
  Comparison comparison{std::move(baseline), std::move(recent)};
  for (size_t slot = 0; slot < before.size(); ++slot) {
    if (std::abs(before[slot] - after[slot]) >= kUnevenShare) comparison.uneven.set(slot);
  }
  return comparison;
}

double RateRatio(double a, double b) { return a == b ? 1 : std::min(a, b) / std::max(a, b); }

CountShift MeasureShift(std::vector<int> baseline, std::vector<int> recent) {
  const RootSample before(baseline);
  const RootSample after(recent);
  // The larger of Student's and Welch's errors: a few hectic days with a visitor fail the second.
  const double freedom = before.size + after.size - 2;
  const double pooled =
      std::max((before.squares + after.squares) / freedom, kLeastSpread * kLeastSpread);
  const double error = std::max(pooled * (1 / before.size + 1 / after.size),
                                before.VarianceOfMean() + after.VarianceOfMean());
  const double step = after.mean - before.mean;
  // Wallace's approximation, from t to the normal deviate that is as rare.
  const double z = std::sqrt((freedom - 0.5) * std::log1p(step * step / error / freedom));
  return {std::move(baseline), std::move(recent), before.mean_count, after.mean_count,
          std::copysign(z, step)};
}

}  // namespace hearth::analytics
