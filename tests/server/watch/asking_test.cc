#include "hearth/v1/access.pb.h"
#include "hearth/v1/asking.pb.h"
#include "hearth/v1/history.pb.h"
#include "tests/server/watch/flat_with_people.h"

namespace hearth::alerting {
namespace {

using ::hearth::testing::Must;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::SizeIs;

// In the lounge from `hour` of day 20, and never seen again. The limit is fixed, so that these
// tests do not follow the model.
Flat StillFrom(int hour, absl::Duration limit = absl::Hours(2)) {
  Flat flat = WalkingFlat(21);
  flat.Erase(At(20, hour) - absl::Minutes(1));
  flat.Walk(At(20, hour) - absl::Seconds(30));
  *flat.Setting("INACTIVITY").mutable_limit() = ToProto(limit);
  for (const char* kind : {"ONE_ROOM_STAY", "MORNING_INACTIVITY"}) flat.Setting(kind).set_off(true);
  return flat;
}

// Oldest first.
std::vector<v1::Question> QuestionsIn(FlatWithPeople& home) {
  const auto all = Must(home.About<v1::ListQuestionsResponse, v1::ListQuestionsRequest>());
  return {all.questions().rbegin(), all.questions().rend()};
}

absl::Status AnswerLatest(FlatWithPeople& home, const std::string& answer) {
  return home
      .About<v1::AnswerQuestionResponse, v1::AnswerQuestionRequest>(
          "question: '" + QuestionsIn(home).back().id() + "/speaker' answer: " + answer)
      .status();
}

// Runs until they are asked once more, and returns when that was.
absl::Time RunUntilAsked(FlatWithPeople& home) {
  const size_t before = QuestionsIn(home).size();
  while (QuestionsIn(home).size() == before && home.server().now() < At(21, 0)) {
    home.RunUntil(home.server().now() + absl::Minutes(5));
  }
  return home.server().now();
}

MATCHER_P(AskedAtTime, time, "") { return FromProto(arg.time()) == time; }

TEST(Asking, AQuestionIsKeptNoLongerThanOtherRecords) {
  FlatWithPeople home(StillFrom(10), At(20, 7));
  const absl::Time asked = RunUntilAsked(home);
  const auto kept_after = [&](int days) {
    home.server().clock().Set(asked + days * absl::Hours(24));
    home.server().Restart(/*keep_days=*/120);
    home.server().Send(FlatWithPeople::kId, {{"Kitchen", home.server().now()}});
    Must(home.server().server().ApplyRetention());
    return QuestionsIn(home).size();
  };
  EXPECT_EQ(kept_after(119), 1);
  EXPECT_EQ(kept_after(122), 0);
}

TEST(Asking, NoAnswerDelaysNothingAndTheAlertSaysThatTheyWereAsked) {
  // With the learned limits, against the same home where nobody is asked.
  Flat flat = WalkingFlat(21);
  flat.Erase(At(20, 10));
  WatchedFlats unasked({flat}, At(20, 7));
  unasked.RunUntil(At(20, 20));
  ASSERT_THAT(unasked.AlertsOf(0).All(), SizeIs(1));
  const absl::Time due = FromProto(unasked.AlertsOf(0).All()[0].raised_at());

  FlatWithPeople home(flat, At(20, 7));
  home.RunUntil(due - absl::Minutes(10));
  home.server().Restart();
  home.RunUntil(At(20, 20));
  EXPECT_THAT(QuestionsIn(home), ElementsAre(AskedAtTime(due - absl::Minutes(10))));
  ASSERT_THAT(home.AlertsOf(0).All(), ElementsAre(RaisedBetween(due, due)));
  EXPECT_THAT(home.AlertsOf(0).All()[0].summary(), HasSubstr("and had no answer."));
  const auto letters = home.Letters();
  ASSERT_THAT(letters, SizeIs(2));
  EXPECT_EQ(letters[0].to().address(), "+441632960001");
  EXPECT_THAT(letters[0].letter().text(), HasSubstr("Press 1 if you are all right, or 2"));
  EXPECT_EQ(letters[1].letter().recipient(), "speaker");
}

TEST(Asking, ACallThatNeverLeftIsNotToldAsRung) {
  FlatWithPeople home(StillFrom(10), At(20, 7), /*has_speaker=*/false);
  home.RunUntil(At(20, 12));
  ASSERT_THAT(home.AlertsOf(0).All(), ElementsAre(RaisedBetween(At(20, 12), At(20, 12))));
  EXPECT_THAT(home.AlertsOf(0).All()[0].summary(),
              HasSubstr("tried to ring them at 11:50 on Sun 21 Mar, and the call failed"));
}

TEST(Asking, AnAnswerRestartsTheClockAcrossARestartButOnlyTwiceAndIsNoMovement) {
  FlatWithPeople home(StillFrom(10, absl::Minutes(70)), At(20, 7));
  const auto days = [&] {
    return Must(home.About<v1::ListDaySummariesResponse, v1::ListDaySummariesRequest>())
        .DebugString();
  };
  EXPECT_EQ(RunUntilAsked(home), At(20, 11));
  const std::string before = days();
  Must(AnswerLatest(home, "ANSWER_ALL_RIGHT"));
  EXPECT_EQ(days(), before);
  home.server().Restart();
  EXPECT_EQ(RunUntilAsked(home), At(20, 12));
  Must(AnswerLatest(home, "ANSWER_ALL_RIGHT"));
  // The same answer again is no new one.
  home.RunUntil(At(20, 12, 10));
  Must(AnswerLatest(home, "ANSWER_ALL_RIGHT"));
  home.RunUntil(At(20, 14));
  EXPECT_THAT(QuestionsIn(home), SizeIs(2));
  ASSERT_THAT(home.AlertsOf(0).All(), ElementsAre(RaisedBetween(At(20, 13, 10), At(20, 13, 10))));
  EXPECT_THAT(home.AlertsOf(0).All()[0].summary(),
              ::testing::AllOf(HasSubstr("since 10:00"), HasSubstr("they were all right")));
}

TEST(Asking, AnAnswerInTheMorningDoesNotBuyAnotherNight) {
  Flat flat = StillFrom(7, absl::Hours(11));
  flat.Erase(At(20, 0));
  flat.Setting("BEDROOM_ALL_DAY").set_off(true);
  FlatWithPeople home(flat, At(19, 21));
  const absl::Time asked = RunUntilAsked(home);
  ASSERT_EQ(asked, At(20, 9, 20));
  Must(AnswerLatest(home, "ANSWER_ALL_RIGHT"));
  home.RunUntil(At(21, 0));
  EXPECT_THAT(home.AlertsOf(0).All(),
              ElementsAre(RaisedBetween(asked + absl::Minutes(30), asked + absl::Hours(7))));
}

TEST(Asking, HelpIsAnAlarmAtOnceThatOnlyAPersonEnds) {
  Flat flat = StillFrom(10);
  flat.Walk(At(20, 11, 56));
  FlatWithPeople home(flat, At(20, 7));
  const absl::Time asked = RunUntilAsked(home);
  Must(AnswerLatest(home, "ANSWER_ALL_RIGHT"));
  for (const char* answer : {"ANSWER_HELP", "ANSWER_HELP", "ANSWER_ALL_RIGHT"}) {
    Must(AnswerLatest(home, answer));
  }
  home.RunUntil(At(20, 12, 30));
  ASSERT_THAT(home.AlertsOf(0).ongoing(), ElementsAre(RaisedBetween(asked, asked)));
  EXPECT_EQ(home.AlertsOf(0).All()[0].kind(), "HELP_REQUESTED");
  EXPECT_EQ(home.AlertsOf(0).All()[0].severity(), v1::ALERT_SEVERITY_URGENT);
  EXPECT_EQ(QuestionsIn(home).back().answer(), v1::ANSWER_HELP);
}

TEST(Asking, ALateAnswerEndsNoAlert) {
  FlatWithPeople home(StillFrom(10), At(20, 7));
  home.RunUntil(At(20, 12));
  Must(AnswerLatest(home, "ANSWER_ALL_RIGHT"));
  home.RunUntil(At(20, 12, 30));
  ASSERT_THAT(home.AlertsOf(0).ongoing(), SizeIs(1));
  EXPECT_THAT(home.AlertsOf(0).All()[0].history(1).text(), HasSubstr("they were all right"));

  FlatWithPeople later(StillFrom(10), At(20, 7));
  later.RunUntil(At(20, 12, 10));
  EXPECT_TRUE(absl::IsFailedPrecondition(AnswerLatest(later, "ANSWER_ALL_RIGHT")));
  EXPECT_TRUE(absl::IsInvalidArgument(AnswerLatest(later, "ANSWER_UNSPECIFIED")));
  Must(AnswerLatest(later, "ANSWER_HELP"));
}

TEST(Asking, NobodyIsAskedAtNightOrWithoutAgreeing) {
  FlatWithPeople at_night(StillFrom(21), At(20, 7));
  FlatWithPeople withdrawn(StillFrom(10), At(20, 7));
  withdrawn.EditDetails([](v1::Details& details) {
    details.add_ask_first()->set_state(v1::CONSENT_STATE_WITHDRAWN);
  });
  for (FlatWithPeople* home : {&at_night, &withdrawn}) {
    home->RunUntil(At(20, 23));
    EXPECT_THAT(home->Letters(), IsEmpty());
    ASSERT_THAT(home->AlertsOf(0).OfKind("INACTIVITY"), SizeIs(1));
    EXPECT_THAT(home->AlertsOf(0).All()[0].summary(), Not(HasSubstr("had no answer")));
  }
}

TEST(Asking, ThreeTimesADayIsTheMost) {
  Flat flat = StillFrom(9, absl::Minutes(70));
  for (int hour = 1; hour <= 4; ++hour) flat.Walk(At(20, 9) + hour * absl::Minutes(64));
  FlatWithPeople home(flat, At(20, 7));
  home.RunUntil(At(20, 15));
  EXPECT_THAT(QuestionsIn(home), SizeIs(3));
  EXPECT_THAT(home.AlertsOf(0).Kinds(), ElementsAre("INACTIVITY"));
}

TEST(Asking, EveryNumberIsRungIfTheyMayBeOut) {
  Flat flat = StillFrom(10);
  flat.Add(At(20, 10, 1), kFrontDoor);
  FlatWithPeople home(flat, At(20, 7), /*has_speaker=*/false);
  RunUntilAsked(home);
  EXPECT_THAT(home.Letters(), SizeIs(2));
}

TEST(Asking, AHubAnswersForItsOwnHomeAlone) {
  FlatWithPeople home(StillFrom(10), At(20, 7));
  RunUntilAsked(home);
  home.server().AddResident("other");
  const auto answer_as = [&](const std::string& hub, const std::string& more) {
    const auto made = Must(home.server().Call<v1::CreateTokenResponse, v1::CreateTokenRequest>(
        "token { role: ROLE_DEVICE resident: '" + hub + "' name: \"" + hub + more + "\" }"));
    return clients::Client(home.server().server().Channel(), made.secret())
        .Call<v1::AnswerQuestionResponse>(hearth::testing::Parse<v1::AnswerQuestionRequest>(
            "answer: ANSWER_ALL_RIGHT question: '" + QuestionsIn(home).back().id() + "'" + more))
        .status();
  };
  EXPECT_TRUE(absl::IsNotFound(answer_as("other", "")));
  EXPECT_TRUE(absl::IsNotFound(answer_as("other", " resident: 'simulated-1'")));
  EXPECT_EQ(QuestionsIn(home).back().answer(), v1::ANSWER_UNSPECIFIED);
  Must(answer_as("simulated-1", ""));
  EXPECT_EQ(QuestionsIn(home).back().answer(), v1::ANSWER_ALL_RIGHT);
}

}  // namespace
}  // namespace hearth::alerting
