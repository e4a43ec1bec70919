#include "alerting/assessment/daily_life.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "absl/strings/ascii.h"
#include "alerting/wording/phrases.h"
#include "base/amounts.h"
#include "home/days/call_slots.h"
#include "home/days/slot_amounts.h"
#include "home/interpreter/life_events.h"

namespace hearth::alerting {
namespace {

// Less is walking through, or fetching a glass of water.
constexpr double kMinutesOfKitchenUse = 3;
// A shorter stay is the toilet.
constexpr double kMinutesOfWash = 10;
// A longer list of dates is not read.
constexpr size_t kMostDatesListed = 8;
constexpr size_t kMostRoomsListed = 3;

std::string SayTimes(double times) {
  const int64_t whole = std::lround(times);
  return whole == 1 ? "once" : whole == 2 ? "twice" : fmt::format("{} times", whole);
}

// "on 5 of the 26 days seen"
std::string SayOnDays(int64_t count, int seen, std::string_view noun = "day") {
  const std::string share = count == 0 ? "none" : count == seen ? "all" : std::to_string(count);
  return fmt::format("on {} of the {} seen", share, FormatCount(seen, noun));
}

// " Not on 4 Jun and 9 Jun.", of the days that were seen with a value below `least`.
std::string SayExceptions(const AssessedPeriod& period, const Spread& spread, double least) {
  std::vector<int> days;
  for (int day = 0; day < period.days(); ++day) {
    if (spread.measure.values[day] < least) days.push_back(day);
  }
  if (days.empty() || days.size() > kMostDatesListed || std::ssize(days) == spread.seen) return "";
  return fmt::format(" Not on {}.", period.SayDates(days));
}

bool HasCareCallIn(const AssessedPeriod& period, Hours hours) {
  return std::ranges::any_of(period.lived().days, [&](const Day& day) {
    return (CareCallSlots(*period.lived().home, day.date) & HourRange(hours.first, hours.end))
        .any();
  });
}

// Of a measure that is read from each day's timeline.
Spread SpreadOfTimelines(const AssessedPeriod& period, const std::string& unit,
                         const std::function<double(const Day&, const Timeline&)>& value_of) {
  Measure measure = {.unit = unit};
  for (int day = 0; day < period.days(); ++day) {
    measure.values.push_back(value_of(period.lived().days[day], period.timelines()[day]));
  }
  return Spread(std::move(measure));
}

double LongestStillMinutes(const Day& day, const Timeline& timeline) {
  const SlotMask hours = HourRange(kDayHours.first, kDayHours.end);
  if ((hours & ~timeline.seen).any() || !day.IsObserved()) return NAN;
  int slots = 0;
  for (SlotMask still = timeline.SlotsOf(v1::DOING_STILL) & hours; still.any();
       still &= still << 1) {
    ++slots;
  }
  return slots * kMinutesPerSlot;
}

// " The rooms most used are the lounge (45%) and the kitchen (30%)."
std::string SayBusiestRooms(const History& lived) {
  std::vector<std::pair<double, std::string>> rooms;
  double all = 0;
  for (const std::string& room : lived.rooms) {
    const Spread use(MeasureOf(lived, {v1::QUANTITY_MINUTES, room, kDayHours}));
    if (!use.IsKnown() || use.median < 1) continue;
    rooms.emplace_back(use.median, absl::AsciiStrToLower(room));
    all += use.median;
  }
  if (rooms.size() < 2) return "";
  std::ranges::sort(rooms, std::greater());
  rooms.resize(std::min(rooms.size(), kMostRoomsListed));
  std::vector<std::string> shares;
  shares.reserve(rooms.size());
  for (const auto& [minutes, room] : rooms) {
    shares.push_back(fmt::format("the {} ({:.0f}%)", room, 100 * minutes / all));
  }
  return fmt::format(" The rooms most used are {}.", SayList(shares));
}

// For a measure of which the sentence gives the median, as its "{}".
void ReportMedian(const AssessedPeriod& period, const Spread& spread, std::string_view what,
                  std::string_view noun, std::string_view sentence, std::string_view method,
                  v1::AssessmentTopic& topic) {
  period.Report(spread, what, noun, fmt::format(fmt::runtime(sentence), spread.Say(spread.median)),
                fmt::format("{}{}", AssessedPeriod::SayRange(spread, noun), method), topic);
}

v1::AssessmentTopic TypicalDayTopic(const AssessedPeriod& period) {
  v1::AssessmentTopic topic = NewTopic("typical_day", "A typical day");
  ReportMedian(period, period["rising_time"], "when they get up", "day", "Gets up at about {}.", "",
               topic);
  ReportMedian(period, period["bed_time"], "when they go to bed", "night",
               "Goes to bed at about {}.", "", topic);
  ReportMedian(period, period["overall_activity"], "how active they are", "day",
               "Moves about the home for about {} by day.", SayBusiestRooms(period.lived()), topic);
  ReportMedian(period, SpreadOfTimelines(period, "minutes", LongestStillMinutes),
               "how long they keep still", "day",
               "The day's longest spell without movement is usually about {}.",
               " Sleep at night and outings that were seen are left out.", topic);
  return topic;
}

// "Leaves the bed about twice a night", or if that is rare, on how many nights.
std::string SayNightly(std::string_view does, const Spread& times) {
  if (std::lround(times.median) > 0) {
    return fmt::format("{} about {} a night.", does, SayTimes(times.median));
  }
  return fmt::format("{} {}.", does, SayOnDays(times.CountFrom(0.5), times.seen, "night"));
}

v1::AssessmentTopic SleepTopic(const AssessedPeriod& period) {
  v1::AssessmentTopic topic = NewTopic("sleep", "Sleep");
  ReportMedian(period, period["sleep"], "how long they sleep", "night",
               "Sleeps for about {} a night.", " Lying awake looks the same as sleep.", topic);
  const Spread& breaks = period["sleep_breaks"];
  period.Report(breaks, "how broken their sleep is", "night",
                SayNightly("Gets up between bed time and morning", breaks),
                AssessedPeriod::SayRange(breaks, "night"), topic);
  period.Chart({"bed_time", "rising_time", "sleep"}, topic);
  return topic;
}

v1::AssessmentTopic MealsTopic(const AssessedPeriod& period) {
  v1::AssessmentTopic topic = NewTopic("meals", "Meals");
  if (period.lived().FindRoom("Kitchen") < 0) {
    period.Report(period["kitchen_use"], "anything about meals", "day", "", "", topic);
    return topic;
  }
  for (const auto& [id, when] : {std::pair("breakfast", "at breakfast time"),
                                 {"lunch", "at lunch time"},
                                 {"evening_meal", "in the evening"}}) {
    const Spread& use = period[id];
    const Hours hours = use.measure.scope.hours;
    period.Report(
        use, fmt::format("whether the kitchen is used {}", when), "day",
        fmt::format("Uses the kitchen {} {}.", when,
                    SayOnDays(use.CountFrom(kMinutesOfKitchenUse), use.seen)),
        fmt::format("For {} or more, from {} to {}; that does not show a meal eaten.{} {}{}",
                    use.Say(kMinutesOfKitchenUse), SayClock(hours.first), SayClock(hours.end),
                    SayExceptions(period, use, kMinutesOfKitchenUse),
                    AssessedPeriod::SayRange(use, "day"),
                    HasCareCallIn(period, hours) ? " Use during a care call is not counted." : ""),
        topic);
  }
  period.Chart({"breakfast", "lunch", "evening_meal"}, topic);
  return topic;
}

v1::AssessmentTopic BathroomTopic(const AssessedPeriod& period) {
  v1::AssessmentTopic topic = NewTopic("bathroom", "Bathroom");
  const Spread& by_day = period["day_bathroom_visits"];
  const auto say_hours = [](Hours hours) {
    return fmt::format("From {} to {}. ", SayClock(hours.first), SayClock(hours.end));
  };
  period.Report(by_day, "how the bathroom is used", "day",
                fmt::format("Goes to the bathroom about {} by day.", SayTimes(by_day.median)),
                say_hours(kDayHours) + AssessedPeriod::SayRange(by_day, "day"), topic);
  if (period.lived().FindRoom("Bathroom") < 0) return topic;
  const Spread& at_night = period["night_bathroom_visits"];
  period.Report(at_night, "how the bathroom is used at night", "night",
                SayNightly("Goes to the bathroom", at_night),
                say_hours(kNightHours) + AssessedPeriod::SayRange(at_night, "night"), topic);
  const Spread& stay = period["washing"];
  period.Report(
      stay, "whether they stay long enough to wash", "day",
      fmt::format("Stays long enough for a wash {}.",
                  SayOnDays(stay.CountFrom(kMinutesOfWash), stay.seen)),
      fmt::format("The day's longest stay is {} or more{}.{} {}", stay.Say(kMinutesOfWash),
                  HasCareCallIn(period, kDayHours) ? ", with or without a carer" : "",
                  SayExceptions(period, stay, kMinutesOfWash),
                  AssessedPeriod::SayRange(stay, "day")),
      topic);
  period.Chart({"day_bathroom_visits", "night_bathroom_visits", "washing"}, topic);
  return topic;
}

// From midnight, so that a late homecoming is not one.
void AddNightOutings(const AssessedPeriod& period, v1::AssessmentTopic& topic) {
  const SlotMask hours = HourRange(0, kEarliestRisingHour + 1);
  std::vector<int> nights;
  const Spread out =
      SpreadOfTimelines(period, "outings", [&](const Day& day, const Timeline& timeline) -> double {
        if ((timeline.SlotsOf(v1::DOING_OUT) & hours).any()) return 1;
        return (hours & ~day.whole.out_observed).any() ? NAN : 0;
      });
  for (int day = 0; day < period.days(); ++day) {
    if (out.measure.values[day] > 0) nights.push_back(day);
  }
  const std::string when = fmt::format("between 00:00 and {}", SayClock(kEarliestRisingHour + 1));
  if (nights.empty()) {
    return period.Report(out, "whether they go out at night", "night",
                         "Was not seen to be out at night.", fmt::format("No outing {}.", when),
                         topic);
  }
  AddFinding(
      fmt::format("Seems to have been out {}.", SayOnDays(std::ssize(nights), out.seen, "night")),
      fmt::format("The home was still between two uses of an outside door, {} on {}.", when,
                  period.SayDates(nights)),
      topic);
}

v1::AssessmentTopic OutingsTopic(const AssessedPeriod& period) {
  v1::AssessmentTopic topic = NewTopic("outings", "Outings");
  const Spread& time_out = period["time_out"];
  Measure on_such_days = time_out.measure;
  std::ranges::replace(on_such_days.values, 0.0, NAN);
  const Spread when_out(std::move(on_such_days));
  period.Report(time_out, "whether they go out", "day",
                fmt::format("Goes out {}{}.", SayOnDays(when_out.seen, time_out.seen),
                            when_out.seen == 0 ? ""
                                               : fmt::format(", for about {} on such a day",
                                                             when_out.Say(when_out.median))),
                "An outing is a still home between two uses of an outside door. Resting between "
                "two callers, or time in a room with no sensor, can look the same.",
                topic);
  if (time_out.seen > 0) AddNightOutings(period, topic);
  period.Chart({"outings", "time_out"}, topic);
  return topic;
}

v1::AssessmentTopic CompanyTopic(const AssessedPeriod& period) {
  v1::AssessmentTopic topic = NewTopic("company", "Company");
  const History& lived = period.lived();
  std::vector<int> recorded;
  std::vector<int> noticed;
  for (int day = 0; day < period.days(); ++day) {
    const Day& on = lived.days[day];
    const SlotAmounts together = AmountsOf(lived, day, v1::QUANTITY_COMPANY, -1);
    SlotMask slots;
    for (int slot = 0; slot < kSlotsPerDay; ++slot) slots[slot] = together.amounts[slot] > 0;
    slots &= ~SlotsLeftToCarers(*lived.home, on);
    if (slots.any()) ((slots & ~on.observed).any() ? recorded : noticed).push_back(day);
  }
  if (!recorded.empty()) {
    AddFinding(
        fmt::format("Had visitors on {}.", FormatCount(std::ssize(recorded), "day")),
        fmt::format("Recorded for {}. Care calls are not counted here.", period.SayDates(recorded)),
        topic);
  }
  if (!noticed.empty()) {
    AddFinding(
        fmt::format("Seems to have had company on {}{}.", FormatCount(std::ssize(noticed), "day"),
                    recorded.empty() ? "" : " besides"),
        fmt::format("The whole home was much busier than usual on {}. A short or quiet "
                    "visit would not show.",
                    period.SayDates(noticed)),
        topic);
  }
  if (topic.findings().empty()) {
    AddUnknown(
        "No visitor was recorded or noticed, but Hearth cannot tell that nobody came.",
        "Sensors cannot count people. A visit shows only if it makes the whole day much "
        "busier than usual, and not in a home's first days. Care calls are not counted here.",
        topic);
  }
  return topic;
}

}  // namespace

std::vector<v1::AssessmentTopic> DailyLifeTopics(const AssessedPeriod& period) {
  return {TypicalDayTopic(period), SleepTopic(period),   MealsTopic(period),
          BathroomTopic(period),   OutingsTopic(period), CompanyTopic(period)};
}

}  // namespace hearth::alerting
