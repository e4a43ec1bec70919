#include "server/engine/delivery/outage_notice.h"

#include <gmock/gmock.h>

#include "absl/synchronization/mutex.h"
#include "tests/server/channels/examples.h"

namespace hearth::server {
namespace {

using ::testing::IsEmpty;
using ::testing::UnorderedElementsAre;

class OutOfReach : public ::testing::Test {
 protected:
  OutOfReach() {
    for (const std::string name : {"first", "second"}) {
      staffing_.staff[name].set_email(name + "@example.org");
      staffing_.staff[name].add_teams("north");
      staffing_.teams["north"].add_backups(name);
    }
  }

  // Who is told what, once the record has been out of reach for this long.
  std::vector<std::string> After(absl::Duration unreached) {
    now_ += absl::Minutes(1);
    notice_.Step(now_, unreached, config_, staffing_);
    notice_.Settle();
    const absl::MutexLock lock(&mutex_);
    return std::exchange(sent_, {});
  }

  SendResult Record(const Transfer& transfer) {
    const absl::MutexLock lock(&mutex_);
    const bool is_over = transfer.body.find("has its database again") != std::string::npos;
    sent_.push_back(transfer.mail_to.substr(0, transfer.mail_to.find('@')) +
                    (is_over ? " over" : ""));
    return transfer.mail_to == "desk@example.org" ? at_desk_ : SendResult();
  }

  const DeliveryConfig config_ = ConfigWith({"desk", "manager", "analyst"}, R"(
      recipients.son = {email = "son@example.org", audience = "relative"}
      routes.all = {to = "desk", escalate_to = "manager", escalate_after_minutes = 10}
      routes.family = {residents = "a", to = "son"}
      routes.trends = {categories = "behaviour", to = "analyst"})");
  Staffing staffing_;
  absl::Time now_ = InLondon("2026-03-02 12:00");
  SendResult at_desk_;
  absl::Mutex mutex_;
  std::vector<std::string> sent_ ABSL_GUARDED_BY(mutex_);
  OutageNotice notice_{"node-1",
                       [this](const Transfer& transfer, auto&) { return Record(transfer); }};
};

TEST_F(OutOfReach, IsToldOnceThenToMoreAndWhenItIsOver) {
  EXPECT_THAT(After(absl::Seconds(119)), IsEmpty());
  EXPECT_THAT(After(absl::ZeroDuration()), IsEmpty());
  EXPECT_THAT(After(absl::Minutes(2)), UnorderedElementsAre("desk", "first"));
  EXPECT_THAT(After(absl::Minutes(31)), IsEmpty());
  EXPECT_THAT(After(absl::Minutes(32)), UnorderedElementsAre("desk", "first", "manager", "second"));
  EXPECT_THAT(After(absl::ZeroDuration()),
              UnorderedElementsAre("desk over", "first over", "manager over", "second over"));
  EXPECT_THAT(After(absl::ZeroDuration()), IsEmpty());
  EXPECT_THAT(After(absl::Minutes(2)), UnorderedElementsAre("desk", "first"));
}

TEST_F(OutOfReach, IsSentAgainToWhomItDidNotReach) {
  at_desk_ = {.error = "no answer", .fault = Fault::kServer};
  EXPECT_THAT(After(absl::Minutes(2)), UnorderedElementsAre("desk", "first"));
  at_desk_ = {};
  EXPECT_THAT(After(absl::Minutes(3)), IsEmpty());
  EXPECT_THAT(After(absl::Minutes(4)), UnorderedElementsAre("desk"));
  EXPECT_THAT(After(absl::Minutes(5)), IsEmpty());
}

}  // namespace
}  // namespace hearth::server
