#include "alerting/assessment/period.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <stdexcept>
#include <utility>

#include "absl/strings/ascii.h"
#include "analytics/statistics/moments.h"
#include "base/amounts.h"
#include "base/times.h"

namespace hearth::alerting {
namespace {

bool IsOfOutings(const Scope& scope) {
  return scope.quantity == v1::QUANTITY_OUTINGS || scope.quantity == v1::QUANTITY_TIME_OUT;
}

// Nobody comes and goes through a quarter of most days. Such a sensor sees people pass by indoors,
// and then every rest lies between two uses of the door.
bool IsDoorAlwaysInUse(const History& lived) {
  int days = 0;
  int busy = 0;
  for (const Day& day : lived.days) {
    if (!day.IsObserved()) continue;
    const auto slots = std::ranges::count_if(
        day.summary->slots, [](const HomeSlot& slot) { return slot.outside_doors > 0; });
    ++days;
    busy += slots > kSlotsPerDay / 4 ? 1 : 0;
  }
  return 2 * busy > days;
}

}  // namespace

Spread::Spread(Measure of) : measure(std::move(of)) {
  std::vector<double> values;
  std::ranges::copy_if(measure.values, std::back_inserter(values),
                       [](double value) { return !std::isnan(value); });
  if (values.empty()) return;
  seen = static_cast<int>(values.size());
  median = analytics::QuantileOf(values, 0.5);
  low = analytics::QuantileOf(values, 0.1);
  high = analytics::QuantileOf(values, 0.9);
}

int Spread::CountFrom(double least) const {
  return static_cast<int>(
      std::ranges::count_if(measure.values, [&](double value) { return value >= least; }));
}

std::string Spread::Say(double value) const { return SayAmount(value, measure.unit); }

AssessedPeriod::AssessedPeriod(const History& lived)
    : lived_(lived), is_door_believed_(!IsDoorAlwaysInUse(lived)) {
  for (std::ptrdiff_t day = 0; day < std::ssize(lived.days); ++day) {
    timelines_.push_back(TimelineOf(lived, day, is_door_believed_));
  }
  for (Measure& measure : EveryDailyMeasure(lived)) {
    if (!is_door_believed_ && IsOfOutings(measure.scope)) std::ranges::fill(measure.values, NAN);
    spreads_.emplace_back(std::move(measure));
  }
}

const Spread& AssessedPeriod::operator[](std::string_view id) const {
  const auto found =
      std::ranges::find_if(spreads_, [&](const Spread& each) { return each.measure.id == id; });
  if (found == spreads_.end()) throw std::logic_error(fmt::format("no measure {}", id));
  return *found;
}

std::string AssessedPeriod::SayRange(const Spread& spread, std::string_view noun) {
  const std::string low = spread.Say(spread.low);
  const std::string high = spread.Say(spread.high);
  if (low == high) return fmt::format("Most {}s {}.", noun, high);
  // "2 to 5 visits" says its unit once.
  const bool is_count =
      spread.measure.unit != "clock" && !high.ends_with("min") && !high.ends_with("hours");
  return fmt::format("Most {}s {} to {}.", noun, is_count ? low.substr(0, low.find(' ')) : low,
                     high);
}

std::string AssessedPeriod::SaySeen(const Spread& spread, std::string_view noun) const {
  return fmt::format("Seen on {} of the {}.", spread.seen, FormatCount(days(), noun));
}

std::string AssessedPeriod::SayDates(std::span<const int> days) const {
  const auto say = [&](int day) {
    const absl::CivilDay date = lived_.days[day].date;
    const absl::TimeZone utc = absl::UTCTimeZone();
    return fmt::format("{} {}", date.day(),
                       absl::FormatTime("%b", absl::FromCivil(date, utc), utc));
  };
  std::vector<std::string> runs;
  for (size_t first = 0, last = 0; first < days.size(); first = ++last) {
    while (last + 1 < days.size() && days[last + 1] == days[last] + 1) ++last;
    runs.push_back(say(days[first]) + (last == first ? "" : " to " + say(days[last])));
  }
  return SayList(runs);
}

std::string AssessedPeriod::WhyUnknown(const Spread& spread, std::string_view noun) const {
  const Scope& scope = spread.measure.scope;
  if (!scope.room.empty() && lived_.FindRoom(scope.room) < 0) {
    return fmt::format("No sensor has reported from the {}.", absl::AsciiStrToLower(scope.room));
  }
  if (IsOfOutings(scope) && !is_door_believed_) {
    return "An outside door's sensor fires through over a quarter of most days, so it may be "
           "seeing "
           "movement indoors. Check where it is.";
  }
  if (IsOfOutings(scope) && std::ranges::all_of(lived_.days, [](const Day& day) {
        return day.whole.out_observed.none();
      })) {
    return "That takes a sensor on an outside door, and working sensors in the main rooms.";
  }
  return fmt::format("It could be seen on {} of the {}, and it takes {}.", spread.seen,
                     FormatCount(days(), noun), kFewestAssessedDays);
}

void AssessedPeriod::Report(const Spread& spread, std::string_view what, std::string_view noun,
                            const std::string& sentence, const std::string& evidence,
                            v1::AssessmentTopic& topic) const {
  if (!spread.IsKnown()) {
    return AddUnknown(fmt::format("Hearth cannot tell {}.", what), WhyUnknown(spread, noun), topic);
  }
  // The days that were seen may not be like the rest.
  const std::string doubt =
      2 * spread.seen < days() ? fmt::format(" Most {}s could not be seen.", noun) : "";
  AddFinding(sentence + doubt, evidence + " " + SaySeen(spread, noun), topic);
}

void AssessedPeriod::Chart(std::initializer_list<std::string_view> ids,
                           v1::AssessmentTopic& topic) const {
  for (const std::string_view id : ids) {
    const Spread& spread = (*this)[id];
    if (spread.seen == 0) continue;
    v1::MeasureSeries& series = *topic.add_measures();
    series.set_id(spread.measure.id);
    series.set_label(spread.measure.label);
    series.set_unit(spread.measure.unit);
    analytics::Moments moments;
    for (int day = 0; day < days(); ++day) {
      const double value = spread.measure.values[day];
      if (std::isnan(value)) continue;
      moments.Add(value);
      v1::DayValue& added = *series.add_days();
      added.set_date(FormatDate(lived_.days[day].date));
      added.set_value(value);
    }
    if (!spread.IsKnown()) continue;
    v1::Usual& usual = *series.mutable_usual();
    usual.set_median(spread.median);
    usual.set_low(spread.low);
    usual.set_high(spread.high);
    usual.set_typical(IsClockTime(spread.measure.scope.quantity) ? spread.median : moments.mean());
    usual.set_start_date(FormatDate(lived_.days.front().date));
    usual.set_end_date(FormatDate(lived_.days.back().date));
  }
}

v1::AssessmentTopic NewTopic(const std::string& id, const std::string& title) {
  v1::AssessmentTopic topic;
  topic.set_id(id);
  topic.set_title(title);
  return topic;
}

void AddFinding(const std::string& sentence, const std::string& evidence,
                v1::AssessmentTopic& topic) {
  v1::AssessmentFinding& finding = *topic.add_findings();
  finding.set_sentence(sentence);
  finding.set_evidence(evidence);
}

void AddUnknown(const std::string& sentence, const std::string& evidence,
                v1::AssessmentTopic& topic) {
  AddFinding(sentence, evidence, topic);
  topic.mutable_findings()->rbegin()->set_unknown(true);
}

std::string SayAmount(double value, std::string_view unit) {
  if (unit == "clock") return FormatAmount(value, unit);
  const int64_t whole = std::lround(value);
  if (unit != "minutes" || whole < 120) return FormatAmount(static_cast<double>(whole), unit);
  return whole % 60 == 0 ? FormatCount(whole / 60, "hour")
                         : fmt::format("{} h {} min", whole / 60, whole % 60);
}

std::string SayList(std::span<const std::string> items) {
  if (items.size() < 2) return items.empty() ? "" : items.front();
  return fmt::format("{} and {}", fmt::join(items.first(items.size() - 1), ", "), items.back());
}

}  // namespace hearth::alerting
