// A watch's state while nothing uses it. With 50,000 homes this saves about half a gigabyte, and
// costs a restart about two seconds.
#pragma once

#include <memory>
#include <string>

#include "alerting/watch/watch_state.h"

namespace hearth::alerting {

class PackedWatch {
 public:
  explicit PackedWatch(const WatchState& state);

  // Takes what has changed in a state that was unpacked from this. Only if it has `seen_events` has
  // its interpreter changed.
  void Update(const WatchState& state, bool seen_events);
  WatchState Unpack() const;

  const Home& home() const { return *home_; }
  const Contact& contact() const { return contact_; }

 private:
  std::shared_ptr<const Home> home_;
  LocalClock clock_;
  std::string habits_;
  std::string checkpoint_;
  Contact contact_;
  absl::Time answered_;
  decltype(WatchState::limits) limits_;
};

}  // namespace hearth::alerting
