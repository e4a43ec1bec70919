#include "alerting/behaviour/describe.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "alerting/behaviour/plain_measures.h"
#include "alerting/episodes/evidence.h"
#include "alerting/wording/phrases.h"
#include "analytics/statistics/moments.h"
#include "base/times.h"

namespace hearth::alerting {
namespace {

// A room is named in a finding about the whole home when it changed by this share of the room that
// changed most.
constexpr double kShareOfNamedRoom = 0.4;

bool IsReadOn(const History& history, const Shift& shift, int day) {
  return !shift.weekday || absl::GetWeekday(history.days[day].date) == shift.weekday;
}

std::vector<double> ValuesOn(const History& history, const Shift& shift,
                             std::span<const Point> points, std::span<const double> values) {
  std::vector<double> kept;
  for (const Point& point : points) {
    if (IsReadOn(history, shift, point.day) && !std::isnan(values[point.day])) {
      kept.push_back(values[point.day]);
    }
  }
  return kept;
}

double MeanOfValues(std::span<const double> values) {
  return std::reduce(values.begin(), values.end()) / values.size();
}

// Whether the plain measure goes up with the change.
double SignOf(Direction direction) {
  return direction == Direction::kMore || direction == Direction::kLater ||
                 direction == Direction::kOut
             ? 1
             : -1;
}

std::optional<v1::Evidence> EvidenceOf(const History& history, const Shift& shift,
                                       const Measure& measure) {
  const std::vector<double> usual = ValuesOn(history, shift, shift.reference, measure.values);
  const std::vector<double> recent = ValuesOn(history, shift, shift.recent, measure.values);
  if (usual.empty() || recent.empty()) return std::nullopt;
  const bool clock = measure.unit == "clock";
  std::vector<DatedValue> days;
  for (int day = shift.reference.front().day; day <= shift.recent.back().day; ++day) {
    if (!IsReadOn(history, shift, day) || std::isnan(measure.values[day])) continue;
    const bool is_set_aside = day <= shift.reference.back().day &&
                              !std::ranges::binary_search(shift.reference, day, {}, &Point::day);
    if (!is_set_aside) days.push_back({history.days[day].date, measure.values[day]});
  }
  const int changed =
      shift.pace == Pace::kSlow ? shift.reference.back().day + 1 : shift.recent.front().day;
  const v1::Evidence evidence =
      MakeEvidence({.measure = shift.weekday ? fmt::format("{} on {}s", measure.label,
                                                           WeekdayName(*shift.weekday))
                                             : measure.label,
                    .unit = measure.unit,
                    .recent = clock ? analytics::QuantileOf(recent, 0.5) : MeanOfValues(recent),
                    .strength = shift.strength,
                    .baseline = std::span(days).first(usual.size()),
                    .since = std::span(days).subspan(usual.size()),
                    .usual_is_median = clock,
                    .settled_days = size_t{kSettledDays} / (shift.weekday ? 7 : 1),
                    .change_date = history.days[changed].date});
  const Rule& rule = *shift.series->rule;
  if (SignOf(shift.series->change.direction) * (evidence.recent() - evidence.usual()) <
      std::max(rule.least_change, rule.least_share * evidence.usual())) {
    return std::nullopt;
  }
  return evidence;
}

std::vector<std::string> RoomsOf(const History& history, const Shift& shift) {
  const Change& change = shift.series->change;
  if (!change.room.empty()) return {change.room};
  if (change.direction != Direction::kMore && change.direction != Direction::kLess) return {};
  std::vector<std::pair<double, std::string>> changed;
  for (size_t room = 0; room < history.rooms.size(); ++room) {
    const std::vector<double> minutes = MinutesInRoom(history, room, change.hours);
    const double by = SignOf(change.direction) *
                      (MeanOfValues(ValuesOn(history, shift, shift.recent, minutes)) -
                       MeanOfValues(ValuesOn(history, shift, shift.reference, minutes)));
    if (by > 0) changed.emplace_back(by, history.rooms[room]);
  }
  std::ranges::sort(changed, std::greater());
  std::vector<std::string> rooms;
  for (const auto& [by, room] : changed) {
    if (by >= kShareOfNamedRoom * changed.front().first) rooms.push_back(room);
  }
  return rooms;
}

std::string KindOf(const Shift& shift) {
  if (shift.pace == Pace::kSlow) return std::string(kSlowDeclineKind);
  if (shift.weekday) return "WEEKDAY_CHANGE";
  const Change& change = shift.series->change;
  switch (change.direction) {
    case Direction::kMore:
      if (change.hours != kNightHours) return change.room.empty() ? "RESTLESS" : "MORE_ROOM_USE";
      return change.room == "Bathroom" ? "NIGHT_BATHROOM" : "NIGHT_ACTIVITY";
    case Direction::kLess:
      return change.room.empty() ? "LESS_ACTIVE" : "LESS_ROOM_USE";
    case Direction::kSlower:
      return "LESS_MOVEMENT";
    case Direction::kLater:
      return "LATER_DAY";
    case Direction::kEarlier:
      return "EARLIER_DAY";
    case Direction::kOut:
      return "MORE_TIME_OUT";
    default:
      return "LESS_TIME_OUT";
  }
}

// Slots are ten minutes long, so a long time is not said to the minute.
std::string FigureOf(double value, const std::string& unit) {
  if (unit == "clock") return SayClock(std::round(12 * value) / 12);
  if (unit != "minutes") return fmt::format("{:g}", std::round(10 * value) / 10);
  const int step = value < 30 ? 1 : 5;
  return SayLength(absl::Minutes(step * std::lround(value / step)));
}

// "Bathroom visits at night: 4.5 a night over the last 2 nights, up from the usual 1.2."
std::string SentenceOf(const History& history, const Shift& shift, const v1::Evidence& evidence) {
  const Change& change = shift.series->change;
  const bool rises = SignOf(change.direction) > 0;
  const bool clock = evidence.unit() == "clock";
  const std::string period = change.hours == kNightHours ? "night" : "day";
  std::string now = FigureOf(evidence.recent(), evidence.unit());
  if (clock) {
    now = "about " + now;
  } else if (evidence.recent() == 0) {
    now = "none";
  } else {
    now += change.direction == Direction::kSlower ? " " + evidence.unit() : " a " + period;
  }
  const int days = shift.recent.back().day - shift.recent.front().day + 1;
  const std::string over =
      shift.weekday ? fmt::format("{} weeks", (days + 6) / 7) : fmt::format("{} {}s", days, period);
  const std::string usual = FigureOf(evidence.usual(), evidence.unit());
  const char* const way =
      clock ? (rises ? "later than" : "earlier than") : (rises ? "up from" : "down from");
  if (shift.pace == Pace::kSudden) {
    return fmt::format("{}: {} over the last {}, {} the usual {}.", evidence.measure(), now, over,
                       way, usual);
  }
  const int64_t weeks_ago = (std::ssize(history.days) - shift.reference.back().day) / 7;
  return fmt::format("{}: {} over the last {}. It has {} slowly, and was {} until {} weeks ago.",
                     evidence.measure(), now, over, rises ? "risen" : "fallen", usual, weeks_ago);
}

}  // namespace

std::optional<Finding> Describe(const History& history, const Shift& shift) {
  Change change = shift.series->change;
  Finding finding;
  for (const Measure& measure : PlainMeasures(history, change)) {
    std::optional<v1::Evidence> evidence = EvidenceOf(history, shift, measure);
    if (!evidence) continue;
    if (!finding.summary.empty()) finding.summary += " ";
    finding.summary += SentenceOf(history, shift, *evidence);
    finding.evidence.push_back(*std::move(evidence));
  }
  if (finding.evidence.empty()) return std::nullopt;

  if (change.direction == Direction::kIn) {
    finding.summary += " If they go out as before, check the door's sensor.";
  }
  finding.kind = KindOf(shift);
  // These two are early signs of an infection, and should not wait for the week.
  if (finding.kind == "NIGHT_BATHROOM" ||
      (finding.kind == "LESS_ACTIVE" && change.hours == kDayHours)) {
    finding.severity = v1::ALERT_SEVERITY_WARNING;
  }
  finding.rooms = RoomsOf(history, shift);
  change.weekday = shift.weekday;
  finding.subject = SubjectOf(change);
  return finding;
}

}  // namespace hearth::alerting
