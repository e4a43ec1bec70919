#include <gmock/gmock.h>

#include "tests/server/watch/simulated_flat.h"

namespace hearth::alerting {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

// Marked away from 10:00 on day 10, and out of the door 40 minutes later.
Flat GoneAway() {
  Flat flat(11);
  flat.Erase(At(10, 10, 40));
  flat.Add(At(10, 10, 40), kFrontDoor);
  flat.MarkAway(At(10, 10));
  return flat;
}

TEST(Absence, TheChecksRestAndTheLeavingIsNoReturn) {
  EXPECT_THAT(GoneAway().RunUntil(At(30, 0)).Kinds(), IsEmpty());
}

TEST(Absence, MovementAtHomeAsksBackAlreadyAndArmsTheChecks) {
  Flat flat = GoneAway();
  flat.Add(At(14, 9), kFrontDoor);
  flat.Repeat(At(14, 9, 1), At(14, 9, 30), absl::Minutes(2), kKitchen);
  const AlertLog alerts = flat.RunUntil(At(20, 0));
  ASSERT_THAT(alerts.Kinds(), ElementsAre("BACK_HOME", "INACTIVITY"));
  EXPECT_THAT(alerts.All()[0], RaisedBetween(At(14, 9), At(14, 9)));
  EXPECT_THAT(alerts.All()[0].summary(), HasSubstr("Back already?"));
  EXPECT_THAT(alerts.All()[1], RaisedBetween(At(14, 11), At(14, 14)));
  EXPECT_EQ(alerts.ongoing().size(), 2);
}

TEST(Absence, OnceSomeoneMayBeHomeNoDoorRestsTheChecks) {
  Flat flat = GoneAway();
  // Transport staff bring them home, and leave.
  flat.Add(At(14, 9), kFrontDoor);
  flat.Add(At(14, 9, 5), kKitchen);
  flat.Add(At(14, 9, 10), kFrontDoor);
  EXPECT_THAT(flat.RunUntil(At(15, 9)).Kinds(), ElementsAre("BACK_HOME", "INACTIVITY"));

  Flat wandering(15);
  wandering.MarkAway(At(10, 10));
  wandering.Erase(At(15, 0));
  wandering.Add(At(15, 2), kFrontDoor);
  EXPECT_THAT(wandering.RunUntil(At(15, 5)).OfKind("OUT_AT_NIGHT"),
              ElementsAre(RaisedBetween(At(15, 2), At(15, 4))));
}

TEST(Absence, APersonCanSayThatItWasANeighbourUntilTheNextMovement) {
  Flat flat = GoneAway();
  for (const int day : {14, 17}) {
    flat.Add(At(day, 9), kFrontDoor);
    flat.Add(At(day, 9, 5), kKitchen);
    flat.Add(At(day, 9, 10), kFrontDoor);
  }
  WatchedFlats fleet = flat.Alone();
  fleet.RunUntil(At(14, 10));
  hearth::testing::Must(fleet.server().Call<v1::Alert, v1::WorkAlertRequest>(
      "alert: '" + fleet.AlertsOf(0).All().at(0).id() + "' close: ALERT_OUTCOME_FALSE_ALARM"));
  fleet.RunUntil(At(17, 8));
  EXPECT_THAT(fleet.AlertsOf(0).Kinds(), ElementsAre("BACK_HOME"));
  fleet.RunUntil(At(18, 9));
  ASSERT_THAT(fleet.AlertsOf(0).Kinds(), ElementsAre("BACK_HOME", "INACTIVITY"));
  EXPECT_EQ(fleet.AlertsOf(0).All()[0].state(), v1::ALERT_STATE_OPEN);
}

TEST(Absence, ABackdatedStartEndsTheAlertAndEarlierMovementIsNoReturn) {
  Flat flat(11);
  flat.Erase(At(10, 15));
  WatchedFlats fleet = flat.Alone();
  fleet.RunUntil(At(11, 9));
  fleet.Edit(0, [&](v1::Resident& resident) {
    v1::LifeEvent& away = *resident.add_life_events() = flat.MarkAway(At(10, 0));
    *away.mutable_record_time() = ToProto(At(11, 9));
  });
  fleet.RunUntil(At(15, 0));
  ASSERT_THAT(fleet.AlertsOf(0).Kinds(), ElementsAre("INACTIVITY"));
  EXPECT_THAT(fleet.AlertsOf(0).All()[0], EndedBetween(At(11, 9), At(11, 9, 5)));
}

TEST(Absence, AnOverdueReturnIsAlertedUntilTheyAreBack) {
  Flat flat = GoneAway();
  *flat.home.resident.mutable_life_events(0)->mutable_expected_return_time() = ToProto(At(14, 12));
  flat.Add(At(18, 9), kKitchen);
  const AlertLog alerts = flat.RunUntil(At(18, 10));
  ASSERT_THAT(alerts.Kinds(), ElementsAre("RETURN_OVERDUE", "BACK_HOME"));
  EXPECT_THAT(alerts.All()[0], RaisedBetween(At(14, 14), At(14, 14)));
  EXPECT_THAT(alerts.All()[0], EndedBetween(At(18, 9), At(18, 9)));
}

TEST(Absence, ANeighbourOrAPetDoesNotHideAnOverdueReturn) {
  Flat visited = GoneAway();
  *visited.home.resident.mutable_life_events(0)->mutable_expected_return_time() =
      ToProto(At(14, 12));
  Flat with_pet = visited;
  visited.Add(At(14, 9), kKitchen);
  visited.Add(At(14, 9, 10), kFrontDoor);
  with_pet.Record(v1::LIFE_EVENT_KIND_PET, At(0, 0));
  with_pet.Repeat(At(10, 12), At(17, 0), absl::Minutes(70), kSofa);
  with_pet.Repeat(At(10, 13), At(17, 0), absl::Hours(4), kKitchen);
  for (const Flat& flat : {visited, with_pet}) {
    const AlertLog alerts = flat.RunUntil(At(16, 12));
    EXPECT_EQ(TimesWorsened(alerts.OfKind("BACK_HOME").at(0)), 0);
    ASSERT_THAT(alerts.OfKind("RETURN_OVERDUE"),
                ElementsAre(RaisedBetween(At(14, 14), At(14, 14))));
    EXPECT_FALSE(alerts.OfKind("RETURN_OVERDUE")[0].has_ended_at());
  }
}

TEST(Absence, SilenceCountsFromItsEnd) {
  Flat flat = GoneAway();
  *flat.home.resident.mutable_life_events(0)->mutable_end_time() = ToProto(At(14, 9));
  const AlertLog alerts = flat.RunUntil(At(15, 0));
  ASSERT_THAT(alerts.Kinds(), ElementsAre("INACTIVITY"));
  EXPECT_THAT(alerts.All()[0], RaisedBetween(At(14, 11), At(14, 18)));
}

}  // namespace
}  // namespace hearth::alerting
