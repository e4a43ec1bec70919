#include <gmock/gmock.h>

#include "tests/server/watch/simulated_flat.h"

namespace hearth::alerting {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::UnorderedElementsAre;

void BeatUntil(Flat& flat, absl::Time end, uint16_t source, absl::Duration every) {
  flat.Repeat(At(0, 7), end, every, source, Value::kHeartbeat);
}

TEST(HubOffline, NoDataIsOneUrgentEquipmentAlertHoweverLongItLasts) {
  Flat flat(31);
  BeatUntil(flat, At(31, 0), Event::kHub, absl::Minutes(10));
  BeatUntil(flat, At(31, 0), kSofa, absl::Hours(4));
  flat.Erase(At(10, 11), At(30, 2));
  const AlertLog alerts = flat.RunUntil(At(30, 20));
  ASSERT_THAT(alerts.Kinds(), ElementsAre("HUB_OFFLINE"));
  EXPECT_EQ(alerts.All()[0].category(), v1::ALERT_CATEGORY_EQUIPMENT);
  EXPECT_EQ(alerts.All()[0].severity(), v1::ALERT_SEVERITY_URGENT);
  EXPECT_THAT(alerts.All()[0], RaisedBetween(At(10, 11, 20), At(10, 11, 35)));
  EXPECT_THAT(alerts.All()[0], EndedBetween(At(30, 2), At(30, 2)));
}

TEST(HubOffline, NoMovementWithHeartbeatsIsThePerson) {
  Flat flat(11);
  flat.Erase(At(10, 11));
  BeatUntil(flat, At(13, 0), Event::kHub, absl::Minutes(10));
  const AlertLog alerts = flat.RunUntil(At(12, 20));
  ASSERT_THAT(alerts.Kinds(), ElementsAre("INACTIVITY"));
  EXPECT_THAT(alerts.All()[0].summary(), HasSubstr("The hub is online"));
}

TEST(HubOffline, DoesNotHideASilenceThatBeganBeforeItOrOutlastsIt) {
  Flat flat(15);
  flat.Erase(At(14, 9));
  flat.Add(At(14, 9) - absl::Seconds(1), kKitchen);
  Flat before = flat;
  BeatUntil(before, At(14, 11), Event::kHub, absl::Minutes(10));
  EXPECT_THAT(before.RunUntil(At(14, 13)).Kinds(),
              UnorderedElementsAre("HUB_OFFLINE", "INACTIVITY"));

  BeatUntil(flat, At(15, 0), Event::kHub, absl::Minutes(10));
  flat.Erase(At(14, 9), At(14, 15));
  EXPECT_THAT(flat.RunUntil(At(14, 20)).OfKind("INACTIVITY"),
              ElementsAre(RaisedBetween(At(14, 15, 30), At(14, 16, 30))));
}

TEST(SensorDead, ALoneSilentRoomIsOneEpisodeUntilItFires) {
  Flat flat(81);
  flat.EraseSensor(kSofa, At(14, 12), At(80, 12));
  const AlertLog alerts = flat.RunUntil(At(80, 14));
  ASSERT_THAT(alerts.Kinds(), ElementsAre("SENSOR_DEAD"));
  const v1::Alert alert = alerts.All()[0];
  EXPECT_THAT(alert, RaisedBetween(At(15, 12), At(16, 12)));
  EXPECT_THAT(alert, EndedBetween(At(80, 12), At(80, 13)));
  EXPECT_THAT(alert.rooms(), ElementsAre("Lounge"));
  EXPECT_THAT(alert.summary(), HasSubstr("the sensor or the person: check"));
  EXPECT_NE(alert.severity(), v1::ALERT_SEVERITY_URGENT);
}

TEST(SensorDead, OneThatLooksOnlineIsFoundByOurOwnTimer) {
  Flat flat(29);
  flat.EraseSensor(kSofa, At(14, 12));
  BeatUntil(flat, At(29, 0), kSofa, absl::Minutes(55));
  for (Event& event : flat.events) event.battery_percent = 100;
  const AlertLog alerts = flat.RunUntil(At(28, 12));
  ASSERT_THAT(alerts.Kinds(), ElementsAre("SENSOR_DEAD"));
  EXPECT_THAT(alerts.All()[0], RaisedBetween(At(21, 10), At(21, 14)));
  EXPECT_THAT(alerts.All()[0].summary(), HasSubstr("although it is online"));
}

TEST(SensorDead, RoomsThatFallSilentTogetherAreThePersonAtFirst) {
  Flat flat(23);
  for (const uint16_t sensor : {kKitchen, kFridge, kBed}) flat.EraseSensor(sensor, At(14, 1));
  EXPECT_THAT(flat.RunUntil(At(19, 0)).OfKind("SENSOR_DEAD"), IsEmpty());
  EXPECT_EQ(flat.RunUntil(At(22, 0)).OfKind("SENSOR_DEAD").size(), 3);
}

TEST(SensorDead, ATripIsNoFaultOfTheSensorsThatAreLastToFireAgain) {
  Flat flat(25);
  flat.Erase(At(14, 12), At(22, 7));
  EXPECT_THAT(flat.RunUntil(At(24, 20)).OfKind("SENSOR_DEAD"), IsEmpty());
}

TEST(SensorDead, TheDaysOfAnOutageDoNotCountTowardsItsWeek) {
  Flat flat(26);
  BeatUntil(flat, At(26, 0), kSofa, absl::Minutes(55));
  std::erase_if(flat.events, [](const Event& event) {
    return event.sensor == kSofa && event.value == Value::kActive && event.time > At(14, 12);
  });
  flat.Erase(At(14, 12), At(22, 7));
  EXPECT_THAT(flat.RunUntil(At(25, 12)).OfKind("SENSOR_DEAD"), IsEmpty());
}

TEST(SensorDead, RetiringItEndsTheAlertForGood) {
  Flat flat(22);
  flat.EraseSensor(kFridge, At(14, 12));
  WatchedFlats fleet = flat.Alone();
  fleet.RunUntil(At(17, 12));
  fleet.Edit(0, [](auto& resident) { resident.mutable_sensors(kFridge)->set_retired(true); });
  fleet.RunUntil(At(21, 12));
  EXPECT_THAT(fleet.AlertsOf(0).All(), ElementsAre(EndedBetween(At(17, 12), At(17, 12, 5))));
}

TEST(SensorOffline, LostHeartbeatsAreReportedOnceAndNotAgainAsDead) {
  Flat flat(21);
  BeatUntil(flat, At(21, 0), Event::kHub, absl::Minutes(10));
  BeatUntil(flat, At(21, 0), kSofa, absl::Minutes(55));
  flat.EraseSensor(kSofa, At(10, 9));
  const AlertLog alerts = flat.RunUntil(At(20, 20));
  ASSERT_THAT(alerts.Kinds(), ElementsAre("SENSOR_OFFLINE"));
  EXPECT_THAT(alerts.All()[0], RaisedBetween(At(10, 20), At(10, 22)));
}

TEST(SensorStuck, OnForTwelveHoursIsReportedAndDoesNotMaskInactivity) {
  Flat flat(15);
  flat.ReportEnds();
  flat.Erase(At(14, 9));
  flat.Add(At(14, 9), kKitchen);
  const AlertLog alerts = flat.RunUntil(At(19, 21));
  ASSERT_THAT(alerts.Kinds(), ElementsAre("INACTIVITY", "SENSOR_STUCK"));
  EXPECT_THAT(alerts.All()[0], RaisedBetween(At(14, 11), At(14, 13)));
  EXPECT_THAT(alerts.All()[1], RaisedBetween(At(14, 12), At(14, 21)));
  EXPECT_EQ(alerts.ongoing().size(), 2);
}

TEST(SensorChattering, DoesNotMaskInactivityEvenAfterWeeks) {
  for (const absl::Duration every : {absl::Minutes(3), absl::Minutes(55)}) {
    Flat flat(11);
    flat.Erase(At(10, 9));
    flat.Repeat(At(10, 9), At(24, 0), every, kSofa);
    const AlertLog alerts = flat.RunUntil(At(28, 0));
    ASSERT_THAT(alerts.Kinds(), UnorderedElementsAre("ONE_ROOM_STAY", "SENSOR_CHATTERING"));
    EXPECT_THAT(alerts.OfKind("ONE_ROOM_STAY")[0], RaisedBetween(At(10, 10), At(10, 13)));
    EXPECT_FALSE(alerts.OfKind("ONE_ROOM_STAY")[0].has_ended_at());
  }
}

TEST(SensorChattering, AFastOneIsFoundInAnHourAndEndsWhenItSettles) {
  Flat flat(4);
  flat.Repeat(At(2, 9), At(2, 12), absl::Seconds(2), kFrontDoor);
  const AlertLog alerts = flat.RunUntil(At(3, 20));
  ASSERT_THAT(alerts.Kinds(), ElementsAre("SENSOR_CHATTERING"));
  EXPECT_THAT(alerts.All()[0], RaisedBetween(At(2, 10), At(2, 10, 5)));
  EXPECT_THAT(alerts.All()[0], EndedBetween(At(2, 12), At(2, 13, 30)));
}

TEST(BatteryLow, AWaveringReadingIsOneEpisodeThatWorsensWhenNearlyFlat) {
  Flat flat(20);
  int day = 0;
  for (const int8_t percent : {30, 19, 24, 4, 3, 100}) {
    flat.events.push_back({At(day, 12), kFridge, Value::kActive, percent});
    day += 3;
  }
  const AlertLog alerts = flat.RunUntil(At(19, 20));
  ASSERT_THAT(alerts.Kinds(), ElementsAre("BATTERY_LOW"));
  EXPECT_THAT(alerts.All()[0], RaisedBetween(At(3, 12), At(3, 12)));
  EXPECT_THAT(alerts.All()[0], EndedBetween(At(15, 12), At(15, 12)));
  EXPECT_EQ(TimesWorsened(alerts.All()[0]), 1);
}

}  // namespace
}  // namespace hearth::alerting
