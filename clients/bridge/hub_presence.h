// Whether the hub is really there. Its heartbeat turns "no data" into "no movement", so a bridge
// that outlives its hub must not send one.
#pragma once

#include <algorithm>

#include "absl/time/time.h"

namespace hearth::clients {

// For one connection to the broker.
class HubPresence {
 public:
  void Announced(bool online, bool retained, absl::Time now) {
    announced_ = retained ? absl::InfinitePast() : now;
    if (!online) {
      there_until_ = absl::InfinitePast();
    } else {
      there_until_ =
          retained ? std::max(there_until_, now + kRetainedTrust) : absl::InfiniteFuture();
    }
  }

  // The hub passed on a device's message. From then on, its will tells us if it goes.
  void Heard(absl::Time now) {
    if (!Restarting(now)) there_until_ = absl::InfiniteFuture();
  }

  bool There(absl::Time now) const { return now < there_until_; }

  // A hub that starts or stops publishes old states as if they were new.
  bool Restarting(absl::Time now) const { return absl::AbsDuration(now - announced_) < kRestart; }

 private:
  // A broker that lost power with the hub keeps a stale "online". Most sensors report hourly.
  static constexpr absl::Duration kRetainedTrust = absl::Hours(2);
  static constexpr absl::Duration kRestart = absl::Seconds(45);

  absl::Time there_until_ = absl::InfinitePast();
  absl::Time announced_ = absl::InfinitePast();
};

}  // namespace hearth::clients
