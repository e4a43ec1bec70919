#include "analytics/statistics/shifts.h"

#include <Eigen/Core>
#include <algorithm>

namespace hearth::analytics {
namespace {

using Lanes = Eigen::Array<float, Eigen::Dynamic, 1, 0, kMostLanes, 1>;
using LanesByDay = Eigen::Map<const Eigen::ArrayXXf>;

// No day counts for more than this many spreads, so that one wild day raises nothing.
constexpr float kMostSpreads = 3.5F;
// However steady a habit has been, its spread is at least this, and this share of its level.
constexpr float kSpreadFloor = 0.15F;
constexpr float kShareOfLevel = 0.03F;
// A spread from few days is itself unsure. This widens the error as Student's t does in its tail.
constexpr float kUnsureDays = 5;
// A shift that the newest of these days no longer show is over.
constexpr int kNewestDays = 3;

struct Steadied {
  LanesByDay seen;
  LanesByDay amounts;
  Eigen::ArrayXXf values;
  Eigen::ArrayXXf context;
};

Steadied Steady(const DailyLanes& series, Steadying steadying) {
  const auto view = [&](const std::vector<float>& list) {
    return LanesByDay(list.data(), series.lanes, series.days());
  };
  Steadied days{view(series.seen), view(series.amounts), {}, view(series.context).max(0).sqrt()};
  if (steadying == Steadying::kSquareRoot) {
    days.values = days.seen * (days.amounts.max(0) + 0.375F).sqrt();  // Anscombe's offset.
  } else if (steadying == Steadying::kLogarithm) {
    days.values = (days.amounts + 1).log();
  } else {
    days.values = days.amounts;
  }
  return days;
}

struct BaselineSums {
  explicit BaselineSums(int lanes) { days = amounts = x = xx = c = cc = xc = Lanes::Zero(lanes); }

  void Add(const Steadied& all, int day) {
    days += all.seen.col(day);
    amounts += all.amounts.col(day);
    x += all.values.col(day);
    xx += all.values.col(day).square();
    c += all.context.col(day);
    cc += all.context.col(day).square();
    xc += all.values.col(day) * all.context.col(day);
  }

  Lanes days, amounts, x, xx, c, cc, xc;
};

// The baseline's line of value against context, and the scatter about it.
struct UsualLine {
  explicit UsualLine(const BaselineSums& sums) {
    const Lanes days = sums.days.max(2);
    const Lanes level = sums.x / days;
    const Lanes context = sums.c / days;
    const Lanes covariance = sums.xc / days - level * context;
    slope = (covariance / (sums.cc / days - context.square() + 0.1F)).max(0);
    intercept = level - slope * context;
    const Lanes variance = (sums.xx / days - level.square() - slope * covariance).max(0);
    per_spread = (variance * days / (days - 1) + kSpreadFloor * kSpreadFloor +
                  (kShareOfLevel * level).square())
                     .rsqrt();
  }

  Lanes slope, intercept, per_spread;
};

struct DayScores {
  Lanes days, sum, amounts;

  Lanes Mean() const { return sum / days.max(1); }
};

// Of the days from `last` back to `first`, each measured from `offset` spreads above the line.
DayScores ScoreDays(const Steadied& all, const UsualLine& usual, const Lanes& offset, int first,
                    int last, int step) {
  const Lanes none = Lanes::Zero(all.seen.rows());
  DayScores scores{none, none, none};
  for (int day = last; day >= first; day -= step) {
    const auto residual =
        all.values.col(day) - usual.intercept - usual.slope * all.context.col(day);
    scores.sum += all.seen.col(day) *
                  (residual * usual.per_spread - offset).min(kMostSpreads).max(-kMostSpreads);
    scores.days += all.seen.col(day);
    scores.amounts += all.amounts.col(day);
  }
  return scores;
}

}  // namespace

std::vector<LaneShift> MeasureShifts(const DailyLanes& series, Steadying steadying,
                                     int baseline_first, const std::vector<Window>& windows,
                                     int fewest_baseline_days) {
  const Steadied all = Steady(series, steadying);
  const int last = series.days() - 1;
  const Lanes none = Lanes::Zero(series.lanes);
  std::vector<LaneShift> shifts;
  shifts.reserve(windows.size() * series.lanes);
  BaselineSums baseline(series.lanes);
  int added = baseline_first;
  for (const auto [baseline_end, first, step] : windows) {
    for (; added < baseline_end; ++added) baseline.Add(all, added);
    const UsualLine usual(baseline);
    DayScores before{baseline.days, none, baseline.amounts};
    if (step > 1) {
      const int weeks_back = (last - baseline_end) / step + 1;
      before = ScoreDays(all, usual, none, baseline_first, last - weeks_back * step, step);
    }
    const auto score = [&](int from) {
      return ScoreDays(all, usual, before.Mean(), from, last, step);
    };
    const DayScores recent = score(first);
    Lanes mean = recent.Mean();
    if (step > 1) {
      const DayScores week = ScoreDays(all, usual, none, first, last, 1);
      const DayScores own = ScoreDays(all, usual, none, first, last, step);
      const Lanes others = (week.sum - own.sum) / (week.days - own.days).max(1);
      mean = mean.sign() * (mean.abs() - (others * mean.sign()).max(0)).max(0);
    }
    const Lanes errors = mean * (1 / recent.days.max(1) + 1 / before.days.max(1)).rsqrt() /
                         (1 + kUnsureDays / baseline.days.max(1));
    const Lanes newest = score(std::max(first, last + 1 - kNewestDays)).sum;
    const int spanned = (last - first) / step + 1;
    const auto fewest_recent = static_cast<float>(std::max(2, (spanned + 1) / 2));
    for (int lane = 0; lane < series.lanes; ++lane) {
      LaneShift& shift = shifts.emplace_back();
      if (recent.days[lane] < fewest_recent || newest[lane] * mean[lane] <= 0 ||
          before.days[lane] < 2 || baseline.days[lane] < static_cast<float>(fewest_baseline_days)) {
        continue;
      }
      shift = {errors[lane], before.amounts[lane] / before.days[lane],
               recent.amounts[lane] / recent.days[lane]};
    }
  }
  return shifts;
}

}  // namespace hearth::analytics
