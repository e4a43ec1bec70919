#include "server/derived/cohorts/cohorts.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "analytics/cohorts/busyness.h"
#include "hearth/v1/access.pb.h"
#include "hearth/v1/cohort.pb.h"
#include "server/derived/cohorts/profiles.h"
#include "tests/alerting/behaviour/made_home.h"
#include "tests/server/test_server.h"

namespace hearth::testing {
namespace {

using ::testing::AllOf;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Property;
using ::testing::SizeIs;
using ::testing::StartsWith;

class CohortServiceTest : public ::testing::Test {
 protected:
  static constexpr int kDays = 30;
  static constexpr double kQuietTrips = 0.5;
  static constexpr double kRestlessTrips = 9;

  static absl::Time StartOfDay(int day) {
    return absl::FromCivil(alerting::kMadeStart + day, absl::UTCTimeZone());
  }

  void Send(const std::string& id, int days, const std::function<double(int)>& trips) {
    const alerting::MadeHome home{id, ++seed_, trips};
    const v1::Resident resident = home.Resident();
    std::vector<TestServer::Event> events;
    for (const Event& event : home.Events(days)) {
      events.push_back({resident.sensors(event.sensor).name(), event.time});
      // Each trip to the bathroom at night also passes the bedroom's sensor.
      if (event.sensor == alerting::MadeHome::kBathroom &&
          absl::ToCivilHour(event.time, absl::UTCTimeZone()).hour() < 6) {
        events.push_back({"Bedroom", event.time + absl::Seconds(5)});
      }
      if (events.size() >= 5000) server_.Send(id, std::exchange(events, {}), true);
    }
    if (!events.empty()) server_.Send(id, events, true);
  }

  void Add(const std::string& id, const std::string& team = "") {
    v1::CreateResidentRequest request;
    *request.mutable_resident() = alerting::MadeHome{id}.Resident();
    request.mutable_resident()->set_team(team);
    Must(server_.client().Call<v1::Resident>(request));
  }

  // The first of each kind is in the team "north", and the rest are in "south".
  void AddFleet(int pairs = 6, int days = kDays) {
    for (int i = 0; i < pairs; ++i) {
      for (const bool quiet : {true, false}) {
        const std::string id = fmt::format("{}-{}", quiet ? "quiet" : "restless", i);
        Add(id, i == 0 ? "north" : "south");
        Send(id, days, [&](int) { return quiet ? kQuietTrips : kRestlessTrips; });
      }
    }
  }

  clients::Client CoordinatorOf(const std::string& team) {
    const auto created = Must(server_.Call<v1::CreateTokenResponse, v1::CreateTokenRequest>(
        fmt::format("token {{ name: '{0}' role: ROLE_COORDINATOR teams: '{0}' }}", team)));
    return {server_.server().Channel(), created.secret()};
  }

  v1::ListCohortModelsResponse Models() const {
    return Must(server_.Call<v1::ListCohortModelsResponse, v1::ListCohortModelsRequest>());
  }

  static std::vector<std::string> MemberIds(const clients::Client& client) {
    const auto all = Must(client.AllPages<v1::ListCohortMembersResponse>(
        Parse<v1::ListCohortMembersRequest>("page_size: 1")));
    std::vector<std::string> ids;
    for (const v1::CohortMember& member : all.members()) ids.push_back(member.resident());
    return ids;
  }

  TestServer server_{StartOfDay(200)};
  uint64_t seed_ = 0;
};

TEST_F(CohortServiceTest, SaysWhenTheFleetIsTooSmall) {
  AddFleet(2);
  EXPECT_THAT(Models().models(),
              AllOf(SizeIs(5), Each(Property(&v1::CohortModel::unavailable_reason,
                                             HasSubstr("the fleet has 4")))));
  EXPECT_TRUE(absl::IsFailedPrecondition(
      server_.Call<v1::ListCohortMembersResponse, v1::ListCohortMembersRequest>().status()));
  EXPECT_THAT(Must(server_.Call<v1::LearningStudy, v1::GetLearningStudyRequest>()).sizes(),
              SizeIs(1));
}

TEST_F(CohortServiceTest, FindsTheCohortsAndGivesTheSameAfterARestart) {
  AddFleet();
  const auto members =
      Must(server_.Call<v1::ListCohortMembersResponse, v1::ListCohortMembersRequest>());
  EXPECT_EQ(members.date(), "2024-01-30");
  ASSERT_THAT(members.members(), SizeIs(12));
  for (const v1::CohortMember& member : members.members()) {
    EXPECT_EQ(member.cohort(),
              member.resident().starts_with("quiet") ? "quiet nights" : "restless nights");
  }
  const std::string before = Models().DebugString();
  server_.Restart();
  EXPECT_EQ(Models().DebugString(), before);
}

TEST_F(CohortServiceTest, ScoresGroupsWithoutBeingSwayedByThem) {
  AddFleet();
  const auto response = Must(
      server_.Call<v1::CompareCohortsWithGroupsResponse, v1::CompareCohortsWithGroupsRequest>(R"(
        members { resident: "quiet-0" group: "A" }
        members { resident: "quiet-1" group: "A" }
        members { resident: "restless-0" group: "A" }
        members { resident: "restless-1" group: "B" }
        members { resident: "restless-2" group: "B" })"));
  const v1::CohortValidation& night = response.validations(0);
  EXPECT_THAT(night.groups(0).residents(), ElementsAre(2, 1));
  EXPECT_THAT(night.groups(1).residents(), ElementsAre(0, 2));
  EXPECT_DOUBLE_EQ(night.accuracy(), 0.8);
  EXPECT_DOUBLE_EQ(night.groups(0).sensitivity(), 2.0 / 3);
  EXPECT_DOUBLE_EQ(night.groups(0).specificity(), 1);
}

TEST_F(CohortServiceTest, NamesWhatIsWrongWithARequest) {
  AddFleet(4);
  Add("new");
  const auto error = [&](const char* request) {
    return server_.Call<v1::ListSimilarResidentsResponse, v1::ListSimilarResidentsRequest>(request)
        .status()
        .ToString();
  };
  EXPECT_THAT(error("resident: 'nobody'"), StartsWith("NOT_FOUND"));
  EXPECT_THAT(error("resident: 'new'"), HasSubstr("14 observed days"));
  EXPECT_THAT(error("resident: 'quiet-0' model: 'attic'"), HasSubstr("no model \"attic\""));
  EXPECT_THAT(error("resident: 'quiet-0' cohort_count: 7"), HasSubstr("2 to 6, not 7"));
  EXPECT_THAT(error("resident: 'quiet-0' date: 'May'"), HasSubstr("not a date"));
  EXPECT_THAT(error("resident: 'quiet-0' limit: 101"), HasSubstr("1 to 100"));
}

TEST_F(CohortServiceTest, ShowsACoordinatorOnlyTheirTeam) {
  AddFleet();
  const clients::Client north = CoordinatorOf("north");
  EXPECT_THAT(MemberIds(north), ElementsAre("quiet-0", "restless-0"));

  const auto matrix = Must(north.Call<v1::SimilarityMatrix>(v1::GetSimilarityMatrixRequest()));
  ASSERT_THAT(matrix.rows(), SizeIs(2));
  EXPECT_THAT(matrix.rows(0).simi(), SizeIs(2));
  EXPECT_EQ(matrix.rows(1).member().resident(), "restless-0");

  const auto request = Parse<v1::ListSimilarResidentsRequest>("resident: 'quiet-0' limit: 1");
  const auto closest = [&](const clients::Client& client) {
    return Must(client.Call<v1::ListSimilarResidentsResponse>(request))
        .similar(0)
        .member()
        .resident();
  };
  EXPECT_EQ(closest(north), "restless-0");
  EXPECT_THAT(closest(server_.client()), StartsWith("quiet"));
  EXPECT_EQ(Must(north.Call<v1::LearningStudy>(v1::GetLearningStudyRequest())).sizes(0).residents(),
            2);

  const clients::Client empty = CoordinatorOf("west");
  EXPECT_THAT(MemberIds(empty), IsEmpty());
  EXPECT_THAT(Must(empty.Call<v1::SimilarityMatrix>(v1::GetSimilarityMatrixRequest())).rows(),
              IsEmpty());
}

TEST_F(CohortServiceTest, StudiesEverySizeOnTheSameResidents) {
  int count = 0;
  for (const int days : {80, 40, 40, 25}) {
    Add(fmt::to_string(++count));
    Send(fmt::to_string(count), days, [](int) { return 2; });
  }
  const auto study = Must(server_.Call<v1::LearningStudy, v1::GetLearningStudyRequest>());
  EXPECT_THAT(study.sizes(), AllOf(SizeIs(2), Each(Property(&v1::LearningSize::residents, 3))));
  const auto one =
      Must(server_.Call<v1::LearningStudy, v1::GetLearningStudyRequest>("resident: '1'"));
  ASSERT_THAT(one.sizes(), SizeIs(4));
  // Only the night is without the lounge.
  EXPECT_GT(one.sizes(3).f_measures(analytics::kNight), 0.5);
}

TEST_F(CohortServiceTest, ASmallFleetFollowsLateEventsAtOnce) {
  AddFleet(4);
  Add("late");
  EXPECT_EQ(Models().models(0).residents(), 8);
  Send("late", kDays, [](int) { return kQuietTrips; });
  EXPECT_EQ(Models().models(0).residents(), 9);
}

TEST_F(CohortServiceTest, ALargeFleetFollowsLateEventsWithinTenMinutes) {
  AddFleet(4);
  for (size_t i = 0; i < server::kLargeFleet; ++i) Add(fmt::format("late-{}", i));
  EXPECT_EQ(Models().models(0).residents(), 8);
  Send("late-0", kDays, [](int) { return kQuietTrips; });
  EXPECT_EQ(Models().models(0).residents(), 8);
  server_.clock().Set(server_.now() + absl::Minutes(10));
  EXPECT_EQ(Models().models(0).residents(), 9);

  Add("newcomer");
  Send("newcomer", kDays, [](int) { return kQuietTrips; });
  EXPECT_EQ(Models().models(0).residents(), 10);
}

TEST_F(CohortServiceTest, AlertsALastingMoveToAnotherCohort) {
  constexpr int kChange = 75;
  constexpr int kEnd = 115;
  AddFleet(5, kEnd);
  Add("mover");
  Send("mover", kEnd, [](int day) { return day < kChange ? kQuietTrips : kRestlessTrips; });
  // These would report the change first, and so hold its episode.
  Must(server_.server().Run({StartOfDay(kEnd),
                             {"night", "night-centroid", "room-use", "activity", "day-timing",
                              "blobs", "weekday", "slow-decline"},
                             [](double) {}},
                            server_.clock()));

  std::vector<v1::Alert> moves = server_.Alerts();
  std::erase_if(moves, [](const v1::Alert& alert) { return alert.kind() != "COHORT_MOVE"; });
  ASSERT_FALSE(moves.empty());
  for (const v1::Alert& move : moves) EXPECT_EQ(move.resident(), "mover");
  EXPECT_EQ(moves.size(), 1);
  EXPECT_EQ(moves[0].state(), v1::ALERT_STATE_OPEN);
  EXPECT_EQ(moves[0].rooms(0), "Bathroom");
  EXPECT_THAT(moves[0].summary(), HasSubstr("like those of the \"restless nights\" cohort"));
  EXPECT_GT(FromProto(moves[0].raised_at()), StartOfDay(kChange + 14));

  v1::NightProfile profile;
  Must(server_.server().store().Get(server::NightProfileKey("mover"), profile));
  EXPECT_THAT(profile.features(), SizeIs(12));
}

}  // namespace
}  // namespace hearth::testing
