#include "alerting/family/family_week.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <string_view>
#include <vector>

#include "alerting/wording/phrases.h"
#include "base/times.h"
#include "home/days/measures.h"
#include "home/days/slot_amounts.h"

namespace hearth::alerting {
namespace {

// A measure has no value until most of its hours have been observed. What was seen is known sooner.
v1::Sighting SightingOf(const History& week, const Measure& measure, std::ptrdiff_t day,
                        absl::Time now) {
  if (day < 0) return v1::SIGHTING_UNKNOWN;
  const Scope& scope = measure.scope;
  const SlotAmounts slots = AmountsOf(week, day, scope.quantity, week.FindRoom(scope.room));
  const auto within = std::span(slots.amounts)
                          .subspan(static_cast<size_t>(scope.hours.first) * kSlotsPerHour,
                                   static_cast<size_t>(scope.hours.Length()) * kSlotsPerHour);
  if (std::ranges::any_of(within, [](float amount) { return amount > 0; })) {
    return v1::SIGHTING_SEEN;
  }
  const absl::CivilHour end = absl::CivilHour(week.days[day].date) + scope.hours.end;
  if (now < absl::FromCivil(end, week.home->zone)) return v1::SIGHTING_NOT_YET;
  return std::isnan(measure.values[day]) ? v1::SIGHTING_UNKNOWN : v1::SIGHTING_NOT_SEEN;
}

}  // namespace

google::protobuf::RepeatedPtrField<v1::FamilyDay> FamilyWeek(const History& week, absl::Time now,
                                                             int count) {
  const absl::CivilDay today = week.home->DateOf(now);
  const std::vector<Measure> measures = DailyMeasures(week);
  const Measure rising = MeasureOf(week, {v1::QUANTITY_RISING_TIME});
  google::protobuf::RepeatedPtrField<v1::FamilyDay> days;
  for (absl::CivilDay date = today; date > today - count; --date) {
    const auto held = std::ranges::find(week.days, date, &Day::date);
    const std::ptrdiff_t index = held == week.days.end() ? -1 : held - week.days.begin();
    const auto sighting = [&](std::string_view id) {
      const auto measure = std::ranges::find(measures, id, &Measure::id);
      return measure == measures.end() ? v1::SIGHTING_UNSPECIFIED
                                       : SightingOf(week, *measure, index, now);
    };
    v1::FamilyDay& day = *days.Add();
    day.set_date(FormatDate(date));
    if (index >= 0 && !std::isnan(rising.values[index])) {
      day.set_rising_time(SayClock(rising.values[index]));
    }
    day.set_breakfast(sighting("breakfast"));
    day.set_lunch(sighting("lunch"));
    day.set_evening_meal(sighting("evening_meal"));
    day.set_outing(sighting("outings"));
  }
  return days;
}

}  // namespace hearth::alerting
