#include "analytics/statistics/shifts.h"

#include <Eigen/Core>
#include <algorithm>

namespace hearth::analytics {
namespace {

using Packet = Eigen::Array<float, kLanes, 1>;

// No day counts for more than this many spreads, so that one wild day raises nothing.
constexpr float kMostSpreads = 3.5F;
// However steady a habit has been, its spread is at least this, and this share of its level.
constexpr float kSpreadFloor = 0.15F;
constexpr float kShareOfLevel = 0.03F;
// A spread from few days is itself unsure. This widens the error as Student's t does in its tail.
constexpr float kUnsureDays = 5;
// A shift that the newest of these days no longer show is over.
constexpr int kNewestDays = 3;

// What was not seen is zero.
struct SteadiedDay {
  Packet seen, amount, value, context;
};

SteadiedDay Steady(const DailyLanes& series, Steadying steadying, int day) {
  const Packet seen(series.seen[day].data());
  const Packet amount = seen * Packet(series.amounts[day].data());
  const Packet context = seen * Packet(series.context[day].data()).max(0).sqrt();
  if (steadying == Steadying::kNone) return {seen, amount, amount, context};
  if (steadying == Steadying::kLogarithm) return {seen, amount, (amount + 1).log(), context};
  return {seen, amount, seen * (amount.max(0) + 0.375F).sqrt(), context};  // Anscombe's offset.
}

struct BaselineSums {
  BaselineSums() { days = amounts = x = xx = c = cc = xc = Packet::Zero(); }

  void Add(const SteadiedDay& day) {
    days += day.seen;
    amounts += day.amount;
    x += day.value;
    xx += day.value.square();
    c += day.context;
    cc += day.context.square();
    xc += day.value * day.context;
  }

  Packet days, amounts, x, xx, c, cc, xc;
};

// The baseline's line of value against context, and the scatter about it.
struct UsualLine {
  explicit UsualLine(const BaselineSums& sums) {
    const Packet days = sums.days.max(2);
    const Packet each = days.inverse();
    const Packet level = sums.x * each;
    const Packet context = sums.c * each;
    const Packet covariance = sums.xc * each - level * context;
    slope = (covariance / (sums.cc * each - context.square() + 0.1F)).max(0);
    intercept = level - slope * context;
    const Packet variance = (sums.xx * each - level.square() - slope * covariance).max(0);
    per_spread = (variance * days / (days - 1) + kSpreadFloor * kSpreadFloor +
                  (kShareOfLevel * level).square())
                     .rsqrt();
  }

  Packet slope, intercept, per_spread;
};

struct DayScores {
  Packet days = Packet::Zero();
  Packet sum = Packet::Zero();
  Packet amounts = Packet::Zero();

  Packet Mean() const { return sum / days.max(1); }
};

// Of the last of `days` and each `step` before it, measured from `offset` spreads above the line.
DayScores ScoreDays(std::span<const SteadiedDay> days, int step, const UsualLine& usual,
                    const Packet& offset = Packet::Zero()) {
  DayScores scores;
  for (std::ptrdiff_t at = std::ssize(days) - 1; at >= 0; at -= step) {
    const SteadiedDay& day = days[at];
    const Packet residual = day.value - usual.intercept - usual.slope * day.context;
    scores.sum +=
        day.seen * (residual * usual.per_spread - offset).min(kMostSpreads).max(-kMostSpreads);
    scores.days += day.seen;
    scores.amounts += day.amount;
  }
  return scores;
}

Lanes LanesOf(const Packet& packet) {
  Lanes lanes;
  Packet::Map(lanes.data()) = packet;
  return lanes;
}

}  // namespace

std::vector<LaneShifts> MeasureShifts(const DailyLanes& series, Steadying steadying,
                                      int baseline_first, std::span<const Window> windows,
                                      int fewest_baseline_days) {
  const int end = static_cast<int>(series.seen.size());
  std::vector<SteadiedDay> steadied(end);
  for (int day = baseline_first; day < end; ++day) steadied[day] = Steady(series, steadying, day);
  const auto between = [&](int first, int past) {
    return std::span<const SteadiedDay>(steadied).subspan(first, std::max(past - first, 0));
  };
  std::vector<LaneShifts> shifts;
  shifts.reserve(windows.size());
  BaselineSums baseline;
  int added = baseline_first;
  for (const auto [baseline_end, first, step] : windows) {
    for (; added < baseline_end; ++added) baseline.Add(steadied[added]);
    const UsualLine usual(baseline);
    DayScores before{.days = baseline.days, .amounts = baseline.amounts};
    if (step > 1) {
      const int weeks_back = (end - 1 - baseline_end) / step + 1;
      before = ScoreDays(between(baseline_first, end - weeks_back * step), step, usual);
    }
    const Packet offset = before.Mean();
    const DayScores recent = ScoreDays(between(first, end), step, usual, offset);
    Packet mean = recent.Mean();
    if (step > 1) {
      const DayScores week = ScoreDays(between(first, end), 1, usual);
      const DayScores own = ScoreDays(between(first, end), step, usual);
      const Packet others = (week.sum - own.sum) / (week.days - own.days).max(1);
      mean = (mean - others.max(0)).max(0) + (mean - others.min(0)).min(0);
    }
    const Packet newest =
        ScoreDays(between(std::max(first, end - kNewestDays), end), step, usual, offset).sum;
    const int spanned = (end - 1 - first) / step + 1;
    const auto fewest_recent = static_cast<float>(std::max(2, (spanned + 1) / 2));
    const Packet days_now = recent.days.max(1);
    const Packet days_before = before.days.max(1);
    const Packet errors = mean * (days_now * days_before / (days_now + days_before)).sqrt() *
                          baseline.days / (baseline.days + kUnsureDays);
    const auto holds = recent.days >= fewest_recent && newest * mean > 0 && before.days >= 2 &&
                       baseline.days >= static_cast<float>(fewest_baseline_days);
    shifts.push_back({LanesOf(holds.select(errors, 0)), LanesOf(before.amounts / days_before),
                      LanesOf(recent.amounts / days_now)});
  }
  return shifts;
}

}  // namespace hearth::analytics
