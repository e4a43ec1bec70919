#include "tests/server/delivery/outbox_fixture.h"

namespace hearth::server {
namespace {

const SendResult kNoSuchUser = {"SMTP 550", {}, Fault::kFinal, "no such user"};
const SendResult kUnauthorized = {"HTTP 401", {}, Fault::kSignIn};

TEST_F(OutboxTest, AFinalRefusalGoesToTheSecondContactAtOnceWhoHearsOfTheEndToo) {
  Restart(ConfigWith({"a", "b"}, "routes.r = {to = 'a', escalate_to = 'b'}"));
  down_["a"] = kNoSuchUser;
  RaiseSafety();
  Pass();
  EXPECT_THAT(Take("b"), ElementsAre(HasSubstr("the first was refused")));
  EXPECT_THAT(Deliveries(), ElementsAre("a raised refused", "b escalated delivered"));
  EXPECT_EQ(Described().deliveries(0).attempts(0).error(), "SMTP 550: no such user");
  EXPECT_THAT(Health().problems(), ElementsAre(HasSubstr("no such user")));
  Pass(absl::Minutes(5));
  EXPECT_THAT(tried_["a"], SizeIs(1));
  End();
  Pass();
  EXPECT_THAT(Take("b"), ElementsAre(HasSubstr("ended")));
}

TEST_F(OutboxTest, ARefusedNoticeGoesOnTooAndIsTriedAgainAtTheNextStart) {
  const DeliveryConfig config =
      ConfigWith({"a", "b"}, "routes.r = {to = 'a', escalate_to = 'b', digest = '08:00'}");
  Restart(config);
  down_["a"] = kNoSuchUser;
  Raise(v1::ALERT_CATEGORY_BEHAVIOUR);
  Pass(absl::Hours(12));
  EXPECT_THAT(Take("b"), ElementsAre(HasSubstr("Seen at r1")));
  down_.clear();
  Restart(config);
  Pass();
  EXPECT_THAT(Take("a"), SizeIs(1));
  EXPECT_THAT(Take("b"), IsEmpty());
}

// The server stands for ntfy: it refuses the address after 30 failed sign-ins, and forgives one a
// minute. Twelve recipients have revoked tokens.
TEST_F(OutboxTest, RevokedTokensNeverLockOutTheAddressNorDelayAnother) {
  std::string config = "recipients.good = {ntfy = 'https://ntfy/good', token = 'good'}\n";
  std::string first;
  for (int i = 0; i < 12; ++i) {
    config +=
        fmt::format("recipients.n{0} = {{ntfy = 'https://ntfy/n{0}', token = 'old{0}'}}\n", i);
    first += fmt::format("'n{}',", i);
  }
  const absl::Time start = clock_.Now();
  int failed = 0;
  int reached = 0;
  bool are_restored = false;
  Restart(ConfigWith({}, config + "routes.r = {to = [" + first + "], escalate_to = 'good'}"),
          [&](const Transfer& transfer, auto&) -> SendResult {
            if (transfer.endpoint.token == "good" || are_restored) {
              ++reached;
              return {};
            }
            EXPECT_LT(++failed, 30 + absl::ToInt64Minutes(clock_.Now() - start));
            return kUnauthorized;
          });
  for (int alerts = 1; alerts <= 8; ++alerts) {
    RaiseSafety();
    Pass();
    EXPECT_EQ(reached, alerts);
    for (int step = 0; step < 15; ++step) Pass(absl::Seconds(20));
  }
  are_restored = true;
  for (int step = 0; step < 15; ++step) Pass(absl::Minutes(2));
  EXPECT_EQ(Health().retrying(), 0);
  EXPECT_EQ(reached, 8 * 13);
}

TEST_F(OutboxTest, ABacklogIsRetriedNoMoreOftenThanOneMessage) {
  for (const Fault fault : {Fault::kPassing, Fault::kServer}) {
    Restart(ConfigWith({"a", "b"}, "routes.r = {to = ['a', 'b']}"));
    down_["a"] = down_["b"] = {"down", {}, fault};
    for (int i = 0; i < 10; ++i) RaiseSafety();
    Live(absl::Minutes(1));
    tried_.clear();
    Live(absl::Minutes(2));
    EXPECT_EQ(tried_["a"].size() + tried_["b"].size(), fault == Fault::kServer ? 4 : 8);
    down_.clear();
    Live(absl::Seconds(31));
    EXPECT_THAT(Take("a"), SizeIs(10));
    EXPECT_THAT(Take("b"), SizeIs(10));
  }
}

}  // namespace
}  // namespace hearth::server
