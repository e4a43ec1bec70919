#include "alerting/behaviour/describe.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "absl/strings/ascii.h"
#include "alerting/wording/phrases.h"
#include "base/times.h"

namespace hearth::alerting {
namespace {

// Less is not worth a call: this share of the larger level, and these amounts a day.
constexpr double kLeastPlainShare = 0.2;
constexpr double kLeastCountMove = 0.9;
constexpr double kLeastMinutesMove = 10;
constexpr double kLeastClockMove = 0.75;
// A change may have begun this many days before the window that it was found in.
constexpr int kMostDaysEarlier = 28;
// A change is slow if the days before the newest had already gone this share of the way, and the
// older half of them half as far.
constexpr double kShareOfSlowChange = 0.25;
// A finding about the whole home names each room that moved by this share of the one that moved
// most.
constexpr double kShareOfNamedRoom = 0.4;
// A change goes on while its newest days keep this share of it.
constexpr double kShareOfLastingChange = 0.75;

struct Levels {
  double usual = NAN;
  double recent = NAN;
  double move = NAN;         // Positive in the direction of the change.
  double steady_move = NAN;  // The same, had the furthest day gone only as far as the next.
};

Levels LevelsOf(const History& history, const Shift& shift, const Measure& measure) {
  const auto usual =
      DaysBetween(history, measure, shift.baseline_end - kBaselineDays, shift.baseline_end);
  auto recent = DaysBetween(history, measure, shift.first, INT32_MAX);
  if (usual.size() < 2 || recent.size() < 2) return {};
  const bool clock = IsClockTime(measure.scope.quantity);
  Levels levels{Typical(usual, clock), Typical(recent, clock)};
  const double way = shift.change.rises ? 1 : -1;
  levels.move = way * (levels.recent - levels.usual);
  std::ranges::sort(recent, std::greater(), [&](const DatedValue& day) { return way * day.value; });
  recent[0] = recent[1];
  levels.steady_move = way * (Typical(recent, clock) - levels.usual);
  return levels;
}

// As a multiple of the least that is worth a call, or NaN.
double PlainSize(const History& history, const Shift& shift, const Measure& measure) {
  const Levels levels = LevelsOf(history, shift, measure);
  if (IsClockTime(measure.scope.quantity)) return levels.steady_move / kLeastClockMove;
  const v1::Quantity quantity = measure.scope.quantity;
  const double least = quantity == v1::QUANTITY_VISIT_LENGTH || quantity == v1::QUANTITY_OUTINGS
                           ? 0.1
                       : measure.unit == "minutes" ? kLeastMinutesMove
                                                   : kLeastCountMove;
  return levels.steady_move /
         std::max(kLeastPlainShare * std::max(levels.usual, levels.recent), least);
}

std::vector<Measure> PlainMeasures(const History& history, const Scope& scope) {
  if (scope.quantity != kDayPhase) return {MeasureOf(history, scope)};
  return {MeasureOf(history, {.quantity = v1::QUANTITY_RISING_TIME, .weekday = scope.weekday}),
          MeasureOf(history, {.quantity = v1::QUANTITY_BED_TIME, .weekday = scope.weekday})};
}

// Where the run of days that are nearer the new level than the old weighs most.
int OnsetOf(const History& history, const Shift& shift, const Measure& measure) {
  const Levels levels = LevelsOf(history, shift, measure);
  const double midway = (levels.usual + levels.recent) / 2;
  const double way = (shift.change.rises ? 1 : -1) / levels.move;
  const int earliest = std::max(shift.first - kMostDaysEarlier, kProvisionalDays);
  int onset = shift.first;
  double run = 0;
  double heaviest = 0;
  for (int day = static_cast<int>(measure.values.size()) - 1, seen = 0; day >= earliest; --day) {
    if (std::isnan(measure.values[day])) continue;
    run += std::clamp(way * (measure.values[day] - midway), -1.0, 1.0);
    if (++seen < 2 || run <= heaviest) continue;
    heaviest = run;
    onset = day;
  }
  return onset;
}

// A room's use is given in visits or in minutes. Returns false if they tell opposite stories, as
// when visits run into each other: that is a change of form.
bool ChooseVisitsOrMinutes(const History& history, Shift& shift, Measure& measure) {
  Scope& scope = shift.change.scope;
  const bool is_visits = scope.quantity == v1::QUANTITY_VISITS;
  if (scope.room.empty() || (!is_visits && scope.quantity != v1::QUANTITY_MINUTES)) return true;
  Scope other_scope = scope;
  other_scope.quantity = is_visits ? v1::QUANTITY_MINUTES : v1::QUANTITY_VISITS;
  Measure other = MeasureOf(history, other_scope);
  const double size = PlainSize(history, shift, measure);
  const double other_size = PlainSize(history, shift, other);
  if (is_visits) return other_size >= 0;
  // Carers count visits to the bathroom.
  if (other_size >= 1 && (size < 1 || (scope.room == "Bathroom" && 2 * other_size >= size))) {
    scope = other_scope;
    measure = std::move(other);
  }
  return true;
}

std::vector<std::string> RoomsOf(const History& history, const Shift& shift) {
  Scope scope = shift.change.scope;
  if (!scope.room.empty()) return {scope.room};
  if (scope.quantity != v1::QUANTITY_MINUTES) return {};
  std::vector<std::pair<double, std::string>> moved;
  for (const std::string& room : history.rooms) {
    scope.room = room;
    const Levels levels = LevelsOf(history, shift, MeasureOf(history, scope));
    // In square roots, so that a room which is always busy does not always lead.
    const double by = levels.move / (std::sqrt(levels.usual) + std::sqrt(levels.recent));
    if (by > 0) moved.emplace_back(IsPassedThrough(room) ? by / 2 : by, room);
  }
  std::ranges::sort(moved, std::greater());
  std::vector<std::string> rooms;
  for (const auto& [by, room] : moved) {
    if (by >= kShareOfNamedRoom * moved.front().first) rooms.push_back(room);
  }
  return rooms;
}

std::string FigureOf(double value, const std::string& unit) {
  if (unit == "clock") return SayClock(std::round(12 * value) / 12);
  if (unit != "minutes") {
    return fmt::format("{:g}", value < 10 ? std::round(10 * value) / 10 : std::round(value));
  }
  if (value > 0 && value < 1) return "under a minute";
  const int step = value < 30 ? 1 : 5;
  return SayLength(absl::Minutes(step * std::lround(value / step)));
}

// "Bathroom visits at night: 4.5 a night over the last 2 nights, up from the usual 1.2."
std::string SentenceOf(const History& history, const Shift& shift, const v1::Evidence& evidence) {
  const auto& [scope, rises, pace] = shift.change;
  const bool clock = evidence.unit() == "clock";
  const std::string period = scope.hours.IsWithin(kNightHours) ? "night" : "day";
  std::string now = FigureOf(evidence.recent(), evidence.unit());
  if (clock || scope.quantity == v1::QUANTITY_VISIT_LENGTH) {
    now = "about " + now;
  } else if (evidence.recent() == 0) {
    now = "none";
  } else {
    now += (evidence.unit() == "activations" ? " movements a " : " a ") + period;
  }
  const absl::CivilDay last =
      ParseDate(evidence.days().rbegin()->date()).value_or(absl::CivilDay());
  const int64_t days = last - history.days[shift.first].date + 1;
  const std::string over =
      scope.weekday ? fmt::format("{} weeks", (days + 6) / 7) : fmt::format("{} {}s", days, period);
  const std::string usual = FigureOf(evidence.usual(), evidence.unit());
  if (pace == Pace::kSlow) {
    return fmt::format("{}: {} over the last {}. It has {} slowly, and was {} until {} weeks ago.",
                       evidence.measure(), now, over, rises ? "risen" : "fallen", usual,
                       (std::ssize(history.days) - shift.baseline_end) / 7);
  }
  const char* const way =
      clock ? (rises ? "later than" : "earlier than") : (rises ? "up from" : "down from");
  return fmt::format("{}: {} over the last {}, {} the usual {}.", evidence.measure(), now, over,
                     way, usual);
}

}  // namespace

std::vector<DatedValue> DaysBetween(const History& history, const Measure& measure, int first,
                                    int end) {
  std::vector<DatedValue> days;
  for (int day = std::max(first, 0); day < end && day < std::ssize(history.days); ++day) {
    if (!std::isnan(measure.values[day]))
      days.push_back({history.days[day].date, measure.values[day]});
  }
  return days;
}

bool Ground(const History& history, Shift& shift) {
  std::vector<Measure> measures = PlainMeasures(history, shift.change.scope);
  if (!ChooseVisitsOrMinutes(history, shift, measures.front())) return false;
  const auto shows = [&](const Measure& measure) {
    return PlainSize(history, shift, measure) >= 1;
  };
  const auto showing = std::ranges::find_if(measures, shows);
  // A broken night makes bed time later and rising earlier, so a hint that the day has moved needs
  // the other end.
  const Measure& telling = shift.change.rises ? measures.front() : measures.back();
  if (showing == measures.end() || (shift.strength < 1 && !shows(telling))) return false;
  if (shift.change.pace == Pace::kSlow) {
    const Levels levels = LevelsOf(history, shift, *showing);
    const auto way_gone = [&](int first, int end) {
      const auto days = DaysBetween(history, *showing, first, end);
      return days.empty() ? NAN
                          : (Typical(days, false) - levels.usual) / (levels.recent - levels.usual);
    };
    const int middle = (shift.baseline_end + shift.first) / 2;
    return way_gone(shift.baseline_end, shift.first) >= kShareOfSlowChange &&
           way_gone(shift.baseline_end, middle) >= kShareOfSlowChange / 2;
  }
  const Shift found = shift;
  shift.first = shift.baseline_end = OnsetOf(history, shift, *showing);
  if (!shows(*showing)) shift = found;
  return true;
}

bool GoesOnFrom(const History& history, const Shift& shift, int day) {
  Shift lately = shift;
  lately.first = std::max(shift.first, day);
  return std::ranges::any_of(PlainMeasures(history, shift.change.scope), [&](const Measure& plain) {
    return PlainSize(history, lately, plain) >= 1 &&
           LevelsOf(history, lately, plain).move >=
               kShareOfLastingChange * LevelsOf(history, shift, plain).move;
  });
}

std::optional<v1::Evidence> EvidenceOf(const History& history, const Shift& shift,
                                       const Measure& measure) {
  const Levels levels = LevelsOf(history, shift, measure);
  if (std::isnan(levels.move)) return std::nullopt;
  const bool is_slow = shift.change.pace == Pace::kSlow;
  v1::Evidence evidence = MakeEvidence(
      {.measure = measure.label,
       .unit = measure.unit,
       .recent = levels.recent,
       .strength = shift.strength,
       .baseline =
           DaysBetween(history, measure, shift.baseline_end - kBaselineDays, shift.baseline_end),
       .since = DaysBetween(history, measure, shift.baseline_end, INT32_MAX),
       .usual_is_median = IsClockTime(measure.scope.quantity),
       .settled_days = static_cast<size_t>(measure.scope.weekday ? kSettledDays / 7 : kSettledDays),
       .change_date = history.days[is_slow ? shift.baseline_end : shift.first].date});
  *evidence.mutable_scope() = ToProto(measure.scope);
  evidence.set_detector(std::string(NameOf(shift.change).detector));
  return evidence;
}

std::optional<Finding> Describe(const History& history, const Shift& shift) {
  Finding finding{.kind = std::string(NameOf(shift.change).kind)};
  for (const Measure& measure : PlainMeasures(history, shift.change.scope)) {
    std::optional<v1::Evidence> evidence = EvidenceOf(history, shift, measure);
    const bool is_one_end = shift.change.scope.quantity == kDayPhase;
    if (!evidence || (is_one_end && PlainSize(history, shift, measure) < 1)) continue;
    if (finding.evidence.empty()) finding.subject = measure.id;
    finding.summary +=
        (finding.evidence.empty() ? "" : " ") + SentenceOf(history, shift, *evidence);
    finding.evidence.push_back(*std::move(evidence));
  }
  if (finding.evidence.empty()) return std::nullopt;
  if (IsWarning(shift.change)) finding.severity = v1::ALERT_SEVERITY_WARNING;
  finding.rooms = RoomsOf(history, shift);
  if (shift.change.scope.room.empty() && !finding.rooms.empty()) {
    finding.summary += fmt::format(" The change is clearest in the {}.",
                                   absl::AsciiStrToLower(finding.rooms.front()));
  }
  if (finding.kind == "LESS_TIME_OUT") {
    finding.summary += " If they go out as before, check the door's sensor.";
  }
  return finding;
}

}  // namespace hearth::alerting
