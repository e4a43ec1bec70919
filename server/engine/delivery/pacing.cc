#include "server/engine/delivery/pacing.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_join.h"

namespace hearth::server {
namespace {

// The wait doubles from a second. These bound how long a message can lag a destination's recovery.
constexpr absl::Duration kShortestBackOff = absl::Seconds(1);
constexpr absl::Duration kLongestPressingBackOff = absl::Seconds(30);
constexpr absl::Duration kLongestBackOff = absl::Minutes(5);
// A mistaken Retry-After must not hold a safety alert for hours.
constexpr absl::Duration kLongestRetryAfter = absl::Minutes(10);

// ntfy refuses a whole address after 30 failed sign-ins, and forgives them slowly. These few,
// together with a server's connections all failing at once, stay below that.
constexpr absl::Duration kSignInForgivenAfter = absl::Minutes(2);
constexpr int kSignInsTriedAtOnce = 5;

// A recipient earns connections by answering, so one that hangs holds only the first few. Mail and
// ntfy servers refuse a client that opens many. All are halved for what is not pressing.
constexpr int kFirstWidth = 4;
constexpr int kWidthPerSuccess = 3;
constexpr absl::Duration kWidthLasts = absl::Seconds(10);
constexpr int kConnectionsPerServer = 16;
constexpr int kConnectionsPerWebhookServer = 256;

absl::Time AfterOneMoreSignIn(absl::Time forgiven, absl::Time now) {
  return std::min(std::max(forgiven, now) + kSignInForgivenAfter,
                  now + kSignInsTriedAtOnce * kSignInForgivenAfter);
}

}  // namespace

absl::Duration BackOff(int failures, bool pressing) {
  return std::min(kShortestBackOff * std::exp2(failures - 1),
                  pressing ? kLongestPressingBackOff : kLongestBackOff);
}

bool Pacing::Streak::Allows(Need need, absl::Time now) const {
  return failures == 0 || now >= last + BackOff(need.untried ? 1 : failures, need.pressing);
}

void Pacing::Streak::Fail(const SendResult& result, absl::Time now) {
  // Transfers that fail together are one failure.
  if (now - counted >= kShortestBackOff) {
    ++failures;
    counted = now;
  }
  last = now;
  refusal = result.IsRefusal() ? std::optional(result) : std::nullopt;
}

Pacing::Lane& Pacing::LaneOf(const alerting::Recipient& to) {
  const auto [found, is_new] = lanes_.try_emplace(&to);
  Lane& lane = found->second;
  if (!is_new) return lane;
  const alerting::Endpoint& at = to.endpoint;
  const bool is_anonymous = at.token.empty() && at.username.empty();
  lane.server = &servers_[at.server];
  lane.sign_in = &sign_ins_[absl::StrJoin(
      {at.url, at.username, at.password, at.token, is_anonymous ? to.topic : ""}, "\n")];
  return lane;
}

bool Pacing::MayStart(const alerting::Recipient& to, Need need, absl::Time now) {
  const Lane& lane = LaneOf(to);
  const Server& server = *lane.server;
  if (lane.paused_until > now || !lane.streak.Allows(need, now) ||
      !server.streak.Allows(need, now) || !lane.sign_in->Allows({need.pressing}, now)) {
    return false;
  }
  if (lane.sign_in->failures > 0 &&
      server.forgiven - now > (kSignInsTriedAtOnce - 1) * kSignInForgivenAfter) {
    return false;
  }
  // Two transfers to one Alertmanager could cross, and leave it with the older state.
  if (lane.in_flight > 0 && to.channel == alerting::Channel::kAlertmanager) return false;
  const int share = need.pressing ? 1 : 2;
  const int width = now - lane.last_success < kWidthLasts ? lane.width : kFirstWidth;
  const int room = to.channel == alerting::Channel::kWebhook ? kConnectionsPerWebhookServer
                                                             : kConnectionsPerServer;
  // Half of a server's room is kept for recipients who have no connection yet.
  return lane.in_flight < width / share &&
         server.in_flight < (lane.in_flight == 0 ? room : room / 2) / share;
}

void Pacing::NoteStart(const alerting::Recipient& to, absl::Time now) {
  Lane& lane = LaneOf(to);
  Server& server = *lane.server;
  ++lane.in_flight;
  ++server.in_flight;
  lane.streak.last = lane.sign_in->last = server.streak.last = now;
  // Counted beforehand, or all refused secrets would be tried again in the same moment.
  if (lane.sign_in->failures > 0) server.forgiven = AfterOneMoreSignIn(server.forgiven, now);
}

void Pacing::NoteResult(const alerting::Recipient& to, const SendResult& result, absl::Time now) {
  Lane& lane = LaneOf(to);
  Server& server = *lane.server;
  --lane.in_flight;
  --server.in_flight;
  if (result.retry_after > absl::ZeroDuration()) {
    lane.paused_until = now + std::min(result.retry_after, kLongestRetryAfter);
  }
  if (result.error.empty() || result.fault == Fault::kFinal) {
    lane.streak = *lane.sign_in = server.streak = {};
    if (now - lane.last_success >= kWidthLasts) lane.width = kFirstWidth;
    lane.width = std::min(lane.width + kWidthPerSuccess, kConnectionsPerWebhookServer);
    lane.last_success = now;
    return;
  }
  lane.width = kFirstWidth;
  // ntfy counts requests by the address that they come from.
  if (result.fault == Fault::kServer ||
      (result.fault == Fault::kBusy && to.channel == alerting::Channel::kNtfy)) {
    server.streak.Fail(result, now);
    return;
  }
  server.streak = {};
  if (result.fault == Fault::kSignIn) {
    if (lane.sign_in->failures == 0) server.forgiven = AfterOneMoreSignIn(server.forgiven, now);
    lane.sign_in->Fail(result, now);
  } else {
    lane.streak.Fail(result, now);
  }
}

std::optional<SendResult> Pacing::StandingRefusal(const alerting::Recipient& to) {
  const Lane& lane = LaneOf(to);
  return lane.sign_in->refusal ? lane.sign_in->refusal : lane.streak.refusal;
}

void Pacing::Shift(absl::Duration jump) {
  const auto shift = [&](Streak& streak) {
    streak.counted += jump;
    streak.last += jump;
  };
  for (auto& [to, lane] : lanes_) {
    shift(lane.streak);
    lane.last_success += jump;
    lane.paused_until += jump;
  }
  for (auto& [name, server] : servers_) {
    shift(server.streak);
    server.forgiven += jump;
  }
  for (auto& [secret, streak] : sign_ins_) shift(streak);
}

}  // namespace hearth::server
