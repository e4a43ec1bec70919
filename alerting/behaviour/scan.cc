#include "alerting/behaviour/scan.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "alerting/behaviour/signals.h"

namespace hearth::alerting {
namespace {

// In standard errors. It spends the budget of needless alerts: see docs/alert-quality.md.
constexpr double kThreshold = 5.7;
// Less is not plain to a carer, however sure it is.
constexpr float kLeastShare = 0.25F;
// There are more short spans than long ones for chance to favour, and a routine that only slips by
// an hour empties one. So evidence is multiplied by 1 + this × ln(hours / 8).
constexpr double kWeightOfLength = 0.06;
// The most that those weights and ConcernOf can multiply it by.
constexpr double kMostWeight = 1.45;

constexpr std::array kRecentDays = {13, 10, 7, 5, 4, 3, 2};
constexpr std::array kRecentWeeks = {5, 4, 3};
// A slow change is looked for in the last two weeks, against baselines that end this long before.
constexpr int kSlowDays = 14;
constexpr std::array kSlowGaps = {70, 21};
// It takes weeks to show, so the older days are read on one morning in this many.
constexpr int kDaysBetweenSlowScans = 4;
constexpr int kDaysOfLongBaseline = 28;

// The day, the night, the whole date, and every span of 4, 7 or 12 hours.
std::vector<Hours> AllSpans() {
  std::vector<Hours> spans = {kDayHours, kNightHours, {}};
  for (const auto& [length, apart] : {std::pair(4, 1), {7, 1}, {12, 2}}) {
    for (int first = 0; first < 24; first += apart) {
      const Hours span = {first, (first + length - 1) % 24 + 1};
      if (span != kNightHours) spans.push_back(span);
    }
  }
  return spans;
}

// A long span wins when a change is clear in every span that holds it. A carer wants the hours, so
// this gives the shortest span within it that has nearly all of the move. `lanes` are one window's.
Hours Narrowest(std::span<const Hours> spans, std::span<const analytics::LaneShift> lanes,
                size_t widest) {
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
    static const auto* const kSpans = new std::vector(AllSpans());
    for (const Signal& signal : signals_.all) {
      const std::span<const Hours> spans =
          signal.any_hours ? std::span<const Hours>(*kSpans) : std::span(&signal.scope.hours, 1);
      ScanLately(signal, spans);
      // Meal times drift with the seasons, so only whole days and nights are followed for months.
      if (looks_far_) ScanSlowly(signal, spans.first(std::min<size_t>(spans.size(), 2)));
    }
    return std::move(shifts_);
  }

 private:
  int days() const { return static_cast<int>(history_.days.size()) - 1 - signals_.first_day; }

  void ScanLately(const Signal& signal, std::span<const Hours> spans) {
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
    Keep(signal, spans, first, windows, Pace::kSudden,
         MeasureShifts(SumSpans(signal, spans, first), signal.steadying, 0, windows,
                       kProvisionalDays));
  }

  void ScanSlowly(const Signal& signal, std::span<const Hours> spans) {
    const int start = days() - kSlowDays;
    if (start - kSlowGaps.back() < kDaysOfLongBaseline) return;
    const analytics::DailyLanes series = SumSpans(signal, spans, 0);
    for (const int gap : kSlowGaps) {
      const std::vector<analytics::Window> window = {{start - gap, start}};
      Keep(signal, spans, 0, window, Pace::kSlow,
           MeasureShifts(series, signal.steadying, std::max(0, start - gap - kBaselineDays), window,
                         kDaysOfLongBaseline));
    }
  }

  // The windows' days count from `first` of the signals'.
  void Keep(const Signal& signal, std::span<const Hours> spans, int first,
            std::span<const analytics::Window> windows, Pace pace,
            std::span<const analytics::LaneShift> measured) {
    std::array<Shift, 4> strongest;
    Change change{.scope = signal.scope, .pace = pace};
    const bool may_hint = IsOfForm(change) || change.scope.room.empty();
    const double least_errors = threshold_ * (may_hint ? kStrengthOfHint : 1) / kMostWeight;
    for (size_t at = 0; at < measured.size(); ++at) {
      const auto [errors, usual, recent] = measured[at];
      if (std::abs(errors) < least_errors) continue;
      change.rises = errors > 0;
      const float move = change.rises ? recent - usual : usual - recent;
      if (!(change.rises ? signal.may_rise : signal.may_fall) ||
          move < std::max(signal.least_change, IsTiming(change) ? 0 : kLeastShare * usual)) {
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
    std::ranges::copy_if(strongest, std::back_inserter(shifts_),
                         [](const Shift& shift) { return shift.strength >= kStrengthOfHint; });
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
