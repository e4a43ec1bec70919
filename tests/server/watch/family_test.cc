#include "hearth/v1/family.pb.h"
#include "hearth/v1/privacy.pb.h"
#include "server/records/family/family_book.h"
#include "server/records/people/staff_book.h"
#include "tests/server/watch/flat_with_people.h"

namespace hearth::alerting {
namespace {

using ::hearth::testing::Must;
using ::hearth::testing::Parse;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::SizeIs;

// The first contact has accepted an invitation.
class FlatWithRelative : public FlatWithPeople {
 public:
  explicit FlatWithRelative(const Flat& flat)
      : FlatWithPeople(flat, At(19, 7), /*has_speaker=*/false), key(Must(Accept(Invite()))) {}

  std::string Invite(const std::string& contact = "first") {
    return Must(About<v1::InviteRelativeResponse, v1::InviteRelativeRequest>("contact: '" +
                                                                             contact + "'"))
        .invitation();
  }
  absl::StatusOr<std::string> Accept(const std::string& invitation) {
    ASSIGN_OR_RETURN(
        const auto accepted,
        As(invitation).Call<v1::AcceptInvitationResponse>(v1::AcceptInvitationRequest()));
    return accepted.key();
  }
  clients::Client As(const std::string& secret) { return {server().server().Channel(), secret}; }

  template <typename Request = v1::GetFamilyPageRequest>
  absl::StatusOr<v1::FamilyPage> Page(const std::string& request = "") {
    return As(key).Call<v1::FamilyPage>(Parse<Request>(request));
  }
  v1::FamilyView ViewAt(absl::Time time) {
    RunUntil(time);
    return Must(Page()).view();
  }
  absl::StatusOr<v1::FamilyPage> TellOfTrip(absl::Time start, absl::Time end) {
    return Page<v1::TellOfPlanRequest>("plan { kind: PLAN_KIND_TRIP start_time {" +
                                       ToProto(start).DebugString() + "} end_time {" +
                                       ToProto(end).DebugString() + "} }");
  }
  void ChooseMorning() {
    Must(Page<v1::SetMorningMessageRequest>(
        "morning_message { way: MORNING_WAY_TEXT time: '09:30' }"));
  }

  std::string key;
};

Flat WithPulse(Flat flat, absl::Time until = At(23, 0)) {
  flat.Repeat(At(15, 0), until, absl::Minutes(5), Event::kHub, Value::kHeartbeat);
  return flat;
}

TEST(Family, WhoeverIsOnDutyHearsOfATripOnceAnHour) {
  FlatWithRelative home(WalkingFlat(21));
  home.server().Configure(R"(
    dashboard_url = "https://hearth.example.org"
    twilio = {url = "http://127.0.0.1:9", account_sid = "AC00000000000000000000000000000000", auth_token = "simulated", from = "+441632960000"}
    recipients.office = {ntfy = "http://127.0.0.1:9/office"}
    recipients.pager = {sms = "+447700900300"}
    routes.all = {to = ["office", "pager"]})");
  Must(home.server().server().staff().Edit([](Staffing& all) {
    all.staff["day"] = Parse<v1::StaffMember>("name: 'day' mobile: '+447700900101'");
    all.staff["asleep"] = Parse<v1::StaffMember>("name: 'asleep' mobile: '+447700900102'");
    all.teams["north"] = Parse<v1::Team>(
        "name: 'north' timezone: 'UTC' backups: 'asleep' shifts {staff: 'day' start: '05:00' end: "
        "'08:00'}");
    return absl::OkStatus();
  }));
  Must(home.server().Call<v1::Resident, v1::UpdateResidentRequest>(
      "resident {id: 'simulated-1' team: 'north'}"));
  const auto readers = [&] {
    std::vector<std::string> all;
    for (const v1::OutboxMessage& each : home.Letters()) {
      all.push_back(each.letter().recipient() + each.to().address());
    }
    return all;
  };
  Must(home.TellOfTrip(At(20, 10), At(20, 18)));
  Must(home.TellOfTrip(At(21, 10), At(21, 18)));
  ASSERT_THAT(readers(), ElementsAre("office", "+447700900101"));
  EXPECT_THAT(home.Letters()[0].letter().DebugString(), Not(HasSubstr("daughter")));
  EXPECT_THAT(home.Letters()[1].letter().text(),
              AllOf(HasSubstr("Simulated daughter has told of a trip"), HasSubstr("from 10:00")));

  home.server().clock().Set(At(19, 23));
  Must(home.TellOfTrip(At(22, 10), At(22, 18)));
  EXPECT_THAT(readers(), ElementsAre("office", "+447700900101", "office"));
}

TEST(Family, SeesADayAsItGoes) {
  Flat flat = WalkingFlat(21);
  flat.Erase(At(20, 4), At(20, 7, 40));
  flat.Erase(At(20, 10, 50), At(20, 12, 30));
  flat.Walk(At(20, 10, 49));
  flat.Add(At(20, 10, 50), kFrontDoor);
  flat.Add(At(20, 12, 30), kFrontDoor);
  flat.EraseSensor(kKitchen, At(20, 11), At(20, 16));
  flat.EraseSensor(kFridge, At(20, 11), At(20, 16));
  FlatWithRelative home(WithPulse(flat));

  const v1::FamilyView early = home.ViewAt(At(20, 7, 30));
  EXPECT_EQ(early.state(), v1::FAMILY_STATE_QUIET);
  EXPECT_EQ(early.detail(), "Not seen up yet today.");
  const v1::FamilyView up = home.ViewAt(At(20, 9));
  EXPECT_EQ(up.state(), v1::FAMILY_STATE_UP);
  EXPECT_EQ(up.headline(), "Up and about since 07:40");
  EXPECT_EQ(up.whereabouts(), "At home");
  EXPECT_EQ(up.days(0).breakfast(), v1::SIGHTING_SEEN);
  EXPECT_EQ(up.days(0).lunch(), v1::SIGHTING_NOT_YET);
  EXPECT_EQ(home.ViewAt(At(20, 11, 30)).headline(), "Probably out since 10:50");
  const v1::FamilyView later = home.ViewAt(At(20, 17));
  ASSERT_THAT(later.days(), SizeIs(7));
  EXPECT_EQ(later.days(0).lunch(), v1::SIGHTING_NOT_SEEN);
  EXPECT_EQ(later.days(0).outing(), v1::SIGHTING_SEEN);
  EXPECT_EQ(later.days(1).lunch(), v1::SIGHTING_SEEN);
}

TEST(Family, NeverSeesWellWhatCannotBeSeen) {
  Flat flat = WalkingFlat(21);
  flat.Erase(At(20, 10));
  flat.Walk(At(20, 9, 58));
  FlatWithRelative home(WithPulse(flat, At(20, 10)));
  EXPECT_EQ(home.ViewAt(At(20, 10)).state(), v1::FAMILY_STATE_UP);

  // The checks have not run since the start.
  home.server().Restart();
  EXPECT_EQ(Must(home.Page()).view().headline(), "Hearth's checks are not running");
  EXPECT_EQ(home.ViewAt(At(20, 10, 5)).state(), v1::FAMILY_STATE_UP);
  // They have stopped.
  home.server().clock().Set(At(20, 10, 21));
  EXPECT_EQ(Must(home.Page()).view().headline(), "Hearth's checks are not running");

  const v1::FamilyView unheard = home.ViewAt(At(20, 10, 35));
  EXPECT_EQ(unheard.headline(), "Hearth cannot see the home");
  EXPECT_EQ(unheard.whereabouts(), "Not known");
  home.RunUntil(At(20, 12));
  Must(home.server().Call<v1::Alert, v1::WorkAlertRequest>(
      "close: ALERT_OUTCOME_EXPECTED alert: '" + home.AlertsOf(0).All().at(0).id() + "'"));
  const v1::FamilyView closed = home.ViewAt(At(20, 17));
  EXPECT_EQ(closed.state(), v1::FAMILY_STATE_CANNOT_SEE);
  EXPECT_EQ(closed.days(0).lunch(), v1::SIGHTING_UNKNOWN);

  home.Edit(0, [](v1::Resident& resident) { resident.set_monitoring(v1::MONITORING_ENDED); });
  const v1::FamilyView ended = Must(home.Page()).view();
  EXPECT_EQ(ended.headline(), "Hearth is not watching the home");
  EXPECT_THAT(ended.days(), IsEmpty());
}

TEST(Family, IsToldThatTheTeamHasSomethingButNotWhat) {
  Flat flat = WalkingFlat(21);
  flat.Erase(At(20, 10));
  flat.Record(v1::LIFE_EVENT_KIND_PET, At(19, 0)).set_note("private");
  FlatWithRelative home(WithPulse(flat));
  EXPECT_THAT(home.ViewAt(At(20, 9)).caveat(), HasSubstr("somebody else's, or a pet's"));
  const v1::FamilyView told = home.ViewAt(At(20, 18));
  EXPECT_EQ(told.state(), v1::FAMILY_STATE_CONCERN);
  EXPECT_THAT(told.team(), HasSubstr("Nobody has taken it up"));
  Must(home.server().Call<v1::Alert, v1::WorkAlertRequest>(
      "acknowledge: true note: 'private' alert: '" + home.AlertsOf(0).All().at(0).id() + "'"));
  const v1::FamilyPage page = Must(home.Page());
  EXPECT_EQ(page.view().team(), "The care team is dealing with something.");
  for (const char* word : {"private", "admin", "Lounge", "Bathroom", "Simulated son"}) {
    EXPECT_THAT(page.DebugString(), Not(HasSubstr(word)));
  }
}

TEST(Family, AnInvitationNeedsConsentAndWorksOnceForAWeek) {
  FlatWithRelative home(WalkingFlat(20));
  EXPECT_TRUE(absl::IsFailedPrecondition(
      home.About<v1::InviteRelativeResponse, v1::InviteRelativeRequest>("contact: 'second'")
          .status()));
  const std::string invitation = home.Invite();
  Must(home.Page());
  const std::string key = Must(home.Accept(invitation));
  EXPECT_TRUE(absl::IsUnauthenticated(home.Accept(invitation).status()));
  EXPECT_TRUE(absl::IsUnauthenticated(home.Page().status()));
  home.key = key;

  const std::string unused = home.Invite();
  home.server().clock().Set(At(26, 7));
  home.server().Restart();
  EXPECT_TRUE(absl::IsUnauthenticated(home.Accept(unused).status()));
  Must(home.Page());
  for (const std::string& forged : {key + "x", key.substr(0, key.find('.') + 1),
                                    std::string("family_"), std::string("family_AA.x")}) {
    home.key = forged;
    EXPECT_EQ(home.Page().status().code(), absl::StatusCode::kUnauthenticated) << forged;
  }
}

TEST(Family, AccessEndsAtOnceAndDoesNotComeBack) {
  const auto view_consent = [](FlatWithRelative& home, v1::ConsentState state) {
    home.EditDetails([&](v1::Details& details) {
      details.mutable_contacts(0)->add_family_view()->set_state(state);
    });
  };
  const std::vector<std::function<void(FlatWithRelative&)>> endings = {
      [&](FlatWithRelative& home) { view_consent(home, v1::CONSENT_STATE_WITHDRAWN); },
      [&](FlatWithRelative& home) {
        view_consent(home, v1::CONSENT_STATE_WITHDRAWN);
        view_consent(home, v1::CONSENT_STATE_GIVEN);
      },
      [](FlatWithRelative& home) {
        for (const std::string state : {"WITHDRAWN", "GIVEN"}) {
          Must(home.About<v1::Resident, v1::RecordConsentRequest>(
              "consent { state: CONSENT_STATE_" + state + " }"));
        }
      },
      [](FlatWithRelative& home) {
        home.EditDetails([](v1::Details& details) { details.clear_contacts(); });
      },
      [](FlatWithRelative& home) {
        Must(home.About<v1::ListRelativesResponse, v1::RemoveRelativeRequest>("contact: 'first'"));
      },
      [](FlatWithRelative& home) {
        Must(home.As(home.key).Call<v1::LeaveFamilyPageResponse>(v1::LeaveFamilyPageRequest()));
      },
      [](FlatWithRelative& home) {
        Must(home.About<v1::EraseResidentResponse, v1::EraseResidentRequest>());
        home.server().AddResident(FlatWithPeople::kId);
      }};
  for (size_t i = 0; i < endings.size(); ++i) {
    SCOPED_TRACE(i);
    FlatWithRelative home(WalkingFlat(1));
    home.ChooseMorning();
    const std::string invitation = home.Invite();
    endings[i](home);
    EXPECT_TRUE(absl::IsUnauthenticated(home.Page().status()));
    EXPECT_TRUE(absl::IsUnauthenticated(home.Accept(invitation).status()));
    home.RunUntil(At(19, 10));
    EXPECT_THAT(home.Letters(), IsEmpty());
    EXPECT_FALSE(Must(home.server().server().store().Get(server::FamilyKey(FlatWithPeople::kId))));
  }
}

TEST(Family, TheMorningMessageComesOnceADayWhateverItHasToSay) {
  Flat flat = WalkingFlat(22);
  flat.Erase(At(20, 5), At(20, 12));
  flat.Erase(At(21, 8, 30));
  FlatWithRelative home(WithPulse(flat, At(21, 8, 30)));
  EXPECT_THAT(Must(home.Page()).morning_ways(), ElementsAre(v1::MORNING_WAY_TEXT));
  for (const char* bad :
       {"way: MORNING_WAY_EMAIL time: '09:00'", "way: MORNING_WAY_TEXT time: '03:00'"}) {
    EXPECT_FALSE(
        home.Page<v1::SetMorningMessageRequest>(std::string("morning_message {") + bad + "}").ok());
  }
  home.ChooseMorning();
  for (const absl::Time time : {At(19, 9, 25), At(19, 9, 30), At(19, 11), At(21, 9, 35)}) {
    home.RunUntil(time);
    home.server().Restart();
  }
  std::vector<std::string> texts;
  for (const v1::OutboxMessage& message : home.Letters()) {
    if (message.to().address() == "+447700900002") texts.push_back(message.letter().text());
  }
  EXPECT_THAT(texts, ElementsAre(HasSubstr("on Sat 20 Mar: Up and about since 07:"),
                                 AllOf(HasSubstr("as of 09:30 on Sun 21 Mar"),
                                       Not(HasSubstr("Up and about"))),
                                 HasSubstr("Hearth cannot see the home")));
}

TEST(Family, AWaitingMorningMessageIsRecalledWhenAccessEnds) {
  FlatWithRelative home(WalkingFlat(20));
  home.ChooseMorning();
  home.RunUntil(At(19, 9, 30));
  Must(home.About<v1::ListRelativesResponse, v1::RemoveRelativeRequest>("contact: 'first'"));
  home.RunUntil(At(19, 9, 35));
  ASSERT_THAT(home.Letters(), SizeIs(1));
  EXPECT_EQ(home.Letters()[0].delivery().state(), v1::DELIVERY_STATE_CANCELLED);
}

TEST(Family, ATripRestsTheChecksOnlyOnceTheTeamConfirmsItAndUntilItIsTakenBack) {
  Flat flat = WalkingFlat(21);
  flat.Erase(At(20, 10));
  FlatWithRelative unconfirmed(WithPulse(flat));
  Must(unconfirmed.TellOfTrip(At(20, 10), At(22, 10)));
  unconfirmed.RunUntil(At(20, 18));
  EXPECT_THAT(unconfirmed.AlertsOf(0).ongoing(), SizeIs(1));

  FlatWithRelative home(WithPulse(flat));
  const std::string plan =
      "plan: '" + Must(home.TellOfTrip(At(20, 10), At(22, 10))).plans(0).id() + "'";
  EXPECT_THAT(Must(home.server().Call<v1::ListPlansResponse, v1::ListPlansRequest>()).plans(),
              SizeIs(1));
  Must(home.About<v1::Plan, v1::DecidePlanRequest>(plan + " confirm: true"));
  EXPECT_TRUE(absl::IsAborted(home.About<v1::Plan, v1::DecidePlanRequest>(plan).status()));
  EXPECT_EQ(home.ViewAt(At(21, 9)).state(), v1::FAMILY_STATE_AWAY);
  EXPECT_THAT(home.AlertsOf(0).All(), IsEmpty());

  // Another relative neither sees it nor takes it back.
  home.EditDetails([](v1::Details& details) {
    details.mutable_contacts(1)->add_family_view()->set_state(v1::CONSENT_STATE_GIVEN);
  });
  const std::string own = std::exchange(home.key, Must(home.Accept(home.Invite("second"))));
  EXPECT_THAT(Must(home.Page()).plans(), IsEmpty());
  EXPECT_TRUE(absl::IsNotFound(home.Page<v1::CancelPlanRequest>(plan).status()));
  home.key = own;
  EXPECT_THAT(Must(home.Page<v1::CancelPlanRequest>(plan)).plans(), IsEmpty());
  EXPECT_EQ(home.ViewAt(At(21, 20)).state(), v1::FAMILY_STATE_CONCERN);
}

TEST(Family, PlansHaveLimits) {
  FlatWithRelative home(WalkingFlat(1));
  for (const auto& [start, end] :
       {std::pair(At(21, 0), At(20, 0)), std::pair(At(17, 0), At(18, 0)),
        std::pair(At(20, 0), At(90, 0)), std::pair(At(400, 0), At(401, 0))}) {
    EXPECT_TRUE(absl::IsInvalidArgument(home.TellOfTrip(start, end).status()));
  }
  for (int day = 30; day > 20; --day) Must(home.TellOfTrip(At(day, 9), At(day, 17)));
  EXPECT_TRUE(absl::IsFailedPrecondition(home.TellOfTrip(At(40, 9), At(40, 17)).status()));
  home.server().clock().Set(At(22, 0));
  EXPECT_EQ(FromProto(Must(home.Page()).plans(0).start_time()), At(22, 9));
}

TEST(Family, IsAuditedExportedAndErased) {
  Flat flat = WalkingFlat(21);
  flat.Erase(At(20, 10));
  FlatWithRelative home(WithPulse(flat));
  home.RunUntil(At(20, 18));
  Must(home.TellOfTrip(At(30, 9), At(30, 17)));
  for (int i = 0; i < 3; ++i) Must(home.Page());

  v1::ExportResidentResponse record;
  v1::Family family;
  v1::Questions questions;
  std::vector<std::string> by_relative;
  Must(home.server().client().Watch(Parse<v1::ExportResidentRequest>("resident: 'simulated-1'"),
                                    record, [&] {
                                      family.MergeFrom(record.family());
                                      questions.MergeFrom(record.questions());
                                      if (record.audit_entry().caller() == "a relative") {
                                        by_relative.push_back(record.audit_entry().method());
                                      }
                                      return true;
                                    }));
  ASSERT_THAT(family.relatives(), SizeIs(1));
  EXPECT_EQ(family.relatives(0).key_hash(), "");
  EXPECT_THAT(family.plans(), SizeIs(1));
  EXPECT_THAT(questions.questions(), SizeIs(1));
  EXPECT_THAT(by_relative, ElementsAre("GetFamilyPage", "TellOfPlan", "AcceptInvitation"));

  Must(home.About<v1::EraseResidentResponse, v1::EraseResidentRequest>());
  Must(home.server().server().store().ScanAll([](std::string_view key, std::string_view value) {
    EXPECT_THAT(std::string(key) + std::string(value),
                AllOf(Not(HasSubstr("simulated-1")), Not(HasSubstr("Simulated daughter"))));
    return true;
  }));
}

}  // namespace
}  // namespace hearth::alerting
