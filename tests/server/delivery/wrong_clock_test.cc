#include "tests/server/delivery/outbox_fixture.h"

namespace hearth::server {
namespace {

struct Glitch {
  absl::Duration jump;
  absl::Duration lasts;
  bool raises_meanwhile;
  bool restarts_afterwards;
};

class OutboxWithAWrongClock : public OutboxTest, public testing::WithParamInterface<Glitch> {};

TEST_P(OutboxWithAWrongClock, SendsEverythingInTime) {
  const auto [jump, lasts, raises_meanwhile, restarts_afterwards] = GetParam();
  // It is 20:00.
  const DeliveryConfig config =
      ConfigWith({"down", "busy", "second", "digest", "quiet"}, kAlertmanager + R"(
      routes.a = {to = ['down', 'busy', 'am'], categories = 'safety', escalate_to = 'second'}
      routes.b = {to = 'digest', categories = 'behaviour', digest = '20:15'}
      routes.c = {to = 'quiet', categories = 'behaviour', quiet_hours = '19:00-20:15'})");
  Restart(config);
  down_["down"] = {"refused"};
  down_["busy"] = {"busy", absl::Seconds(20)};
  const auto raise = [&] {
    RaiseSafety();
    Raise(v1::ALERT_CATEGORY_BEHAVIOUR);
  };
  if (!raises_meanwhile) raise();
  Live(absl::Seconds(2));
  clock_.Set(clock_.Now() + jump);
  if (raises_meanwhile) raise();
  Live(lasts);
  clock_.Set(clock_.Now() - jump);
  Live(absl::Seconds(1));
  if (restarts_afterwards) Restart(config);

  down_.clear();
  Take("am");
  Live(absl::Seconds(65));
  EXPECT_THAT(Take("down"), SizeIs(1));
  EXPECT_THAT(Take("busy"), SizeIs(1));
  EXPECT_THAT(Take("am"), Not(IsEmpty()));

  const auto live_until = [&](std::string_view time) {
    const absl::Duration left = InLondon(time) - clock_.Now();
    clock_.Set(clock_.Now() + left);
    service_->outbox.SendDue(left);
  };
  live_until("2026-03-10 20:14");
  // A jump that lasts cannot be told from a correction, and may make these early.
  if (lasts < absl::Minutes(1)) {
    for (const char* name : {"second", "digest", "quiet"})
      EXPECT_THAT(received_[name], IsEmpty()) << name;
  }
  live_until("2026-03-10 20:17");
  for (const char* name : {"second", "digest", "quiet"}) EXPECT_THAT(Take(name), SizeIs(1)) << name;
  End();
  Live(absl::Seconds(1));
  EXPECT_THAT(Take("second"), ElementsAre(HasSubstr("ended")));
}

std::vector<Glitch> EveryGlitch() {
  std::vector<Glitch> glitches;
  for (const int days : {7, -7}) {
    for (const int seconds : {4, 90}) {
      for (const bool raises : {false, true}) {
        for (const bool restarts : {false, true}) {
          glitches.push_back({absl::Hours(24 * days), absl::Seconds(seconds), raises, restarts});
        }
      }
    }
  }
  return glitches;
}

INSTANTIATE_TEST_SUITE_P(Glitches, OutboxWithAWrongClock, testing::ValuesIn(EveryGlitch()),
                         [](const auto& named) {
                           const Glitch& glitch = named.param;
                           return fmt::format(
                               "{}For{}{}{}",
                               glitch.jump > absl::ZeroDuration() ? "Ahead" : "Behind",
                               absl::ToInt64Seconds(glitch.lasts),
                               glitch.raises_meanwhile ? "Raising" : "",
                               glitch.restarts_afterwards ? "Restarting" : "");
                         });

}  // namespace
}  // namespace hearth::server
