#include <gmock/gmock.h>

#include "alerting/watch/home_watch.h"
#include "home/devices/placement.h"
#include "tests/server/watch/simulated_flat.h"

namespace hearth::alerting {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::UnorderedElementsAre;

// Irregular, so that it is not taken for a fault of the sensor.
void Stir(Flat& flat, absl::Time from, absl::Time to, FlatSensor sensor = kBed) {
  flat.Erase(from, to);
  for (int turn = 0; from < to; from += absl::Minutes(15 + ++turn * 7 % 30)) flat.Add(from, sensor);
}

TEST(NotUp, StirringInBedIsNotGettingUp) {
  Flat flat(21);
  Stir(flat, At(20, 5), At(20, 12));
  const AlertLog alerts = flat.RunUntil(At(20, 14));
  ASSERT_THAT(alerts.Kinds(), ElementsAre("MORNING_INACTIVITY"));
  EXPECT_THAT(alerts.All()[0], RaisedBetween(At(20, 8, 30), At(20, 10)));
  EXPECT_THAT(alerts.All()[0], EndedBetween(At(20, 12), At(20, 13)));
  EXPECT_THAT(alerts.All()[0].summary(), HasSubstr("usually up by 07:"));
}

TEST(NotUp, ALateRiserIsLearned) {
  Flat flat(21);
  for (int day = 1; day < 20; ++day) Stir(flat, At(day, 5), At(day, 10, 30));
  Stir(flat, At(20, 5), At(20, 15));
  const AlertLog alerts = flat.RunUntil(At(20, 15));
  ASSERT_THAT(alerts.Kinds(), ElementsAre("MORNING_INACTIVITY"));
  EXPECT_THAT(alerts.All()[0], RaisedBetween(At(20, 12), At(20, 13, 30)));
}

TEST(NotUp, AFixedLimitIsATimeOfDay) {
  Flat flat(3);
  Stir(flat, At(2, 5), At(2, 12));
  *flat.Setting("MORNING_INACTIVITY").mutable_limit() = ToProto(absl::Minutes(8 * 60 + 30));
  EXPECT_THAT(flat.RunUntil(At(2, 14)).All(),
              ElementsAre(RaisedBetween(At(2, 8, 30), At(2, 8, 30))));
}

TEST(BedroomAllDay, WeeksInBedAreOneEpisodeAndNoDeadSensors) {
  Flat flat(45);
  Stir(flat, At(14, 12), At(44, 12));
  const AlertLog alerts = flat.RunUntil(At(44, 14));
  ASSERT_THAT(alerts.Kinds(), ElementsAre("BEDROOM_ALL_DAY"));
  EXPECT_THAT(alerts.All()[0], RaisedBetween(At(14, 13), At(14, 16)));
  EXPECT_THAT(alerts.All()[0], EndedBetween(At(44, 12), At(44, 13)));
}

TEST(BedroomAllDay, ADoorJustBeforeItBuysNoMoreThanSixHours) {
  Flat flat(15);
  Stir(flat, At(14, 12), At(14, 23));
  flat.Erase(At(14, 11), At(14, 12, 10));
  flat.Walk(At(14, 11));
  flat.Add(At(14, 11, 1), kFrontDoor);
  EXPECT_THAT(flat.RunUntil(At(14, 23)).OfKind("BEDROOM_ALL_DAY"),
              ElementsAre(RaisedBetween(At(14, 13), At(14, 18, 30))));
}

TEST(BedroomAllDay, AHomeWithOnlyABedroomSensorCannotTell) {
  Flat flat(0);
  Stir(flat, At(0, 7), At(3, 0));
  EXPECT_THAT(flat.RunUntil(At(3, 0)).Kinds(), IsEmpty());
}

TEST(OneRoomStay, StirringOnTheKitchenFloorIsOneEpisodeUntilTheyAreSeenElsewhere) {
  Flat flat(19);
  Stir(flat, At(14, 9), At(18, 9), kKitchen);
  flat.Add(At(15, 9), kFridge);
  const AlertLog alerts = flat.RunUntil(At(18, 12));
  ASSERT_THAT(alerts.Kinds(), ElementsAre("ONE_ROOM_STAY"));
  EXPECT_THAT(alerts.All()[0], RaisedBetween(At(14, 10, 30), At(14, 12)));
  EXPECT_THAT(alerts.All()[0], EndedBetween(At(18, 9), At(18, 10)));
  EXPECT_THAT(alerts.All()[0].rooms(), ElementsAre("Kitchen"));
}

TEST(OneRoomStay, NightsInAnArmchairAreLearned) {
  Flat flat(15);
  for (int day = 0; day < 14; ++day) Stir(flat, At(day, 21), At(day + 1, 7), kSofa);
  EXPECT_THAT(flat.RunUntil(At(14, 12)).OfKind("ONE_ROOM_STAY"), IsEmpty());
}

TEST(LongBathroomStay, IsRaisedWhetherOrNotTheyMove) {
  for (const auto& [every, kind] : {std::pair(absl::Minutes(4), "LONG_BATHROOM_STAY"),
                                    std::pair(absl::Hours(9), "INACTIVITY")}) {
    Flat flat(15);
    flat.Erase(At(14, 10), At(14, 13));
    flat.Walk(At(14, 10, 4));
    flat.Repeat(At(14, 10, 5), At(14, 13), every, kBath);
    const AlertLog alerts = flat.RunUntil(At(14, 14));
    ASSERT_THAT(alerts.Kinds(), ElementsAre(kind));
    EXPECT_THAT(alerts.All()[0].rooms(), ElementsAre("Bathroom"));
    EXPECT_THAT(alerts.All()[0], RaisedBetween(At(14, 11), At(14, 11, 30)));
    EXPECT_THAT(alerts.All()[0], EndedBetween(At(14, 13), At(14, 14)));

    *flat.Setting("LONG_BATHROOM_STAY").mutable_limit() = ToProto(absl::Minutes(40));
    EXPECT_THAT(flat.RunUntil(At(14, 14)).OfKind("LONG_BATHROOM_STAY").back(),
                RaisedBetween(At(14, 10, 45), At(14, 10, 50)));
  }
}

TEST(LongBathroomStay, ADailyLongBathIsLearned) {
  Flat flat(15);
  for (int day = 0; day < 15; ++day) {
    flat.Erase(At(day, 10), At(day, 11, 31));
    flat.Add(At(day, 10), kKitchen);
    flat.Add(At(day, 10, 5), kBath);
    flat.Add(At(day, 11, 30), kKitchen);
  }
  EXPECT_THAT(flat.RunUntil(At(14, 14)).Kinds(), IsEmpty());
}

TEST(LongBathroomStay, WhereTheWalkToBedIsUnseenMovementThereIsStillFound) {
  Flat flat(21);
  for (int day = 0; day < 21; ++day) flat.EraseSensor(kBed, At(day, 1), At(day, 6));
  flat.Repeat(At(20, 1), At(20, 4), absl::Minutes(12), kBath);
  const std::vector<v1::Alert> alerts = flat.RunUntil(At(20, 9)).OfKind("LONG_BATHROOM_STAY");
  ASSERT_THAT(alerts, ::testing::SizeIs(1));
  EXPECT_THAT(alerts.back(), RaisedBetween(At(20, 3), At(20, 3, 5)));
}

TEST(OutAtNight, IsRaisedHalfAnHourAfterTheDoorAndEndsOnTheReturn) {
  Flat flat(15);
  flat.Erase(At(14, 1), At(14, 6));
  flat.Add(At(14, 2), kFrontDoor);
  flat.Add(At(14, 3), kFrontDoor);
  flat.Add(At(14, 3, 2), kBed);
  const AlertLog alerts = flat.RunUntil(At(14, 9));
  ASSERT_THAT(alerts.Kinds(), ElementsAre("OUT_AT_NIGHT"));
  EXPECT_THAT(alerts.All()[0], RaisedBetween(At(14, 2, 30), At(14, 2, 30)));
  EXPECT_THAT(alerts.All()[0], EndedBetween(At(14, 3, 2), At(14, 3, 5)));
}

TEST(OutAtNight, ANightOfDoorsIsOneEpisodeAndAHabitIsToldOnce) {
  Flat flat(30);
  for (int day = 10; day < 30; ++day) {
    flat.Erase(At(day, 0), At(day, 6));
    for (const int hour : {1, 3, 5}) {
      for (const int minute : {0, 2}) flat.Add(At(day, hour, minute), kFrontDoor);
    }
  }
  flat.Erase(At(29, 2), At(29, 6));
  // The habit covers setting out a little before the night, too.
  flat.Erase(At(24, 22, 59), At(25, 2));
  for (const absl::Time time : {At(24, 22, 59), At(25, 1, 15)}) flat.Add(time, kFrontDoor);
  const AlertLog log = flat.RunUntil(At(29, 12));
  ASSERT_THAT(log.OfKind("NIGHT_OUT_HABIT"), ElementsAre(RaisedBetween(At(12, 6), At(12, 6))));
  EXPECT_THAT(log.OfKind("NIGHT_OUT_HABIT")[0].summary(), HasSubstr("waits about 2 h"));
  EXPECT_THAT(log.OfKind("NIGHT_OUT_HABIT")[0].summary(),
              HasSubstr("“Out at night, and not back”"));
  const std::vector<v1::Alert> alerts = log.OfKind("OUT_AT_NIGHT");
  ASSERT_THAT(alerts, ::testing::SizeIs(4));
  EXPECT_THAT(alerts.front(), EndedBetween(At(10, 7), At(10, 8)));
  EXPECT_THAT(alerts.back(), RaisedBetween(At(29, 3, 24), At(29, 4, 5)));

  // With a fixed limit a person has decided, and nothing is learned.
  *flat.Setting("OUT_AT_NIGHT").mutable_limit() = ToProto(absl::Minutes(30));
  EXPECT_THAT(flat.RunUntil(At(15, 12)).Kinds(),
              ::testing::ElementsAreArray(std::vector<std::string>(6, "OUT_AT_NIGHT")));
}

TEST(OutAtNight, LeavingAfterAWalkIndoorsIsANewAlert) {
  Flat flat(15);
  flat.Erase(At(14, 1));
  flat.Add(At(14, 1), kFrontDoor);
  flat.Walk(At(14, 3));
  flat.Add(At(14, 3) + absl::Seconds(40), kFrontDoor);
  EXPECT_THAT(flat.RunUntil(At(14, 5)).All(),
              ElementsAre(EndedBetween(At(14, 3), At(14, 3, 5)),
                          RaisedBetween(At(14, 3, 30), At(14, 3, 35))));
}

TEST(OutAtNight, AHallwayThatFiresAfterTheDoorOnlyDelaysIt) {
  Flat flat(15);
  v1::Sensor& hall = *flat.home.resident.add_sensors();
  hall.set_name("Hallway");
  CompleteSensor(hall);
  flat.Erase(At(14, 5, 50));
  flat.Add(At(14, 5, 50), kFrontDoor);
  flat.Add(At(14, 5, 51), kFlatSensors);
  EXPECT_THAT(flat.RunUntil(At(14, 9)).OfKind("OUT_AT_NIGHT"),
              ElementsAre(RaisedBetween(At(14, 7, 20), At(14, 7, 25))));
}

// In bed from 22:31 to 07:00, but for `errand` from 01:00 on the last night.
Flat WithBedSensor(int days, absl::Duration errand) {
  Flat flat(days);
  v1::Sensor& bed = *flat.home.resident.add_sensors();
  bed.set_name("Bed occupancy");
  CompleteSensor(bed);
  for (int day = 0; day < days; ++day) {
    flat.Erase(At(day, 22, 31), At(day + 1, 7));
    flat.Add(At(day, 22, 31), kFlatSensors);
    flat.Add(At(day + 1, 6, 59), kFlatSensors, Value::kInactive);
  }
  flat.Add(At(days, 1), kFlatSensors, Value::kInactive);
  flat.Add(At(days, 1, 2), kBath);
  flat.Add(At(days, 1) + errand, kFlatSensors);
  return flat;
}

TEST(LeftBed, IsRaisedAfterAnHourAndEndsWhenTheyAreBackInIt) {
  EXPECT_THAT(WithBedSensor(4, absl::Minutes(20)).RunUntil(At(4, 6)).Kinds(), IsEmpty());
  const AlertLog alerts = WithBedSensor(4, absl::Hours(3)).RunUntil(At(4, 6));
  ASSERT_THAT(alerts.Kinds(), ElementsAre("LEFT_BED"));
  EXPECT_THAT(alerts.All()[0], RaisedBetween(At(4, 2), At(4, 2, 5)));
  EXPECT_THAT(alerts.All()[0], EndedBetween(At(4, 4), At(4, 4)));
  EXPECT_THAT(alerts.All()[0].rooms(), ElementsAre("Bathroom"));
}

TEST(LeftBed, NotGettingOutOfItIsFoundInTheMorning) {
  Flat flat = WithBedSensor(10, absl::Minutes(5));
  flat.Erase(At(10, 2));
  const AlertLog alerts = flat.RunUntil(At(10, 13));
  ASSERT_THAT(alerts.All(), ElementsAre(RaisedBetween(At(10, 7), At(10, 11))));
  EXPECT_THAT(alerts.All()[0].summary(), HasSubstr("The bed is occupied."));
}

TEST(OutAtNight, AFewNightsOutAreNoHabit) {
  Flat flat(41);
  for (const int day : {20, 30, 35, 40}) {
    flat.Erase(At(day, 1), At(day, 6));
    flat.Add(At(day, 2), kFrontDoor);
  }
  const std::vector<v1::Alert> alerts = flat.RunUntil(At(40, 9)).OfKind("OUT_AT_NIGHT");
  ASSERT_EQ(alerts.size(), 4);
  EXPECT_THAT(alerts.back(), RaisedBetween(At(40, 2, 30), At(40, 2, 30)));
}

TEST(OutAtNight, AnEveningOutIsNotLateUntilOne) {
  Flat flat(15);
  flat.Erase(At(14, 19));
  flat.Add(At(14, 19), kFrontDoor);
  EXPECT_THAT(flat.RunUntil(At(15, 2)).OfKind("OUT_AT_NIGHT"),
              ElementsAre(RaisedBetween(At(15, 1), At(15, 1, 5))));
}

TEST(DoorLeftOpen, IsOneEpisodeUntilTheDoorCloses) {
  Flat flat(20);
  for (int day = 0; day < 10; ++day) flat.Add(At(day, 9), kFrontDoor);
  flat.ReportEnds();
  flat.Add(At(10, 14), kFrontDoor);
  flat.Repeat(At(10, 15), At(19, 14), absl::Hours(4), kFrontDoor, Value::kHeartbeat);
  flat.Add(At(19, 14), kFrontDoor, Value::kInactive);
  const AlertLog alerts = flat.RunUntil(At(19, 16));
  ASSERT_THAT(alerts.Kinds(), ElementsAre("DOOR_LEFT_OPEN"));
  EXPECT_THAT(alerts.All()[0], RaisedBetween(At(10, 15), At(10, 15)));
  EXPECT_THAT(alerts.All()[0], EndedBetween(At(19, 14), At(19, 14)));
}

TEST(DoorLeftOpen, ADoorThatNeverReportsClosingIsNotOpen) {
  Flat flat(5);
  for (int day = 0; day < 5; ++day) flat.Add(At(day, 9), kFrontDoor);
  EXPECT_THAT(flat.RunUntil(At(4, 20)).Kinds(), IsEmpty());
}

TEST(SafetyCheckKinds, AreTheSafetyChecksThatCanBeSet) {
  EXPECT_THAT(SafetyCheckKinds(),
              UnorderedElementsAre("INACTIVITY", "MORNING_INACTIVITY", "LONG_BATHROOM_STAY",
                                   "BEDROOM_ALL_DAY", "ONE_ROOM_STAY", "OUT_AT_NIGHT", "LEFT_BED",
                                   "DOOR_LEFT_OPEN", "RETURN_OVERDUE", "COOKER_LEFT_ON",
                                   "HOME_COLD", "HOME_HOT", "CARE_CALL_MISSED"));
}

}  // namespace
}  // namespace hearth::alerting
