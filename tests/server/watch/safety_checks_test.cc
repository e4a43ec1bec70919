#include <gmock/gmock.h>

#include "alerting/watch/home_watch.h"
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
  EXPECT_THAT(alerts.All()[0], RaisedBetween(At(20, 10), At(20, 10)));
  EXPECT_THAT(alerts.All()[0], EndedBetween(At(20, 12), At(20, 13)));
  EXPECT_THAT(alerts.All()[0].summary(), HasSubstr("usually up by 07:"));
}

TEST(NotUp, ALateRiserIsLearned) {
  Flat flat(21);
  for (int day = 1; day < 20; ++day) Stir(flat, At(day, 5), At(day, 10, 30));
  Stir(flat, At(20, 5), At(20, 15));
  EXPECT_THAT(flat.RunUntil(At(20, 14)).OfKind("MORNING_INACTIVITY"),
              ElementsAre(RaisedBetween(At(20, 12, 30), At(20, 13, 30))));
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
  EXPECT_THAT(alerts.All()[0], RaisedBetween(At(14, 17), At(14, 19)));
  EXPECT_THAT(alerts.All()[0], EndedBetween(At(44, 12), At(44, 13)));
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
  EXPECT_THAT(alerts.All()[0], RaisedBetween(At(14, 16, 55), At(14, 17, 45)));
  EXPECT_THAT(alerts.All()[0], EndedBetween(At(18, 9), At(18, 10)));
  EXPECT_THAT(alerts.All()[0].rooms(), ElementsAre("Kitchen"));
}

TEST(OneRoomStay, NightsInAnArmchairAreLearned) {
  Flat flat(15);
  for (int day = 0; day < 14; ++day) Stir(flat, At(day, 21), At(day + 1, 7), kSofa);
  EXPECT_THAT(flat.RunUntil(At(14, 12)).OfKind("ONE_ROOM_STAY"), IsEmpty());
}

TEST(LongBathroomStay, IsRaisedWhetherOrNotTheyMove) {
  for (const absl::Duration every : {absl::Minutes(4), absl::Hours(9)}) {
    Flat flat(15);
    flat.Erase(At(14, 10), At(14, 12));
    flat.Add(At(14, 10), kKitchen);
    flat.Repeat(At(14, 10, 5), At(14, 12), every, kBath);
    const AlertLog alerts = flat.RunUntil(At(14, 14));
    ASSERT_THAT(alerts.Kinds(), ElementsAre("LONG_BATHROOM_STAY"));
    EXPECT_THAT(alerts.All()[0], RaisedBetween(At(14, 11), At(14, 11, 10)));
    EXPECT_THAT(alerts.All()[0], EndedBetween(At(14, 12), At(14, 13)));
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
  ASSERT_THAT(alerts, ::testing::SizeIs(::testing::Le(3)));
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
  EXPECT_THAT(alerts.All()[0], RaisedBetween(At(14, 2, 30), At(14, 2, 35)));
  EXPECT_THAT(alerts.All()[0], EndedBetween(At(14, 3, 2), At(14, 3, 5)));
}

TEST(OutAtNight, ANightOfDoorsIsOneEpisodeAndAHabitIsLearned) {
  Flat flat(30);
  for (int day = 10; day < 30; ++day) {
    flat.Erase(At(day, 0), At(day, 6));
    for (const int hour : {1, 3, 5}) flat.Add(At(day, hour), kFrontDoor);
  }
  flat.Erase(At(29, 2), At(29, 6));
  const std::vector<v1::Alert> alerts = flat.RunUntil(At(29, 12)).OfKind("OUT_AT_NIGHT");
  ASSERT_THAT(alerts, ::testing::SizeIs(::testing::Le(5)));
  EXPECT_THAT(alerts.front(), EndedBetween(At(10, 7), At(10, 8)));
  EXPECT_THAT(alerts.back(), RaisedBetween(At(29, 3, 30), At(29, 4, 30)));
}

TEST(OutAtNight, AFewNightsOutAreNoHabit) {
  Flat flat(41);
  for (const int day : {20, 30, 35, 40}) {
    flat.Erase(At(day, 1), At(day, 6));
    flat.Add(At(day, 2), kFrontDoor);
  }
  const std::vector<v1::Alert> alerts = flat.RunUntil(At(40, 9)).OfKind("OUT_AT_NIGHT");
  ASSERT_EQ(alerts.size(), 4);
  EXPECT_THAT(alerts.back(), RaisedBetween(At(40, 2, 30), At(40, 2, 35)));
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
                                   "BEDROOM_ALL_DAY", "ONE_ROOM_STAY", "OUT_AT_NIGHT",
                                   "DOOR_LEFT_OPEN", "RETURN_OVERDUE"));
}

}  // namespace
}  // namespace hearth::alerting
