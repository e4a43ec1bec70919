#include "alerting/behaviour/scan.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <optional>

#include "alerting/behaviour/span_sums.h"

namespace hearth::alerting {
namespace {

// In standard errors. It spends the budget of needless alerts: see docs/alert-quality.md.
constexpr double kThreshold = 5.7;
// Of the larger level. Less is not plain to a carer, however sure it is.
constexpr float kLeastShare = 0.25F;
// There are more short spans than long ones for chance to favour, and a routine that only slips by
// an hour empties one. So evidence is multiplied by 1 + this × ln(hours / 8).
constexpr double kWeightOfLength = 0.06;
// The most that those weights and ConcernOf can multiply it by.
constexpr double kMostWeight = 1.55;

constexpr std::array kRecentDays = {13, 10, 7, 5, 4, 3, 2};
constexpr std::array kRecentWeeks = {5, 4, 3};
// A slow change is looked for in the last two weeks, against baselines that end this long before.
constexpr int kSlowDays = 14;
constexpr std::array kSlowGaps = {70, 21};
// It takes weeks to show, so the older days are read on one morning in this many.
constexpr int kDaysBetweenSlowScans = 4;
constexpr int kDaysOfLongBaseline = 28;

// A signal is first read in a few spans, and in all of them only if it is this strong in one.
constexpr double kStrengthToLookCloser = 0.6;

struct SpanSeries {
  int length = 0;
  int apart = 0;
};

// The day, the night and the whole date, and then the spans of each series.
std::vector<Hours> SpansOf(std::initializer_list<SpanSeries> all) {
  std::vector<Hours> spans = {kDayHours, kNightHours, {}};
  for (const auto [length, apart] : all) {
    for (int first = 0; first < 24; first += apart) {
      const Hours span = {first, (first + length - 1) % 24 + 1};
      if (span != kNightHours) spans.push_back(span);
    }
  }
  return spans;
}

std::span<const Hours> FewSpans(const SignalGroup& group) {
  static const auto* const kSpans = new std::vector(SpansOf({{4, 3}, {9, 5}}));
  if (group.any_hours) return *kSpans;
  return {&group.signals.front().scope.hours, 1};
}

std::span<const Hours> AllSpans() {
  static const auto* const kSpans = new std::vector(SpansOf({{4, 1}, {7, 1}, {12, 2}}));
  return *kSpans;
}

// A long span wins when a change is clear in every span that holds it. A carer wants the hours, so
// this gives the shortest span within it that has nearly all of the move. `lanes` are one window's.
Hours Narrowest(std::span<const Hours> spans, std::span<const SpanShift> lanes, size_t widest) {
  constexpr float kShareOfMove = 0.85F;
  const auto share = [&](size_t lane) {
    return (lanes[lane].recent - lanes[lane].usual) / (lanes[widest].recent - lanes[widest].usual);
  };
  size_t best = widest;
  for (size_t lane = 0; lane < spans.size(); ++lane) {
    if (share(lane) >= kShareOfMove && spans[lane].IsWithin(spans[widest]) &&
        std::pair(-spans[lane].Length(), share(lane)) >
            std::pair(-spans[best].Length(), share(best))) {
      best = lane;
    }
  }
  return spans[best];
}

class Scanner {
 public:
  Scanner(const History& history, double threshold, const std::set<std::string>& detectors_off)
      : history_(history),
        threshold_(threshold),
        detectors_off_(detectors_off),
        looks_far_((history.days.back().date - absl::CivilDay()) % kDaysBetweenSlowScans == 0),
        signals_(ReadSignals(
            history, kSlowDays + kBaselineDays + (looks_far_ ? kSlowGaps.front() + 1 : 0))) {}

  std::vector<Shift> Run() && {
    for (const SignalGroup& group : signals_.groups) {
      ScanLately(group);
      if (looks_far_) ScanSlowly(group);
    }
    return std::move(shifts_);
  }

 private:
  int days() const { return static_cast<int>(history_.days.size()) - 1 - signals_.first_day; }

  void ScanLately(const SignalGroup& group) {
    const int first = std::max(0, days() - kRecentDays.front() - kBaselineDays);
    const int end = days() - first;
    std::vector<analytics::Window> windows;
    for (const int weeks : kRecentWeeks) {
      const int start = end - 1 - 7 * (weeks - 1);
      if (start >= kDaysOfLongBaseline) windows.push_back({start, start, 7});
    }
    for (const int recent : kRecentDays) {
      if (end - recent >= kProvisionalDays) windows.push_back({end - recent, end - recent});
    }
    if (windows.empty()) return;
    const auto scan = [&](const Signal& signal, const SpanSums& sums) {
      return Strongest(signal, sums.spans(), first, windows, Pace::kSudden,
                       sums.Measure(signal, 0, windows, kProvisionalDays));
    };
    const SpanSums few(group, FewSpans(group), first);
    std::optional<SpanSums> all;
    for (const Signal& signal : group.signals) {
      std::vector<Shift> found = scan(signal, few);
      if (group.any_hours && std::ranges::any_of(found, [](const Shift& shift) {
            return shift.strength >= kStrengthToLookCloser;
          })) {
        if (!all) all.emplace(group, AllSpans(), first);
        found = scan(signal, *all);
      }
      std::ranges::move(found, std::back_inserter(shifts_));
    }
  }

  void ScanSlowly(const SignalGroup& group) {
    const int start = days() - kSlowDays;
    if (start - kSlowGaps.back() < kDaysOfLongBaseline) return;
    // Meal times drift with the seasons, so only whole days and nights are followed for months.
    const SpanSums sums(group, FewSpans(group).first(group.any_hours ? 2 : 1), 0);
    for (const Signal& signal : group.signals) {
      for (const int gap : kSlowGaps) {
        const std::array<analytics::Window, 1> window = {{{start - gap, start}}};
        std::ranges::move(Strongest(signal, sums.spans(), 0, window, Pace::kSlow,
                                    sums.Measure(signal, std::max(0, start - gap - kBaselineDays),
                                                 window, kDaysOfLongBaseline)),
                          std::back_inserter(shifts_));
      }
    }
  }

  // Each way, for all days and for a weekday. The windows' days count from `first` of the signals'.
  std::vector<Shift> Strongest(const Signal& signal, std::span<const Hours> spans, int first,
                               std::span<const analytics::Window> windows, Pace pace,
                               std::span<const SpanShift> measured) const {
    std::array<Shift, 4> strongest;
    Change change{.scope = signal.scope, .pace = pace};
    const double least_errors = threshold_ * kStrengthOfHint / kMostWeight;
    for (size_t at = 0; at < measured.size(); ++at) {
      const auto [errors, usual, recent] = measured[at];
      if (std::abs(errors) < least_errors) continue;
      change.rises = errors > 0;
      const float move = change.rises ? recent - usual : usual - recent;
      if (!(change.rises ? signal.may_rise : signal.may_fall) ||
          move < std::max(signal.least_change,
                          IsTiming(change) ? 0 : kLeastShare * std::max(usual, recent))) {
        continue;
      }
      const analytics::Window& window = windows[at / spans.size()];
      const Hours hours = spans[at % spans.size()];
      if (!hours.IsWithin(signal.scope.hours)) continue;
      // A span that ends by morning belongs to the next date.
      const int origin =
          signals_.first_day + first + (hours.end <= kNightEndHour && !IsTiming(change) ? 1 : 0);
      change.scope.hours = hours;
      change.scope.weekday.reset();
      if (window.step > 1) {
        change.scope.weekday = absl::GetWeekday(history_.days[origin + window.first].date);
      }
      const float concern = ConcernOf(change);
      // Whatever else moves over months is more often the season than a decline.
      if (pace == Pace::kSlow && (concern <= 1 || IsTiming(change))) continue;
      const double strength = std::abs(errors) * concern / threshold_ *
                              (1 + kWeightOfLength * std::log(hours.Length() / 8.0));
      Shift& best = strongest[(change.rises ? 1 : 0) + (window.step > 1 ? 2 : 0)];
      if (strength > best.strength &&
          !detectors_off_.contains(std::string(NameOf(change).detector))) {
        best = {change, strength, origin + window.baseline_end, origin + window.first};
        if (change.scope.room.empty() || IsOfForm(change) || hours.Length() <= kHoursInNight)
          continue;
        const size_t lane = at % spans.size();
        Change narrow = change;
        narrow.scope.hours = Narrowest(spans, measured.subspan(at - lane, spans.size()), lane);
        const bool same_dates =
            (narrow.scope.hours.end <= kNightEndHour) == (hours.end <= kNightEndHour);
        if (same_dates && NameOf(narrow).kind == NameOf(change).kind &&
            NameOf(narrow).detector == NameOf(change).detector)
          best.change = narrow;
      }
    }
    std::vector<Shift> found;
    std::ranges::copy_if(strongest, std::back_inserter(found),
                         [](const Shift& shift) { return shift.strength >= kStrengthOfHint; });
    return found;
  }

  const History& history_;
  double threshold_;
  const std::set<std::string>& detectors_off_;
  bool looks_far_;
  Signals signals_;
  std::vector<Shift> shifts_;
};

}  // namespace

std::vector<Shift> ScanForShifts(const History& history, double threshold_scale,
                                 const std::set<std::string>& detectors_off) {
  if (history.days.size() <= kProvisionalDays) return {};
  return Scanner(history, kThreshold * threshold_scale, detectors_off).Run();
}

}  // namespace hearth::alerting
