#include "server/engine/monitor/unchecked_homes.h"

#include "hearth/v1/caseload.pb.h"
#include "server/records/event_log.h"
#include "tests/server/test_server.h"

namespace hearth::testing {
namespace {

class UncheckedHome : public ::testing::Test {
 protected:
  UncheckedHome() {
    for (const char* id : {"a", "b"}) {
      server_.AddResident(id);
      server_.Send(id, {{"Lounge", server_.now()}});
    }
  }

  // Returns those whom triage cannot see, after a restart with nonsense under the key.
  std::vector<std::string> UnseenWithDamaged(const server::Key& key) {
    server::Batch damage;
    damage.Put(key, "\xff");
    Must(server_.server().store().Write(damage));
    server_.Restart();
    for (int minute = 0; minute < 10; ++minute) {
      server_.clock().Set(server_.now() + absl::Minutes(1));
      server_.server().Step().IgnoreError();
    }
    std::vector<std::string> unseen;
    const auto caseload = Must(server_.Call<v1::ListCaseloadResponse, v1::ListCaseloadRequest>());
    for (const v1::Case& row : caseload.cases()) {
      if (row.state() != v1::CASE_STATE_CANNOT_SEE) continue;
      EXPECT_THAT(row.reason(), ::testing::HasSubstr("damaged"));
      unseen.push_back(row.resident());
    }
    return unseen;
  }

  TestServer server_;
};

TEST_F(UncheckedHome, AFailureThatLastsRaisesOneAlertWhichEndsWithIt) {
  server::Server& service = server_.server();
  const server::EventLog events(service.store());
  server::KeptData kept(service.store());
  server::DaySummaries summaries(server_.clock(), service.store(), service.residents(), events,
                                 kept);
  server::StatusBoard board(server_.clock(), service.store(), service.residents(), service.writer(),
                            summaries);
  server::UncheckedHomes unchecked(service.alerts(), service.desk(), board);
  const server::HomePtr home = Must(service.residents().Find("a"));
  const auto note = [&](int minute, const absl::Status& outcome) {
    Must(unchecked.Note(home->resident, outcome, server_.now() + absl::Minutes(minute)));
    EXPECT_EQ(board.Of("a").trouble.Any(), !outcome.ok());
    return server_.Alerts().size();
  };
  const absl::Status failure = absl::InternalError("a fault in a check");
  EXPECT_EQ(note(0, failure), 0);
  EXPECT_EQ(note(1, absl::OkStatus()), 0);
  EXPECT_EQ(note(5, failure), 0);
  EXPECT_EQ(note(10, failure), 1);
  EXPECT_EQ(note(15, failure), 1);
  EXPECT_EQ(server_.Alerts().at(0).severity(), v1::ALERT_SEVERITY_URGENT);
  EXPECT_FALSE(server_.Alerts().at(0).has_ended_at());
  EXPECT_EQ(note(20, absl::OkStatus()), 1);
  EXPECT_TRUE(server_.Alerts().at(0).has_ended_at());
}

TEST_F(UncheckedHome, ADamagedAlertIsLaidAtItsResidentsDoor) {
  const server::HomePtr home = Must(server_.server().residents().Find("b"));
  const alerting::EpisodeStep step = {.finding = {.kind = "ANY", .summary = "Anything."}};
  Must(server_.server().desk().Report(&home->resident, {&step, 1}));
  EXPECT_THAT(UnseenWithDamaged(server::Key(server::Table::kAlert).Add(uint64_t{1})),
              ::testing::ElementsAre("b"));
  const std::vector<v1::Alert> alerts = server_.Alerts();
  ASSERT_EQ(alerts.size(), 1);
  EXPECT_EQ(alerts[0].id(), "2");
  EXPECT_EQ(alerts[0].kind(), server::kUncheckedKind);
}

TEST_F(UncheckedHome, ADamagedRecordIsNotOverwritten) {
  EXPECT_THAT(UnseenWithDamaged(server::Key(server::Table::kResident).Add("a")),
              ::testing::ElementsAre("a"));
  EXPECT_TRUE(absl::IsDataLoss(server_.TrySend("a", {{"Hall", server_.now()}}).status()));
  EXPECT_ANY_THROW(server_.AddResident("a"));
  server_.Send("b", {{"Hall", server_.now()}});
}

}  // namespace
}  // namespace hearth::testing
