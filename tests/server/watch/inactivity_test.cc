#include <gmock/gmock.h>

#include <random>

#include "tests/server/watch/simulated_flat.h"

namespace hearth::alerting {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

// The last movement is in the kitchen.
Flat CollapsedAt(int day, int hour) {
  Flat flat(day + 1);
  flat.Erase(At(day, hour));
  flat.Add(At(day, hour), kKitchen);
  return flat;
}

TEST(Inactivity, AnOrdinaryLifeRaisesNothingAcrossAChangeOfTheClocks) {
  EXPECT_THAT(Flat(32).RunUntil(At(31, 23)).Kinds(), IsEmpty());
}

TEST(Inactivity, ADaytimeCollapseIsFoundWithinThreeHoursAndToldInLocalTime) {
  const AlertLog alerts = CollapsedAt(29, 11).RunUntil(At(29, 15));
  ASSERT_THAT(alerts.Kinds(), ElementsAre("INACTIVITY"));
  const v1::Alert alert = alerts.All()[0];
  EXPECT_THAT(alert, RaisedBetween(At(29, 13), At(29, 14)));
  EXPECT_EQ(alert.category(), v1::ALERT_CATEGORY_SAFETY);
  EXPECT_THAT(alert.rooms(), ElementsAre("Kitchen"));
  EXPECT_THAT(alert.summary(), HasSubstr("since 11:00 on Tue 30 Mar"));
  EXPECT_THAT(alert.summary(), HasSubstr("Their longest by day is usually 4"));
  EXPECT_THAT(alert.summary(), HasSubstr("Last seen by the sensor \"Kitchen\""));
  EXPECT_THAT(alert.summary(), HasSubstr("the resident or the equipment. Check on them now: ring"));
  const v1::Evidence& evidence = alert.evidence(0);
  EXPECT_EQ(evidence.detector(), "inactivity");
  EXPECT_NEAR(evidence.usual(), 0.7, 0.3);
  EXPECT_NEAR(evidence.recent(), 2.5, 0.5);
  EXPECT_GE(evidence.days_size(), 28);
}

TEST(Inactivity, ANightIsNotASilenceUntilTheMorning) {
  Flat flat(20);
  flat.Erase(At(19, 22, 31));
  EXPECT_THAT(flat.RunUntil(At(20, 12)).All(), ElementsAre(RaisedBetween(At(20, 6), At(20, 10))));
}

TEST(Inactivity, ARegularResidentMayForOnceSleepThroughTheNightAndLieIn) {
  for (const int day : {10, 40}) {
    Flat flat(day + 2);
    flat.Erase(At(day, 22, 31), At(day + 1, 8, 25));
    flat.Walk(At(day + 1, 8, 25));
    EXPECT_THAT(flat.RunUntil(At(day + 1, 12)).Kinds(), IsEmpty()) << day;
  }
}

TEST(Inactivity, TheFirstDayIsWatchedWithACautiousLimit) {
  EXPECT_THAT(CollapsedAt(0, 11).RunUntil(At(0, 23)).OfKind("INACTIVITY"),
              ElementsAre(RaisedBetween(At(0, 15), At(0, 22))));
}

TEST(Inactivity, ASilenceLongerThanTheHistoryIsOneEpisodeThatWorsensEverMoreRarely) {
  Flat flat = CollapsedAt(10, 11);
  flat.Walk(At(75, 8, 59));
  const AlertLog alerts = flat.RunUntil(At(75, 10));
  ASSERT_THAT(alerts.All(), ElementsAre(EndedBetween(At(75, 9), At(75, 9))));
  EXPECT_NEAR(TimesWorsened(alerts.All()[0]), 8, 1);
}

TEST(Inactivity, NeitherATwitchNorADoorEndsItAndTheAlertStaysTrue) {
  Flat flat = CollapsedAt(10, 11);
  flat.Add(At(10, 15), kKitchen);
  flat.Add(At(11, 2), kFrontDoor);
  flat.Add(At(11, 5), kKitchen);
  EXPECT_THAT(flat.RunUntil(At(10, 15, 10)).All().at(0).latest_summary(),
              HasSubstr("Still no walk from room to room for 4 h"));
  flat.Walk(At(11, 20));
  EXPECT_THAT(flat.RunUntil(At(11, 21)).All(),
              ElementsAre(EndedBetween(At(11, 20), At(11, 20, 5))));
}

TEST(Inactivity, TwoSensorsThatFireAtRandomHideNoCollapse) {
  Flat flat = CollapsedAt(10, 11);
  std::mt19937 random(1);
  for (int firing = 0; firing < 40; ++firing) {
    flat.Add(At(10, 11) + absl::Seconds(random() % (48 * 3600)), firing % 2 == 0 ? kSofa : kBed);
  }
  const AlertLog alerts = flat.RunUntil(At(12, 11));
  ASSERT_THAT(alerts.All(), ElementsAre(RaisedBetween(At(10, 12), At(10, 15))));
  EXPECT_FALSE(alerts.All()[0].has_ended_at());
}

TEST(Inactivity, WhereWalksAreNeverSeenAnyMovementWillDo) {
  Flat flat(12);
  for (const FlatSensor sensor : {kBed, kBath, kKitchen, kFridge})
    flat.EraseSensor(sensor, At(1, 12));
  for (int day = 1; day < 12; ++day) flat.Walk(At(day, 12, day));
  const std::vector<v1::Alert> alerts = flat.RunUntil(At(11, 20)).OfKind("ONE_ROOM_STAY");
  ASSERT_FALSE(alerts.empty());
  EXPECT_THAT(alerts.back(), RaisedBetween(At(1, 12), At(6, 0)));
}

TEST(Inactivity, ADoorAllowsAnOutingButNoMoreThanTwelveHours) {
  Flat flat = CollapsedAt(20, 9);
  flat.Add(At(20, 9, 1), kFrontDoor);
  EXPECT_THAT(flat.RunUntil(At(20, 22)).All(),
              ElementsAre(RaisedBetween(At(20, 15), At(20, 21, 5))));

  *flat.Setting("INACTIVITY").mutable_limit() = ToProto(absl::Hours(30));
  EXPECT_THAT(flat.RunUntil(At(20, 22)).All(),
              ElementsAre(RaisedBetween(At(20, 21), At(20, 21, 5))));
}

TEST(Inactivity, SomeoneWhomThreeSensorsSawAfterTheDoorHasStayedIn) {
  Flat flat = CollapsedAt(20, 11);
  flat.Add(At(20, 10, 58), kFrontDoor);
  flat.Walk(At(20, 10, 59));
  EXPECT_THAT(flat.RunUntil(At(20, 22)).All(), ElementsAre(RaisedBetween(At(20, 12), At(20, 14))));
}

TEST(Inactivity, BeingToldAgainGivesTheWholeLength) {
  Flat flat = CollapsedAt(10, 11);
  *flat.Setting("INACTIVITY").mutable_limit() = ToProto(absl::Hours(3));
  EXPECT_THAT(flat.RunUntil(At(10, 18)).All().back().latest_summary(),
              HasSubstr("Still no movement for 7 hours, since 11:00 on Thu 11 Mar."));
}

TEST(Inactivity, RecurringSilencesDoNotBluntTheCheckInARegularHome) {
  Flat flat(50);
  for (int day = 14; day < 50; day += 7) {
    flat.Erase(At(day, 13), At(day, 18));
    flat.Add(At(day, 13), kKitchen);
    flat.Add(At(day, 18), kKitchen);
  }
  flat.Erase(At(49, 14));
  const std::vector<v1::Alert> alerts = flat.RunUntil(At(49, 22)).All();
  EXPECT_THAT(alerts.at(0), RaisedBetween(At(14, 15), At(14, 16)));
  EXPECT_THAT(alerts.back(), RaisedBetween(At(49, 15), At(49, 17)));
}

// A carer helps the resident to bed from 20:00, and leaves a little late.
Flat WithBedtimeCall(int days) {
  Flat flat(days);
  v1::LifeEvent& call = flat.Record(v1::LIFE_EVENT_KIND_CARE_CALL, At(0, 0));
  call.set_daily_start("20:00");
  call.set_daily_end("20:30");
  for (int day = 0; day < days; ++day) {
    flat.Erase(At(day, 20), At(day + 1, 7));
    flat.Add(At(day, 20, 15), kBed);
    flat.Add(At(day, 20, day % 2 == 0 ? 25 : 40), kFrontDoor);
  }
  return flat;
}

TEST(CareCall, TheCarerLeavingIsNoNightOutAndTheEarlyNightIsLearned) {
  const AlertLog alerts = WithBedtimeCall(21).RunUntil(At(20, 19));
  EXPECT_THAT(alerts.OfKind("OUT_AT_NIGHT"), IsEmpty());
  EXPECT_LE(alerts.All().size(), 1);
}

TEST(CareCall, ACollapseAsTheCarerLeavesIsNotTakenForAnOuting) {
  Flat flat = CollapsedAt(20, 11);
  flat.Add(At(20, 11, 1), kFrontDoor);
  EXPECT_THAT(flat.RunUntil(At(20, 15)).Kinds(), IsEmpty());
  v1::LifeEvent& call = flat.Record(v1::LIFE_EVENT_KIND_CARE_CALL, At(0, 0));
  call.set_daily_start("10:30");
  call.set_daily_end("11:00");
  EXPECT_THAT(flat.RunUntil(At(20, 15)).All(), ElementsAre(RaisedBetween(At(20, 13), At(20, 14))));
}

TEST(Inactivity, AFixedLimitReplacesTheLearnedOne) {
  Flat flat = CollapsedAt(0, 11);
  *flat.Setting("INACTIVITY").mutable_limit() = ToProto(absl::Hours(1));
  EXPECT_THAT(flat.RunUntil(At(0, 13)).All(), ElementsAre(RaisedBetween(At(0, 12), At(0, 12))));
}

TEST(Inactivity, TurningItOffEndsItsAlertAndLeavesTheOtherChecksOn) {
  WatchedFlats fleet = CollapsedAt(10, 11).Alone();
  fleet.RunUntil(At(10, 18));
  fleet.Edit(0, [](v1::Resident& resident) {
    v1::SafetySetting& setting = *resident.mutable_alert_settings()->add_safety();
    setting.set_kind("INACTIVITY");
    setting.set_off(true);
  });
  fleet.RunUntil(At(11, 14));
  EXPECT_THAT(fleet.AlertsOf(0).Kinds(), ElementsAre("INACTIVITY", "MORNING_INACTIVITY"));
  EXPECT_THAT(fleet.AlertsOf(0).All()[0], EndedBetween(At(10, 18), At(10, 18, 5)));
}

TEST(Inactivity, WorksWhenNoSensorHasARoom) {
  Flat flat = CollapsedAt(20, 11);
  for (v1::Sensor& sensor : *flat.home.resident.mutable_sensors()) sensor.clear_room();
  EXPECT_THAT(flat.RunUntil(At(20, 15)).All(), ElementsAre(RaisedBetween(At(20, 13), At(20, 15))));
}

TEST(Inactivity, AMonitoredHomeThatNeverSendsAnythingIsNotTakenToBeWell) {
  Flat flat(0);
  EXPECT_THAT(flat.RunUntil(At(2, 0)).Kinds(), ElementsAre("INACTIVITY"));
}

TEST(Inactivity, ABaselineOfZerosAndThenOneEventRaisesNothing) {
  Flat flat(0);
  flat.Add(At(0, 7), Event::kHub, Value::kHeartbeat);
  flat.Add(At(20, 12), kKitchen);
  WatchedFlats fleet({flat}, At(20, 12));
  fleet.RunUntil(At(20, 16));
  EXPECT_THAT(fleet.AlertsOf(0).Kinds(), IsEmpty());
}

TEST(Inactivity, ALateEventCounts) {
  for (const bool arrives : {false, true}) {
    WatchedFlats fleet = CollapsedAt(20, 11).Alone();
    fleet.RunUntil(At(20, 12, 25));
    if (arrives)
      fleet.server().Send("simulated-1", {{"Kitchen", At(20, 12, 19)},
                                          {"Bathroom", At(20, 12, 20)},
                                          {"New lounge sensor", At(20, 12, 21)}});
    fleet.RunUntil(At(20, 13, 50));
    EXPECT_EQ(fleet.AlertsOf(0).All().empty(), arrives);
  }
}

}  // namespace
}  // namespace hearth::alerting
