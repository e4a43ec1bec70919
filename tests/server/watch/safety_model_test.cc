// What people can ask of the model behind the urgent alerts, and tell it.
#include <gmock/gmock.h>

#include <cmath>

#include "alerting/watch/pause_model.h"
#include "hearth/v1/caseload.pb.h"
#include "hearth/v1/safety.pb.h"
#include "tests/server/watch/simulated_flat.h"

namespace hearth::alerting {
namespace {

using hearth::testing::Must;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::SizeIs;
using ::testing::StartsWith;

// Fetched in the kitchen at 10:00 and brought back at 16:00, with the door unseen.
void SpendTheDayOut(Flat& flat, int day) {
  flat.Erase(At(day, 10), At(day, 16));
  flat.Add(At(day, 10), kKitchen);
  flat.Walk(At(day, 16));
}

v1::Alert CloseAsExpected(WatchedFlats& flats) {
  return Must(flats.server().Call<v1::Alert, v1::WorkAlertRequest>(
      "close: ALERT_OUTCOME_EXPECTED alert: '" + flats.AlertsOf(0).All().back().id() + "'"));
}

TEST(RecordedHabit, IsOfferedOnClosingAndSparesThatWeekdayUntilAnHourAfterIt) {
  Flat flat(30);
  for (const int day : {15, 22}) SpendTheDayOut(flat, day);
  flat.Erase(At(29, 10));
  flat.Add(At(29, 10), kKitchen);
  WatchedFlats flats({flat}, At(14, 7));
  flats.RunUntil(At(15, 18));
  ASSERT_THAT(flats.AlertsOf(0).Kinds(), ElementsAre("INACTIVITY"));

  v1::SetLifeEventRequest record;
  record.set_resident("simulated-1");
  const v1::LifeEvent& habit = *record.mutable_life_event() =
      CloseAsExpected(flats).suggested_habit();
  EXPECT_EQ(habit.daily_start() + "-" + habit.daily_end(), "10:00-16:30");
  EXPECT_THAT(habit.weekdays(), ElementsAre(2));
  Must(flats.server().client().Call<v1::Resident>(record));
  EXPECT_FALSE(CloseAsExpected(flats).has_suggested_habit());

  flats.RunUntil(At(29, 18));
  ASSERT_THAT(flats.AlertsOf(0).All(), SizeIs(2));
  EXPECT_THAT(flats.AlertsOf(0).All()[1], RaisedBetween(At(29, 17, 30), At(29, 17, 30)));
}

TEST(RecordedHabit, DoesNotExcuseASilenceThatBeganLongBeforeIt) {
  Flat flat(16);
  v1::LifeEvent& habit = flat.Record(v1::LIFE_EVENT_KIND_HABIT, At(0, 0));
  habit.set_daily_start("11:00");
  habit.set_daily_end("18:00");
  flat.Erase(At(15, 9));
  flat.Add(At(15, 9), kKitchen);
  EXPECT_THAT(flat.RunUntil(At(15, 14)).All(), ElementsAre(RaisedBetween(At(15, 11), At(15, 13))));
}

TEST(RecordedHabit, CannotTakeTheWholeDay) {
  WatchedFlats flats = Flat(1).Alone();
  const auto record = [&](const std::string& end) {
    return flats.server()
        .Call<v1::Resident, v1::SetLifeEventRequest>(
            "resident: 'simulated-1' life_event { kind: LIFE_EVENT_KIND_HABIT daily_start: '22:00' "
            "daily_end: '" +
            end + "' }")
        .status()
        .code();
  };
  EXPECT_EQ(record("11:00"), absl::StatusCode::kOk);
  EXPECT_EQ(record("21:00"), absl::StatusCode::kInvalidArgument);
  EXPECT_EQ(record("22:00"), absl::StatusCode::kInvalidArgument);
}

TEST(LengthOfSilence, IsCurrentInTheAlertAndInTriage) {
  Flat flat(1);
  flat.Erase(At(0, 11));
  flat.Add(At(0, 11), kKitchen);
  *flat.Setting("INACTIVITY").mutable_limit() = ToProto(absl::Hours(3));
  WatchedFlats flats = flat.Alone();
  flats.RunUntil(At(0, 15, 40));
  const v1::Alert alert = flats.AlertsOf(0).All().at(0);
  EXPECT_THAT(alert.summary(), StartsWith("No movement for 3 hours, since 11:00"));
  EXPECT_THAT(alert.latest_summary(), StartsWith("No movement for 4 h 40 min, since 11:00"));
  EXPECT_EQ(Must(flats.server().Call<v1::ListCaseloadResponse, v1::ListCaseloadRequest>())
                .cases(0)
                .reason(),
            alert.latest_summary());
}

TEST(Sensitivity, ThePreviewSaysWhatEachSettingDoes) {
  Flat flat(21);
  SpendTheDayOut(flat, 15);
  flat.Erase(At(20, 11));
  flat.Add(At(20, 11), kSofa);
  absl::Time before = absl::InfiniteFuture();
  for (const auto sensitivity :
       {v1::SENSITIVITY_LOW, v1::SENSITIVITY_NORMAL, v1::SENSITIVITY_HIGH}) {
    flat.home.resident.mutable_alert_settings()->set_sensitivity(sensitivity);
    WatchedFlats flats = flat.Alone();
    flats.RunUntil(At(20, 11));
    const v1::SensitivityEffect effect =
        Must(flats.server().Call<v1::PreviewSensitivityResponse, v1::PreviewSensitivityRequest>(
                 "resident: 'simulated-1'"))
            .effects(sensitivity - 1);
    EXPECT_EQ(effect.alerts(), flats.AlertsOf(0).All().size());
    EXPECT_THAT(effect.summary(),
                HasSubstr("1 urgent alert in the last 21 days; a collapse by day"));

    flats.RunUntil(At(20, 17));
    const absl::Time found = FromProto(flats.AlertsOf(0).All().at(1).raised_at());
    EXPECT_LE(absl::AbsDuration(found - At(20, 11) - FromProto(effect.delay_by_day())),
              absl::Hours(1));
    EXPECT_LT(found, before);
    before = found;
  }
}

TEST(GeneralModel, IsFittedFromHomesAndUsedForOthers) {
  WatchedFlats flats({Flat(10, 1), Flat(10, 2)}, At(5, 7));
  const auto fit = [&] {
    return flats.server().Call<v1::SafetyModel, v1::FitSafetyModelRequest>();
  };
  EXPECT_EQ(fit().status().code(), absl::StatusCode::kFailedPrecondition);
  flats.server().clock().Set(At(10, 7));
  const v1::SafetyModel fitted = Must(fit());
  EXPECT_THAT(fitted.residents(), ElementsAre("simulated-1", "simulated-2"));

  v1::SafetyModel other = fitted;
  other.clear_residents();
  other.mutable_terms(0)->set_weights(0, 5);
  GeneralModels general;
  const auto limit_at_eleven = [&](std::string_view resident) {
    return PauseModel(Proof::kMovement, general.For(resident), {})
        .Limit({.busyness = 25}, 11, v1::SENSITIVITY_NORMAL);
  };
  const absl::Duration built_in = limit_at_eleven("new");
  ASSERT_TRUE(general.Add(fitted) && general.Add(other));
  // The flats are never still for long by day.
  EXPECT_LT(limit_at_eleven("new"), built_in);
  EXPECT_EQ(general.For("new")[0], fitted.terms(0).weights(0));
  EXPECT_EQ(general.For("simulated-2")[0], 5);

  other.mutable_terms(0)->set_weights(0, NAN);
  EXPECT_FALSE(general.Add(other));
  EXPECT_FALSE(general.Add({}));
}

}  // namespace
}  // namespace hearth::alerting
