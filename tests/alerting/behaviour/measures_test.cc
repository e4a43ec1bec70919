#include "home/days/measures.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <map>

#include "base/times.h"
#include "home/days/history.h"
#include "home/days/summary_message.h"
#include "tests/alerting/behaviour/lived_home.h"
#include "tests/home/made_history.h"

namespace hearth::alerting {
namespace {

std::map<std::string, double> MeasuresOn(const History& history, int day) {
  std::map<std::string, double> values;
  for (const Measure& measure : DailyMeasures(history)) values[measure.id] = measure.values[day];
  return values;
}

TEST(Measures, GiveTheDayAsItWasLived) {
  LivedHome home([](int, DayHabits& habits) { habits.night_trips = 3; });
  auto values = MeasuresOn(home.MorningOf(10), 5);
  EXPECT_EQ(values.size(), 17);
  EXPECT_EQ(values["night_bathroom_visits"], 3);
  EXPECT_NEAR(values["night_activity"], 5, 1);
  EXPECT_NEAR(values["rising_time"], 7.5, 0.5);
  EXPECT_NEAR(values["bed_time"], 22, 0.5);
  EXPECT_NEAR(values["sleep"], 8.75 * 60, 40);
  EXPECT_EQ(values["sleep_breaks"], 3);
  EXPECT_NEAR(values["breakfast"], 25, 3);
  EXPECT_NEAR(values["lunch"], 30 + 5, 5);
  EXPECT_NEAR(values["evening_meal"], 50, 3);
  EXPECT_NEAR(values["kitchen_use"], 25 + 30 + 5 + 50 + 5, 8);
  EXPECT_EQ(values["day_bathroom_visits"], 5);
  EXPECT_NEAR(values["washing"], 7, 1);
  EXPECT_EQ(values["outings"], 1);
  EXPECT_NEAR(values["room_changes"], 18, 2);
  EXPECT_EQ(values["company"], 0);
  EXPECT_NEAR(values["time_out"], 80, 35);
  EXPECT_NEAR(values["overall_activity"], 10.5 * 60, 90);
}

TEST(Measures, ANightVisitToTheKitchenIsABreakAndNoBedTime) {
  for (const double hour : {0.5, 2.0, 3.4}) {
    LivedHome home([=](int, DayHabits& habits) {
      habits.night_trips = 0;
      habits.night_snack_hour = hour;
    });
    auto values = MeasuresOn(home.MorningOf(10), 5);
    EXPECT_NEAR(values["bed_time"], 22, 0.5) << hour;
    EXPECT_EQ(values["sleep_breaks"], 1) << hour;
  }
}

TEST(Measures, SomeoneWhoComesHomeAfterMidnightGoesToBedThen) {
  const auto bed_time_if_back_at = [](int slot) {
    History history =
        LivedHome([](int, DayHabits& habits) { habits.night_trips = 0; }).MorningOf(10);
    history.days[5].whole.out |= HourRange(23, 24);
    history.days[6].whole.out |= SlotRange(0, slot);
    history.days[6].whole.up.set(slot);
    return MeasuresOn(history, 5)["bed_time"];
  };
  EXPECT_NEAR(bed_time_if_back_at(5), 25, 0.01);
  // A door at 23:00 and one at 03:00 are taken for callers.
  EXPECT_NEAR(bed_time_if_back_at(18), 22, 0.5);
}

TEST(Measures, CompanyIsWhatWasMarkedAndWhatWasNoticed) {
  LivedHome home([](int day, DayHabits& habits) { habits.has_guest = day == 20; });
  v1::LifeEvent& visit = *home.resident().add_life_events();
  visit.set_kind(v1::LIFE_EVENT_KIND_VISITORS);
  *visit.mutable_start_time() = ToProto(TimeOnDay(18, 14));
  *visit.mutable_end_time() = ToProto(TimeOnDay(18, 16));
  const History history = home.MorningOf(24);
  EXPECT_EQ(MeasuresOn(history, 18)["company"], 120);
  EXPECT_EQ(MeasuresOn(history, 19)["company"], 0);
  EXPECT_GT(MeasuresOn(history, 20)["company"], 180);
}

TEST(Measures, AnyRoomHoursAndWeekdayCanBeMeasured) {
  const Scope scope = {v1::QUANTITY_VISITS, "Kitchen", {12, 16}, "", absl::Weekday::tuesday};
  EXPECT_EQ(FromProto(ToProto(scope)), scope);
  const Measure measure = MeasureOf(LivedHome().MorningOf(10), scope);
  EXPECT_EQ(measure.label, "Kitchen visits from 12:00 to 16:00 on Tuesdays");
  EXPECT_EQ(measure.values[8], 2);
  EXPECT_TRUE(std::isnan(measure.values[7]));
}

TEST(Measures, AreMissingForAnOutageAndForHoursStillToCome) {
  LivedHome home([](int day, DayHabits& habits) { habits.hub_works = day != 5; });
  const History history = home.MorningOf(10);
  EXPECT_FALSE(history.days[5].IsObserved());
  for (const auto& [id, value] : MeasuresOn(history, 5)) EXPECT_TRUE(std::isnan(value)) << id;
  EXPECT_EQ(MeasuresOn(history, 10)["night_bathroom_visits"], 1);
  EXPECT_TRUE(std::isnan(MeasuresOn(history, 10)["kitchen_use"]));
}

TEST(Masks, ALoneSilentRoomIsUnobservedAndTheOthersAreNot) {
  LivedHome home([](int day, DayHabits& habits) { habits.lounge_sensor_works = day < 20; });
  const History history = home.MorningOf(24);
  EXPECT_TRUE(history.days[22].rooms[history.FindRoom("Lounge")].observed.none());
  EXPECT_TRUE(history.days[22].rooms[history.FindRoom("Kitchen")].observed.all());
}

TEST(Masks, ACareCallHidesItsHoursOnItsWeekdays) {
  LivedHome home;
  v1::LifeEvent& call = *home.resident().add_life_events();
  call.set_kind(v1::LIFE_EVENT_KIND_CARE_CALL);
  *call.mutable_start_time() = ToProto(TimeOnDay(0, 0));
  call.set_daily_start("08:00");
  call.set_daily_end("09:00");
  call.add_weekdays(2);
  const History history = home.MorningOf(10);
  EXPECT_EQ(history.days[8].observed, ~HourRange(8, 9));
  EXPECT_TRUE(history.days[7].observed.all());
}

TEST(Summary, CountsARepeatedHourInOneSetOfSlots) {
  Home home{LivedHome().resident()};
  ASSERT_TRUE(absl::LoadTimeZone("Europe/London", &home.zone));
  const absl::CivilDay date(2024, 10, 27);
  std::vector<Event> events;
  for (const int minutes : {65, 125, 24 * 60 + 55}) {
    events.push_back({home.StartOf(date) + absl::Minutes(minutes)});
  }
  const History history =
      HistoryOf(std::make_shared<Home>(home), date, events, home.MorningOf(date + 1));
  const v1::DaySummary summary = SummaryMessage(history, history.days[0]);
  EXPECT_EQ(summary.activations(), 3);
  EXPECT_EQ(summary.slot_activations(kSlotsPerHour), 2);
  EXPECT_EQ(summary.slot_activations(kSlotsPerDay - 1), 1);
}

}  // namespace
}  // namespace hearth::alerting
