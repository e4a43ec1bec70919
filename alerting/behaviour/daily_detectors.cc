#include "alerting/behaviour/daily_detectors.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "alerting/behaviour/describe.h"
#include "alerting/behaviour/shift.h"

namespace hearth::alerting {
namespace {

constexpr int kLongestWindow = 28;
// A series whose newest point is older than this many days has nothing new to say.
constexpr int kFreshDays = 2;
// The newest days must still show this share of the shift, or the change is over already.
constexpr double kShareStillThere = 0.4;
constexpr int kNewestDays = 3;
// A window is fitted with care when a plain mean and SD give this share of the threshold.
constexpr double kShareToLookCloser = 0.6;
// A longer window dates the change only if it is shifted by this share of the strongest one.
constexpr double kShareOfStrongest = 0.75;
// A move of the day this strong raises nothing, but can explain a busier night or a quieter
// morning.
constexpr double kStrengthToExplain = 0.6;

// The window of a slow change, and the days between it and each baseline that it is compared with.
constexpr int kSlowWindow = 14;
constexpr std::array<int, 2> kSlowGaps = {21, 70};
constexpr int kSlowReferenceDays = 28;
// Added to a series' threshold, since seasons move people too.
constexpr double kSlowExtra = 0.3;

constexpr int kFewestWeeks = 3;
constexpr int kMostWeeks = 6;
constexpr int kWeekdayReferenceWeeks = 4;
// Added to a series' threshold, since there are seven weekdays.
constexpr double kWeekdayExtra = 0.5;

bool IsFresh(const History& history, const Series& series) {
  return !series.points.empty() &&
         series.points.back().day >= std::ssize(history.days) - kFreshDays;
}

std::span<const Point> BaselineBefore(const Series& series, int day) {
  return series.Between(day - kBaselineDays, day);
}

// The windows that are worth a robust fit, by running sums. Most series have none.
std::vector<int> PromisingWindows(const Series& series, double threshold) {
  std::vector<int> windows;
  const std::span<const Point> points =
      series.Between(series.points.back().day - kLongestWindow - kBaselineDays, INT32_MAX);
  double sum = 0;
  double squares = 0;
  for (const Point& point : points) {
    sum += point.score;
    squares += point.score * point.score;
  }
  double recent = 0;
  for (int days = 1; days <= kLongestWindow && std::ssize(points) - days >= kProvisionalDays;
       ++days) {
    const Point& first = points[points.size() - days];
    if (points.back().day - first.day >= kLongestWindow) break;
    recent += first.score;
    squares -= first.score * first.score;
    const double before = points.size() - days;
    const double level = (sum - recent) / before;
    const double shift = recent / days - level;
    const double variance = (squares / before - level * level) * (1.0 / days + 1 / before);
    if (days >= series.rule->shortest && shift > 0 &&
        shift * shift >= std::pow(kShareToLookCloser * threshold, 2) * variance) {
      windows.push_back(days);
    }
  }
  return windows;
}

// The strength at which a series has something to say.
double LeastStrength(const Series& series) {
  return IsMoveOfDay(series.change) ? kStrengthToExplain : 1;
}

Shift SuddenShift(const Series& series, double scale) {
  const Rule& rule = *series.rule;
  const double threshold = rule.threshold * scale;
  const double clip = rule.clip * scale;
  Shift best;
  double best_fit = 0;
  double best_shift = 0;
  for (const int days : PromisingWindows(series, threshold * LeastStrength(series))) {
    const std::span<const Point> recent = std::span(series.points).last(days);
    const std::span<const Point> baseline = BaselineBefore(series, recent.front().day);
    if (baseline.size() < kProvisionalDays) continue;
    const Reference reference = FitReference(baseline, rule);
    const double shift = ShiftOf(recent, reference, clip);
    if (ShiftOf(recent.last(std::min(days, kNewestDays)), reference, clip) <
        kShareStillThere * shift) {
      continue;
    }
    const double strength = shift / ErrorOfShift(days, reference) / threshold;
    // The allowance for wander favours short windows. The change began earlier if a longer window
    // fits better without it, and is shifted nearly as far.
    const double fit = shift * std::sqrt(days);
    if (strength > best.strength) best_shift = shift;
    if (strength > best.strength || (fit > best_fit && shift >= kShareOfStrongest * best_shift)) {
      best_fit = fit;
      best = {&series, baseline, recent, std::max(strength, best.strength)};
    }
  }
  return best;
}

Shift SlowShift(const Series& series, double scale) {
  const Rule& rule = *series.rule;
  const int first = series.points.back().day + 1 - kSlowWindow;
  const std::span<const Point> recent = series.Between(first, INT32_MAX);
  Shift best;
  if (2 * recent.size() < kSlowWindow) return best;
  for (const int gap : kSlowGaps) {
    const std::span<const Point> baseline = BaselineBefore(series, first - gap);
    const std::span<const Point> between = series.Between(first - gap, first);
    if (std::ssize(baseline) < kSlowReferenceDays || between.empty()) continue;
    const Reference reference = FitReference(baseline, rule);
    const double shift = ShiftOf(recent, reference, rule.clip * scale);
    const double strength = shift / ErrorOfShift(static_cast<int>(recent.size()), reference) /
                            ((rule.threshold + kSlowExtra) * scale);
    // Unless the days between had started to move, the change is a sudden one.
    if (strength > best.strength && ShiftOf(between, reference, rule.clip) >= shift / 4) {
      best = {&series, baseline, recent, strength, Pace::kSlow};
    }
  }
  return best;
}

Shift WeekdayShift(const History& history, const Series& series, double scale) {
  const Rule& rule = *series.rule;
  const int newest = series.points.back().day;
  const auto on_weekday = [&](std::span<const Point> points, bool wanted) {
    std::vector<Point> kept;
    for (const Point& point : points) {
      if (((newest - point.day) % 7 == 0) == wanted) kept.push_back(point);
    }
    return kept;
  };
  Shift best;
  const std::vector<Point> weekdays =
      on_weekday(series.Between(newest - 7 * (kMostWeeks - 1), INT32_MAX), true);
  for (int weeks = kFewestWeeks; weeks <= std::ssize(weekdays); ++weeks) {
    const std::span<const Point> changed = std::span(weekdays).last(weeks);
    const std::span<const Point> recent = series.Between(changed.front().day, INT32_MAX);
    const std::span<const Point> baseline = BaselineBefore(series, changed.front().day);
    if (baseline.size() < 7 * kWeekdayReferenceWeeks) continue;
    Reference reference = FitReference(baseline, rule);
    if (changed.back().score < reference.level + reference.spread) break;
    const std::vector<Point> own = on_weekday(baseline, true);
    const std::vector<Point> others = on_weekday(recent, false);
    if (own.size() < kWeekdayReferenceWeeks || others.empty()) continue;
    // A habit of that weekday is no change, and nor is what the other days share.
    reference.level = std::max(reference.level, MeanScore(own)) +
                      std::max(0.0, MeanScore(others) - reference.level);
    reference.correlation = 0;
    const double strength = ShiftOf(changed, reference, rule.clip * scale) /
                            ErrorOfShift(weeks, reference) /
                            ((rule.threshold + kWeekdayExtra) * scale);
    if (strength > best.strength) {
      best = {&series,  baseline,      recent,
              strength, Pace::kSudden, absl::GetWeekday(history.days[newest].date)};
    }
  }
  return best;
}

template <typename FindShift>
std::vector<Finding> ScanSeries(const DetectorInput& input, FindShift find_shift) {
  std::vector<Finding> findings;
  for (const Series& series : input.series) {
    if (!IsFresh(input.history, series)) continue;
    const Shift shift = find_shift(series);
    if (shift.strength < LeastStrength(series)) continue;
    std::optional<Finding> finding = Describe(input.history, shift);
    // A weak move counts only if both ends of the day bear it out.
    if (finding && (shift.strength >= 1 || finding->evidence.size() > 1)) {
      findings.push_back(*std::move(finding));
    }
  }
  return findings;
}

}  // namespace

std::vector<Finding> DetectSuddenChange(const DetectorInput& input, Topic topic) {
  return ScanSeries(input, [&](const Series& series) {
    return series.rule->topic == topic ? SuddenShift(series, input.threshold_scale) : Shift{};
  });
}

std::vector<Finding> DetectSlowDecline(const DetectorInput& input) {
  return ScanSeries(input, [&](const Series& series) {
    // Meal times drift with the seasons, so only whole days and nights are followed for months.
    const bool whole = series.change.hours == kDayHours || series.change.hours == kNightHours;
    return series.long_term && whole ? SlowShift(series, input.threshold_scale) : Shift{};
  });
}

std::vector<Finding> DetectWeekdayChange(const DetectorInput& input) {
  return ScanSeries(input, [&](const Series& series) {
    return series.long_term ? WeekdayShift(input.history, series, input.threshold_scale) : Shift{};
  });
}

}  // namespace hearth::alerting
