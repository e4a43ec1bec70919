// Follows one home's hub, and puts its events in a spool.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "clients/bridge/broker.h"
#include "clients/bridge/hub.h"
#include "clients/bridge/hub_presence.h"
#include "clients/bridge/sensor_states.h"
#include "clients/bridge/spool.h"

namespace hearth::clients {

// Not thread-safe.
class Bridge {
 public:
  struct Options {
    Broker::Options broker;
    // Shell patterns for sensors that say nothing about the resident, such as one outdoors.
    std::vector<std::string> ignored;
    std::function<absl::Time()> now;
  };

  // The spool must outlive the bridge.
  static absl::StatusOr<std::unique_ptr<Bridge>> Create(Options options, std::unique_ptr<Hub> hub,
                                                        Spool& spool);

  // Waits up to `wait` for a message, and holds whatever events are due.
  void Step(absl::Duration wait);

  bool subscribed() const { return broker_->subscribed(); }

 private:
  Bridge(Options options, std::unique_ptr<Hub> hub, Spool& spool);
  void Receive(const HubMessage& message);
  void BeatForHub(absl::Time now);
  void SayIfIdle(absl::Time now);
  absl::Status Save();

  Options options_;
  std::unique_ptr<Hub> hub_;
  Spool& spool_;
  std::set<std::string> saved_active_;
  SensorStates sensors_;
  std::unique_ptr<Broker> broker_;
  HubPresence presence_;
  bool hub_was_there_ = false;
  absl::Time last_hub_beat_ = absl::InfinitePast();
  std::optional<absl::Time> subscribed_since_;
  bool heard_hub_ = false;
  bool sent_any_ = false;
  Remarks remarks_;
  // Empty between steps, unless the disk is full.
  Outgoing unsaved_;
  absl::Status last_save_;
};

}  // namespace hearth::clients
