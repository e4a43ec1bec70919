#include "home/days/measures.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "base/weekdays.h"
#include "home/days/sleep.h"
#include "home/days/slot_amounts.h"

namespace hearth {
namespace {

struct NamedScope {
  std::string_view id;
  Scope scope;
  std::string_view label = {};  // If the scope's own words will not do.
};

const std::vector<NamedScope>& CarersMeasures() {
  using enum v1::Quantity;
  static const auto* const measures = new std::vector<NamedScope>{
      {"night_bathroom_visits", {QUANTITY_VISITS, "Bathroom", kNightHours}},
      {"night_activity", {QUANTITY_MINUTES, "", kNightHours}},
      {"rising_time", {QUANTITY_RISING_TIME}},
      {"bed_time", {QUANTITY_BED_TIME}},
      {"sleep", {QUANTITY_SLEEP}},
      {"sleep_breaks", {QUANTITY_SLEEP_BREAKS}},
      {"breakfast", {QUANTITY_MINUTES, "Kitchen", {5, 11}}, "Kitchen use for breakfast"},
      {"lunch", {QUANTITY_MINUTES, "Kitchen", {11, 16}}, "Kitchen use for lunch"},
      {"evening_meal", {QUANTITY_MINUTES, "Kitchen", {16, 21}}, "Kitchen use for the evening meal"},
      {"kitchen_use", {QUANTITY_MINUTES, "Kitchen", kDayHours}},
      {"day_bathroom_visits", {QUANTITY_VISITS, "Bathroom", kDayHours}},
      {"washing", {QUANTITY_LONGEST_STAY, "Bathroom", kDayHours}, "Washing: longest bathroom stay"},
      {"outings", {QUANTITY_OUTINGS, "", kDayHours}},
      {"time_out", {QUANTITY_TIME_OUT, "", kDayHours}},
      {"room_changes", {QUANTITY_ROOM_CHANGES, "", kDayHours}},
      {"company", {QUANTITY_COMPANY}},
      {"overall_activity", {QUANTITY_MINUTES, "", kDayHours}},
  };
  return *measures;
}

struct Wording {
  std::string name;
  std::string unit;
};

Wording WordingOf(const Scope& scope) {
  const std::string& room = scope.room;
  switch (scope.quantity) {
    case v1::QUANTITY_VISITS:
      return {room + " visits", "visits"};
    case v1::QUANTITY_VISIT_LENGTH:
      return {fmt::format("Length of a visit to the {}", absl::AsciiStrToLower(room)), "minutes"};
    case v1::QUANTITY_LONGEST_STAY:
      return {"Longest stay in the " + absl::AsciiStrToLower(room), "minutes"};
    case v1::QUANTITY_ACTIVATIONS:
      return {room.empty() ? "Movement" : room + " movement", "activations"};
    case v1::QUANTITY_SENSOR_USES:
      return {fmt::format("Use of \"{}\"", scope.sensor), "times"};
    case v1::QUANTITY_ROOM_CHANGES:
      return {"Changes of room", "times"};
    case v1::QUANTITY_OUTINGS:
      return {"Outings", "outings"};
    case v1::QUANTITY_TIME_OUT:
      return {"Time out of the home", "minutes"};
    case v1::QUANTITY_COMPANY:
      return {"Time with company", "minutes"};
    case v1::QUANTITY_IRREGULARITY:
      return {"Time spent unlike the day before", "minutes"};
    case v1::QUANTITY_RISING_TIME:
      return {"Rising time", "clock"};
    case v1::QUANTITY_BED_TIME:
      return {"Bed time", "clock"};
    case v1::QUANTITY_SLEEP:
      return {"Sleep", "minutes"};
    case v1::QUANTITY_SLEEP_BREAKS:
      return {"Breaks in sleep", "breaks"};
    default:
      return {room.empty() ? "Activity" : room + " use", "minutes"};
  }
}

std::string WhenOf(const Scope& scope) {
  const Hours hours = scope.hours;
  std::string within = hours == Hours{}       ? ""
                       : hours == kNightHours ? " at night"
                       : hours == kDayHours
                           ? " by day"
                           : fmt::format(" from {:02}:00 to {:02}:00", hours.first, hours.end);
  if (!scope.weekday) return within;
  return fmt::format("{} on {}s", within, kWeekdays[static_cast<size_t>(*scope.weekday)]);
}

bool IsSeenEnough(size_t observed, int hours) {
  return 3 * static_cast<int>(observed) >= 2 * hours * kSlotsPerHour;
}

double TotalOf(const History& history, std::ptrdiff_t day, v1::Quantity quantity, int room,
               Hours hours) {
  double sum = 0;
  size_t observed = 0;
  const auto add = [&](std::ptrdiff_t on, int first, int end) {
    const SlotAmounts slots = AmountsOf(history, on, quantity, room);
    sum += std::reduce(slots.amounts.begin() + first * kSlotsPerHour,
                       slots.amounts.begin() + end * kSlotsPerHour);
    observed += (slots.observed & HourRange(first, end)).count();
  };
  if (hours.Wraps()) add(day - 1, hours.first, 24);
  add(day, hours.Wraps() ? 0 : hours.first, hours.end);
  if (!IsSeenEnough(observed, hours.Length())) return NAN;
  return sum * (hours.Length() * kSlotsPerHour / static_cast<double>(observed));
}

double UsesOf(const Home& home, const Day& day, const std::string& name) {
  const auto& sensors = home.resident.sensors();
  const SensorDay* const found = day.summary->FindSensor(
      static_cast<int>(std::ranges::find(sensors, name, &v1::Sensor::name) - sensors.begin()));
  return found == nullptr ? 0 : found->activations;
}

double ValueOn(const History& history, std::ptrdiff_t day, const Scope& scope, int room) {
  const Day& on = history.days[day];
  if (scope.weekday && absl::GetWeekday(on.date) != *scope.weekday) return NAN;
  const auto total = [&](v1::Quantity of) { return TotalOf(history, day, of, room, scope.hours); };
  const auto room_is_seen = [&] {
    return room >= 0 &&
           IsSeenEnough(
               (on.rooms[room].observed & HourRange(scope.hours.first, scope.hours.end)).count(),
               scope.hours.Length());
  };
  switch (scope.quantity) {
    case v1::QUANTITY_RISING_TIME:
      return RisingTime(history, day);
    case v1::QUANTITY_BED_TIME:
      return BedTime(history, day);
    case v1::QUANTITY_SLEEP:
      return SleepOf(history, day).minutes;
    case v1::QUANTITY_SLEEP_BREAKS:
      return SleepOf(history, day).breaks;
    case v1::QUANTITY_LONGEST_STAY:
      return room_is_seen() ? on.rooms[room].day->longest_day_stay_seconds / 60.0 : NAN;
    case v1::QUANTITY_SENSOR_USES:
      return room_is_seen() ? UsesOf(*history.home, on, scope.sensor) : NAN;
    case v1::QUANTITY_VISIT_LENGTH: {
      const double visits = total(v1::QUANTITY_VISITS);
      return visits > 0 ? total(v1::QUANTITY_MINUTES) / visits : NAN;
    }
    default:
      return total(scope.quantity);
  }
}

bool CanBeSeen(const History& history, const Scope& scope) {
  if (scope.quantity == v1::QUANTITY_OUTINGS || scope.quantity == v1::QUANTITY_TIME_OUT) {
    return !history.days.empty() && history.days.back().summary->has_outside_door;
  }
  return scope.room.empty() || history.FindRoom(scope.room) >= 0;
}

}  // namespace

Measure MeasureOf(const History& history, const Scope& scope) {
  const auto [name, unit] = WordingOf(scope);
  Measure measure{.label = name + WhenOf(scope), .unit = unit, .scope = scope};
  const auto named = std::ranges::find(CarersMeasures(), scope, &NamedScope::scope);
  if (named == CarersMeasures().end()) {
    measure.id = absl::StrReplaceAll(absl::AsciiStrToLower(measure.label),
                                     {{" ", "_"}, {":00", ""}, {"\"", ""}});
  } else {
    measure.id = named->id;
    if (!named->label.empty()) measure.label = named->label;
  }
  measure.values.resize(history.days.size(), NAN);
  if (!CanBeSeen(history, scope)) return measure;
  const int room = history.FindRoom(scope.room);
  for (std::ptrdiff_t day = 0; day < std::ssize(history.days); ++day) {
    measure.values[day] = ValueOn(history, day, scope, room);
  }
  return measure;
}

std::vector<Measure> DailyMeasures(const History& history) {
  std::vector<Measure> measures = EveryDailyMeasure(history);
  std::erase_if(measures, [&](const Measure& each) { return !CanBeSeen(history, each.scope); });
  return measures;
}

std::vector<Measure> EveryDailyMeasure(const History& history) {
  std::vector<Measure> measures;
  measures.reserve(CarersMeasures().size());
  for (const NamedScope& named : CarersMeasures()) {
    measures.push_back(MeasureOf(history, named.scope));
  }
  return measures;
}

}  // namespace hearth
