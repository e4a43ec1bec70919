#include "alerting/behaviour/evaluate.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "alerting/behaviour/join.h"
#include "alerting/episodes/steps.h"
#include "base/times.h"
#include "tests/alerting/behaviour/lived_home.h"

namespace hearth::alerting {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::MatchesRegex;
using Texts = std::vector<std::string>;

constexpr int kOnset = 63;

LivedHome::Life From(int first, const std::function<void(DayHabits&)>& change, int end = 1000) {
  return [=](int day, DayHabits& habits) {
    if (first <= day && day < end) change(habits);
  };
}

void MoreTrips(DayHabits& habits) { habits.night_trips = 4; }
void NoDinner(DayHabits& habits) { habits.dinner_minutes = 0; }

Texts KindsOf(const std::vector<v1::Alert>& alerts) {
  Texts kinds;
  for (const v1::Alert& alert : alerts) kinds.push_back(alert.kind());
  return kinds;
}

void KeepOnly(LivedHome& home, const std::string& detector) {
  for (const std::string& name : BehaviourDetectorNames()) home.detectors_off().insert(name);
  ASSERT_EQ(home.detectors_off().erase(detector), 1);
}

TEST(Behaviour, ASteadyLifeRaisesNothing) {
  for (uint32_t seed = 1; seed <= 3; ++seed) {
    EXPECT_THAT(KindsOf(LivedHome([](int, DayHabits&) {}, seed).LiveUntil(150)), IsEmpty()) << seed;
  }
}

TEST(Behaviour, NightBathroomVisitsAreRaisedOnTheSecondMorning) {
  const auto alerts = LivedHome(From(kOnset, MoreTrips)).LiveUntil(kOnset + 20);
  ASSERT_THAT(KindsOf(alerts), ElementsAre("NIGHT_BATHROOM"));
  EXPECT_EQ(DayOf(alerts[0].raised_at()), kOnset + 1);
  EXPECT_EQ(alerts[0].rooms(0), "Bathroom");
  EXPECT_EQ(alerts[0].severity(), v1::ALERT_SEVERITY_WARNING);
  EXPECT_EQ(alerts[0].summary(),
            "Bathroom visits at night: 4 a night over the last 2 nights, up from the usual 1.");
  EXPECT_EQ(alerts[0].evidence(0).change_date(), FormatDate(kFirstMonday + kOnset));
}

TEST(Behaviour, MoreBathroomVisitsByDayAreRaisedWithinThreeDays) {
  const auto life = From(kOnset, [](DayHabits& day) { day.more_bathroom_visits = 6; });
  const auto alerts = LivedHome(life).LiveUntil(kOnset + 3);
  ASSERT_THAT(KindsOf(alerts), ElementsAre("MORE_ROOM_USE"));
  EXPECT_THAT(alerts[0].summary(), testing::StartsWith("Bathroom visits"));
}

TEST(Behaviour, OneBadNightIsNoChange) {
  const auto wild = [](DayHabits& habits) { habits.night_trips = 9; };
  EXPECT_THAT(KindsOf(LivedHome(From(kOnset, wild, kOnset + 1)).LiveUntil(kOnset + 10)), IsEmpty());
}

TEST(Behaviour, AnEarlyAlertSaysThatItsBaselineIsProvisional) {
  const auto alerts = LivedHome(From(20, MoreTrips)).LiveUntil(26);
  ASSERT_THAT(KindsOf(alerts), ElementsAre("NIGHT_BATHROOM"));
  EXPECT_THAT(alerts[0].summary(), HasSubstr("provisional"));
}

TEST(Behaviour, TwoLostMealsAreOneAlert) {
  const auto life =
      From(kOnset, [](DayHabits& day) { day.lunch_minutes = day.dinner_minutes = 0; });
  const auto alerts = LivedHome(life).LiveUntil(kOnset + 30);
  ASSERT_THAT(KindsOf(alerts), ElementsAre("LESS_ROOM_USE"));
  EXPECT_EQ(alerts[0].rooms(0), "Kitchen");
  // Blob analysis comes to it later, and tells nobody again.
  EXPECT_THAT(DaysOf(alerts[0], v1::ALERT_ENTRY_KIND_SEEN_AGAIN), testing::Not(IsEmpty()));
}

TEST(Behaviour, ALaterDayIsOneAlertAndIsCalledThat) {
  const auto alerts =
      LivedHome(From(kOnset, [](DayHabits& day) { day.hours_later = 2; })).LiveUntil(kOnset + 25);
  ASSERT_THAT(KindsOf(alerts), ElementsAre("LATER_DAY"));
  EXPECT_THAT(alerts[0].summary(),
              MatchesRegex("Rising time: about 09:.. over the last . days, later than the usual "
                           "07:..\\. Bed time: .*"));
}

TEST(Behaviour, LethargyIsOneAlertAboutTheWholeDay) {
  const auto alerts =
      LivedHome(From(kOnset, [](DayHabits& day) { day.stillness = 0.5; })).LiveUntil(kOnset + 20);
  ASSERT_THAT(KindsOf(alerts), ElementsAre("LESS_ACTIVE"));
  EXPECT_THAT(alerts[0].summary(), HasSubstr("Activity by day"));
  EXPECT_LE(DayOf(alerts[0].raised_at()), kOnset + 4);
}

TEST(Behaviour, NothingIsRaisedBesideTheAlertOfALongSilence) {
  LivedHome home(From(kOnset, [](DayHabits& habits) { habits.vigour = 0.2; }));
  v1::Alert& silence = home.LiveUntil(kOnset).emplace_back();
  silence.set_kind("INACTIVITY");
  silence.set_category(v1::ALERT_CATEGORY_SAFETY);
  *silence.mutable_since() = ToProto(TimeOnDay(kOnset, 9));
  *silence.mutable_raised_at() = ToProto(TimeOnDay(kOnset, 12));
  ASSERT_THAT(KindsOf(home.LiveUntil(kOnset + 6)), ElementsAre("INACTIVITY"));
  *silence.mutable_ended_at() = ToProto(TimeOnDay(kOnset + 6, 12));
  EXPECT_GT(home.LiveUntil(kOnset + 8).size(), 1);
}

TEST(Behaviour, NoLongerGoingOutIsFound) {
  LivedHome home(From(kOnset, [](DayHabits& day) { day.goes_out = false; }));
  KeepOnly(home, "time-out");
  const auto alerts = home.LiveUntil(kOnset + 14);
  ASSERT_THAT(KindsOf(alerts), ElementsAre("LESS_TIME_OUT"));
  EXPECT_THAT(alerts[0].summary(), HasSubstr("check the door's sensor"));
}

TEST(Behaviour, ASlowDeclineIsFoundAgainstAnOlderBaseline) {
  LivedHome home(
      [](int day, DayHabits& habits) { habits.vigour = 1 - 0.005 * std::max(0, day - kOnset); });
  KeepOnly(home, "slow-decline");
  const auto alerts = home.LiveUntil(kOnset + 70);
  ASSERT_THAT(KindsOf(alerts), ElementsAre("SLOW_DECLINE"));
  EXPECT_THAT(alerts[0].summary(), HasSubstr("fallen slowly"));
}

TEST(Behaviour, AChangeOnOneWeekdayNamesItAndAHabitOfThatDayIsNone) {
  const auto tuesdays_from = [](int first) {
    return [first](int day, DayHabits& habits) {
      if (day >= first && day % 7 == 1) habits.lunch_minutes = habits.dinner_minutes = 0;
    };
  };
  const auto alerts = LivedHome(tuesdays_from(kOnset)).LiveUntil(kOnset + 45);
  ASSERT_THAT(KindsOf(alerts), ElementsAre("WEEKDAY_CHANGE"));
  EXPECT_THAT(alerts[0].summary(), HasSubstr("on Tuesdays"));
  EXPECT_THAT(KindsOf(LivedHome(tuesdays_from(0)).LiveUntil(kOnset + 45)), IsEmpty());
}

TEST(Behaviour, BlobAnalysisAloneFindsSnacksInPlaceOfCooking) {
  LivedHome home(From(kOnset, [](DayHabits& day) { day.lunch_minutes = day.dinner_minutes = 6; }));
  KeepOnly(home, "blobs");
  const auto alerts = home.LiveUntil(kOnset + 16);
  ASSERT_THAT(KindsOf(alerts), testing::Contains("ROUTINE_CHANGE"));
  EXPECT_THAT(alerts[0].rooms(), testing::Contains("Kitchen"));
}

TEST(Behaviour, CentroidDistanceAloneRaisesAndEndsAnEpisode) {
  LivedHome home(From(kOnset, [](DayHabits& day) { day.night_snack_hour = 2; }, kOnset + 25));
  KeepOnly(home, "night-centroid");
  ASSERT_THAT(KindsOf(home.LiveUntil(kOnset + 25)), ElementsAre("NIGHT_PATTERN"));
  EXPECT_FALSE(home.LiveUntil(kOnset + 25)[0].has_ended_at());
  ASSERT_THAT(KindsOf(home.LiveUntil(kOnset + 55)), ElementsAre("NIGHT_PATTERN"));
  EXPECT_TRUE(home.LiveUntil(kOnset + 55)[0].has_ended_at());
}

TEST(Episodes, ADifferentChangeGetsItsOwn) {
  for (const int days_apart : {0, 10}) {
    LivedHome home([&](int day, DayHabits& habits) {
      if (day >= kOnset) MoreTrips(habits);
      if (day >= kOnset + days_apart) NoDinner(habits);
    });
    EXPECT_THAT(KindsOf(home.LiveUntil(kOnset + 25)),
                ElementsAre("NIGHT_BATHROOM", "LESS_ROOM_USE"));
  }
}

TEST(Episodes, WorseningIsToldOnceAndAgainstTheFrozenReference) {
  LivedHome home([](int day, DayHabits& habits) {
    if (day >= kOnset) habits.night_trips = day < kOnset + 30 ? 4 : 8;
  });
  const auto alerts = home.LiveUntil(kOnset + 50);
  ASSERT_THAT(KindsOf(alerts), ElementsAre("NIGHT_BATHROOM"));
  EXPECT_THAT(DaysOf(alerts[0], v1::ALERT_ENTRY_KIND_WORSENED),
              ElementsAre(testing::AllOf(testing::Ge(kOnset + 30), testing::Le(kOnset + 34))));
  // A rolling baseline would by now have risen to 2.
  EXPECT_THAT(alerts[0].latest_summary(), MatchesRegex("Markedly worse.* up from the usual 1\\."));
  EXPECT_FALSE(alerts[0].has_ended_at());
}

TEST(Episodes, EndWhenTheRoutineReturnsAndARelapseIsRaised) {
  LivedHome home([](int day, DayHabits& habits) {
    if ((day >= kOnset && day < kOnset + 20) || day >= kOnset + 40) MoreTrips(habits);
  });
  const auto alerts = home.LiveUntil(kOnset + 42);
  ASSERT_THAT(KindsOf(alerts), ElementsAre("NIGHT_BATHROOM", "NIGHT_BATHROOM"));
  EXPECT_THAT(DaysOf(alerts[0], v1::ALERT_ENTRY_KIND_ENDED),
              ElementsAre(testing::AllOf(testing::Gt(kOnset + 20), testing::Le(kOnset + 27))));
  // The illness was not learned as usual.
  EXPECT_NEAR(alerts[1].evidence(0).usual(), 1, 0.05);
}

TEST(Episodes, AMealThatIsStillMissedOnSomeDaysIsNamedByItsHoursAndIsNotOver) {
  LivedHome home([](int day, DayHabits& habits) {
    if (day >= kOnset && (day < kOnset + 5 || day % 4 == 0)) NoDinner(habits);
  });
  const auto alerts = home.LiveUntil(kOnset + 30);
  ASSERT_THAT(KindsOf(alerts), ElementsAre("LESS_ROOM_USE"));
  const Hours hours = FromProto(alerts[0].evidence(0).scope()).hours;
  EXPECT_TRUE(hours.Holds(18) && hours.Length() == 4) << alerts[0].summary();
  EXPECT_FALSE(alerts[0].has_ended_at());
}

TEST(Episodes, ALostEveningMealIsToldDuringAnAlertAboutLunch) {
  LivedHome home([](int day, DayHabits& habits) {
    if (day >= kOnset && day < kOnset + 6) habits.lunch_minutes = 0;
    if (day >= kOnset + 3) NoDinner(habits);
  });
  KeepOnly(home, "room-use");
  std::vector<Hours> hours;
  for (const v1::Alert& alert : home.LiveUntil(kOnset + 9)) {
    if (alert.kind() == "LESS_ROOM_USE")
      hours.push_back(FromProto(alert.evidence(0).scope()).hours);
  }
  ASSERT_EQ(hours.size(), 2);
  EXPECT_TRUE(hours[0].Holds(13) && !hours[0].Holds(18));
  EXPECT_TRUE(hours[1].Holds(18));
}

TEST(Episodes, ALostMealIsToldThoughItsTimeWentToAnotherRoom) {
  const History history = LivedHome(From(kOnset, NoDinner)).MorningOf(kOnset + 5);
  const auto sign_of = [](const Change& change, double strength) {
    return Sign{{change, strength, kOnset, kOnset}, NameOf(change)};
  };
  const Change lounge = {{v1::QUANTITY_MINUTES, "Lounge", {17, 20}}, /*rises=*/true};
  const Sign meal = sign_of({{v1::QUANTITY_MINUTES, "Kitchen", {17, 20}}, /*rises=*/false}, 1.5);

  const auto together = JoinSigns(history, {sign_of(lounge, 2), meal}, {});
  ASSERT_EQ(together.size(), 1);
  const std::vector<EpisodeStep> steps = StepsOf(history, together[0]);
  ASSERT_EQ(steps.size(), 1);
  EXPECT_THAT(steps[0].finding.summary, MatchesRegex(".*[Ll]ounge.*[Kk]itchen.*"));

  v1::Alert alert;
  const Episode lasting{
      .alert = &alert, .change = lounge, .raised = kOnset + 2, .told = kOnset + 2};
  EXPECT_EQ(JoinSigns(history, {meal}, {&lasting, 1}).at(0).episode, nullptr);
  alert.mutable_evidence()->Assign(steps[0].finding.evidence.begin(),
                                   steps[0].finding.evidence.end());
  EXPECT_EQ(JoinSigns(history, {meal}, {&lasting, 1}).at(0).episode, &lasting);
}

TEST(Episodes, WhatWasJoinedToOneThatIsOverIsOldNewsOnlyIfItHasPassedToo) {
  constexpr int kToday = kOnset + 15;
  const v1::Alert alert;
  const Episode lethargy{.alert = &alert,
                         .change = {{v1::QUANTITY_MINUTES, "", kDayHours}},
                         .raised = kOnset + 3,
                         .told = kOnset + 3,
                         .ended = kToday};
  const Shift no_dinner{{{v1::QUANTITY_MINUTES, "Kitchen", {17, 21}}}, 2, kOnset, kOnset};
  for (const int end : {kOnset + 8, kToday}) {
    const History history = LivedHome(From(kOnset, NoDinner, end)).MorningOf(kToday);
    EXPECT_EQ(JoinSigns(history, {{no_dinner}}, {&lethargy, 1}).size(), end == kToday ? 1 : 0);
  }
}

TEST(Episodes, TripsThatOutlastTheLaterDaysThatTheyWereJoinedToAreRaisedAsThoseEnd) {
  LivedHome home([](int day, DayHabits& habits) {
    if (day >= kOnset && day < kOnset + 8) habits.hours_later = 2;
    if (day >= kOnset) MoreTrips(habits);
  });
  KeepOnly(home, "day-timing");
  ASSERT_THAT(KindsOf(home.LiveUntil(kOnset + 7)), ElementsAre("LATER_DAY"));
  home.detectors_off().erase("night");
  const auto alerts = home.LiveUntil(kOnset + 20);
  ASSERT_THAT(KindsOf(alerts), ElementsAre("LATER_DAY", "NIGHT_BATHROOM"));
  EXPECT_EQ(DayOf(alerts[1].raised_at()), DayOf(alerts[0].ended_at()));
}

TEST(Episodes, AShortSpellDoesNotHideItsRelapse) {
  LivedHome home([](int day, DayHabits& habits) {
    if ((day >= kOnset && day < kOnset + 4) || day >= kOnset + 20) MoreTrips(habits);
  });
  EXPECT_THAT(KindsOf(home.LiveUntil(kOnset + 24)),
              ElementsAre("NIGHT_BATHROOM", "NIGHT_BATHROOM"));
}

TEST(Episodes, ALastingChangeIsVisiblyAcceptedAndAFurtherOneIsRaised) {
  LivedHome home([](int day, DayHabits& habits) {
    if (day >= kOnset) habits.night_trips = day < kOnset + 80 ? 4 : 8;
  });
  const auto alerts = home.LiveUntil(kOnset + 86);
  ASSERT_THAT(KindsOf(alerts), ElementsAre("NIGHT_BATHROOM", "NIGHT_BATHROOM"));
  EXPECT_THAT(DaysOf(alerts[0], v1::ALERT_ENTRY_KIND_ACCEPTED), ElementsAre(kOnset + 43));
  EXPECT_THAT(alerts[0].history().rbegin()->text(), HasSubstr("new normal"));
  EXPECT_NEAR(alerts[1].evidence(0).usual(), 4, 0.2);
}

TEST(Episodes, WhatAPersonAcceptsIsNotRaisedAgain) {
  for (const auto change : {MoreTrips, NoDinner}) {
    LivedHome home(From(kOnset, change));
    std::vector<v1::Alert>& alerts = home.LiveUntil(kOnset + 6);
    ASSERT_EQ(alerts.size(), 1);
    TakeStep({v1::ALERT_ENTRY_KIND_ACCEPTED}, TimeOnDay(kOnset + 6, 10), alerts[0]);
    EXPECT_THAT(KindsOf(home.LiveUntil(kOnset + 60)), testing::SizeIs(1));
  }
}

TEST(Episodes, AnOutageDoesNotEndOne) {
  LivedHome home([](int day, DayHabits& habits) {
    if (day >= kOnset) MoreTrips(habits);
    habits.hub_works = day < kOnset + 4;
  });
  const auto alerts = home.LiveUntil(kOnset + 60);
  ASSERT_THAT(KindsOf(alerts), ElementsAre("NIGHT_BATHROOM"));
  EXPECT_FALSE(alerts[0].has_ended_at());
}

TEST(Sensitivity, HighFindsAChangeSoonerAndLowLater) {
  const auto raised_on = [](v1::Sensitivity sensitivity) {
    LivedHome home(
        [](int day, DayHabits& habits) { habits.night_trips = day % 3 + (day < kOnset ? 0 : 2); });
    home.resident().mutable_alert_settings()->set_sensitivity(sensitivity);
    const auto& alerts = home.LiveUntil(kOnset + 20);
    return alerts.empty() ? 1000 : DayOf(alerts[0].raised_at());
  };
  const int high = raised_on(v1::SENSITIVITY_HIGH);
  const int normal = raised_on(v1::SENSITIVITY_NORMAL);
  const int low = raised_on(v1::SENSITIVITY_LOW);
  EXPECT_GE(high, kOnset);
  EXPECT_LE(high, normal);
  EXPECT_LE(normal, low);
  EXPECT_LT(high, low);
}

TEST(Episodes, OneStoredWithoutAScopeIsFollowedAndEnded) {
  for (const auto& [change, subject] : {std::pair(&MoreTrips, "more/23-6//Bathroom"),
                                        {&MoreTrips, "more/23-6"},
                                        {&NoDinner, "less/16-20//Kitchen"}}) {
    LivedHome home(From(kOnset, change, kOnset + 20));
    std::vector<v1::Alert>& alerts = home.LiveUntil(kOnset + 6);
    ASSERT_EQ(alerts.size(), 1);
    alerts[0].set_subject(subject);
    alerts[0].mutable_evidence(0)->clear_scope();
    EXPECT_FALSE(home.LiveUntil(kOnset + 20)[0].has_ended_at()) << subject;
    ASSERT_EQ(home.LiveUntil(kOnset + 30).size(), 1) << subject;
    EXPECT_THAT(alerts[0].history().rbegin()->text(), HasSubstr("back to usual")) << subject;
  }
}

void Guest(DayHabits& habits) { habits.has_guest = true; }

TEST(Company, AGuestIsAskedAboutAndIsNoChangeInTheResident) {
  const auto alerts = LivedHome(From(kOnset, Guest, kOnset + 6)).LiveUntil(kOnset + 25);
  ASSERT_THAT(KindsOf(alerts), ElementsAre("POSSIBLE_GUEST"));
  EXPECT_EQ(alerts[0].category(), v1::ALERT_CATEGORY_EQUIPMENT);
  EXPECT_EQ(DayOf(alerts[0].raised_at()), kOnset + 2);
  EXPECT_EQ(DayOf(alerts[0].ended_at()), kOnset + 8);
}

TEST(Company, OneBusyDayIsNotAskedAbout) {
  EXPECT_THAT(KindsOf(LivedHome(From(kOnset, Guest, kOnset + 1)).LiveUntil(kOnset + 9)), IsEmpty());
}

TEST(Company, DaysCountAsTheResidentsOnceStaffDenyAGuest) {
  LivedHome home(From(kOnset, Guest));
  std::vector<v1::Alert>& alerts = home.LiveUntil(kOnset + 4);
  ASSERT_EQ(alerts.size(), 1);
  alerts[0].set_outcome(v1::ALERT_OUTCOME_FALSE_ALARM);
  ASSERT_GT(home.LiveUntil(kOnset + 5).size(), 1);
  EXPECT_EQ(alerts[1].category(), v1::ALERT_CATEGORY_BEHAVIOUR);
}

TEST(Company, WhatLastsIsReportedEvenIfNobodyAnswers) {
  const auto alerts = LivedHome(From(kOnset, Guest)).LiveUntil(kOnset + 18);
  ASSERT_GT(alerts.size(), 1);
  EXPECT_EQ(alerts[1].category(), v1::ALERT_CATEGORY_BEHAVIOUR);
}

void DullKitchen(DayHabits& habits) { habits.kitchen_sensitivity = 0.4; }

TEST(ChangedSensors, AreEquipmentAndAreLearnedAnew) {
  const std::vector<std::pair<std::function<void(DayHabits&)>, std::string>> faults = {
      {DullKitchen, "while the rest of the home is as it was"},
      {[](DayHabits& day) { day.kitchen_and_bathroom_swapped = true; }, "swapped"},
      {[](DayHabits& day) { day.bathroom_sensor_in_lounge = true; },
       "The bathroom's sensor now fires together with the lounge's"}};
  for (const auto& [fault, words] : faults) {
    const auto alerts = LivedHome(From(kOnset, fault)).LiveUntil(kOnset + 45);
    ASSERT_THAT(KindsOf(alerts), ElementsAre("SENSOR_CHANGED")) << words;
    EXPECT_EQ(alerts[0].category(), v1::ALERT_CATEGORY_EQUIPMENT);
    EXPECT_THAT(alerts[0].summary(), HasSubstr(words));
    EXPECT_THAT(DaysOf(alerts[0], v1::ALERT_ENTRY_KIND_ACCEPTED), testing::SizeIs(1)) << words;
  }
}

TEST(ChangedSensors, TheFridgeTellsADullSensorFromLessCooking) {
  const auto kinds_after = [](const std::function<void(DayHabits&)>& change) {
    const auto life = [&](int day, DayHabits& habits) {
      habits.has_fridge_sensor = true;
      if (day >= kOnset) change(habits);
    };
    return KindsOf(LivedHome(life).LiveUntil(kOnset + 12));
  };
  EXPECT_THAT(kinds_after(DullKitchen), ElementsAre("SENSOR_CHANGED"));
  EXPECT_THAT(kinds_after([](DayHabits& day) { day.lunch_minutes = day.dinner_minutes = 4; }),
              ElementsAre(testing::AnyOf("LESS_ROOM_USE", "ROUTINE_CHANGE")));
}

TEST(ChangedSensors, AreNotBlamedWhenEveryRoomIsQuieter) {
  const auto life = From(kOnset, [](DayHabits& day) { day.vigour = 0.4; });
  const auto alerts = LivedHome(life).LiveUntil(kOnset + 12);
  ASSERT_FALSE(alerts.empty());
  EXPECT_THAT(KindsOf(alerts), testing::Not(testing::Contains("SENSOR_CHANGED")));
}

TEST(ChangedSensors, EndWhenMended) {
  const auto alerts = LivedHome(From(kOnset, DullKitchen, kOnset + 8)).LiveUntil(kOnset + 25);
  ASSERT_THAT(KindsOf(alerts), ElementsAre("SENSOR_CHANGED"));
  EXPECT_THAT(DaysOf(alerts[0], v1::ALERT_ENTRY_KIND_ENDED), testing::SizeIs(1));
}

TEST(ChangedSensors, ThatStaffFindSoundLeaveTheChangeToTheResident) {
  LivedHome home(From(kOnset, DullKitchen));
  std::vector<v1::Alert>& alerts = home.LiveUntil(kOnset + 7);
  ASSERT_EQ(alerts.size(), 1);
  alerts[0].set_outcome(v1::ALERT_OUTCOME_FALSE_ALARM);
  ASSERT_EQ(home.LiveUntil(kOnset + 9).size(), 2);
  EXPECT_EQ(alerts[1].category(), v1::ALERT_CATEGORY_BEHAVIOUR);
  EXPECT_EQ(alerts[1].rooms(0), "Kitchen");
}

TEST(Unobserved, ADeadSensorIsNotAQuieterResident) {
  LivedHome home(From(kOnset, [](DayHabits& day) { day.lounge_sensor_works = false; }));
  EXPECT_THAT(KindsOf(home.LiveUntil(kOnset + 30)), IsEmpty());
}

TEST(Unobserved, AnOutageIsNotAQuieterResident) {
  LivedHome home(From(kOnset, [](DayHabits& day) { day.hub_works = false; }, kOnset + 5));
  EXPECT_THAT(KindsOf(home.LiveUntil(kOnset + 20)), IsEmpty());
}

TEST(Unobserved, MarkedVisitorsAreLeftOut) {
  LivedHome home(From(kOnset, MoreTrips, kOnset + 7));
  v1::LifeEvent& visit = *home.resident().add_life_events();
  visit.set_kind(v1::LIFE_EVENT_KIND_VISITORS);
  *visit.mutable_start_time() = ToProto(TimeOnDay(kOnset - 1, 18));
  *visit.mutable_end_time() = ToProto(TimeOnDay(kOnset + 7, 12));
  EXPECT_THAT(KindsOf(home.LiveUntil(kOnset + 14)), IsEmpty());
}

}  // namespace
}  // namespace hearth::alerting
