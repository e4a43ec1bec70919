// How many transfers a recipient and its server get at once, and how long they are left alone after
// a failure. Not thread-safe.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "server/engine/channels/transport.h"

namespace hearth::server {

// The wait after this many failures in a row.
absl::Duration BackOff(int failures, bool pressing);

class Pacing {
 public:
  struct Need {
    bool pressing = false;
    // A message that has never failed waits a second at most, since it may fare better.
    bool untried = false;
  };
  bool MayStart(const alerting::Recipient& to, Need need, absl::Time now);
  void NoteStart(const alerting::Recipient& to, absl::Time now);
  void NoteResult(const alerting::Recipient& to, const SendResult& result, absl::Time now);

  // What any message to them would meet, going by the last.
  std::optional<SendResult> StandingRefusal(const alerting::Recipient& to);
  // As their server asked.
  absl::Time PausedUntil(const alerting::Recipient& to) { return LaneOf(to).paused_until; }

  // Keeps every wait as long as it was, after the clock has jumped.
  void Shift(absl::Duration jump);

 private:
  // Failures in a row. While there are any, attempts are spaced out.
  struct Streak {
    int failures = 0;
    absl::Time counted = absl::InfinitePast();
    absl::Time last = absl::InfinitePast();
    std::optional<SendResult> refusal;

    bool Allows(Need need, absl::Time now) const;
    void Fail(const SendResult& result, absl::Time now);
  };
  struct Server {
    int in_flight = 0;
    Streak streak;
    // When the failed sign-ins so far will have been forgiven.
    absl::Time forgiven = absl::InfinitePast();
  };
  struct Lane {
    Server* server = nullptr;
    // Of all recipients who sign in with the same secret.
    Streak* sign_in = nullptr;
    Streak streak;
    int in_flight = 0;
    int width = 0;
    absl::Time last_success = absl::InfinitePast();
    absl::Time paused_until = absl::InfinitePast();
  };
  Lane& LaneOf(const alerting::Recipient& to);

  std::map<const alerting::Recipient*, Lane> lanes_;
  std::map<std::string, Server> servers_;
  std::map<std::string, Streak> sign_ins_;
};

}  // namespace hearth::server
