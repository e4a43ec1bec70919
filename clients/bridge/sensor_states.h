// Turns what a hub claims into events. Hubs repeat themselves, and a repeat taken for movement
// would hide a resident who has stopped moving.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "clients/bridge/hub.h"
#include "hearth/v1/event.pb.h"

namespace hearth::clients {

// No sensor, and no hub, sends heartbeats more often.
inline constexpr absl::Duration kHeartbeatInterval = absl::Minutes(10);

// Not thread-safe.
class SensorStates {
 public:
  // `active` is what Active() last gave, before a restart.
  explicit SensorStates(const std::set<std::string>& active);

  void Take(const Reading& reading, bool retained, absl::Time arrival);
  // Hands over the events that are settled by `now`.
  std::vector<v1::Event> Release(absl::Time now);
  // The sensors that are on or open.
  std::set<std::string> Active() const;

 private:
  struct State {
    std::vector<std::string> devices;
    std::optional<bool> active;
    // Whether the server holds an activation with no end.
    bool end_owed = false;
    absl::Time active_since = absl::InfinitePast();
    absl::Time last_activation = absl::InfinitePast();
    absl::Time last_event = absl::InfinitePast();
    // A contact closed then, unless it turns out to be bouncing.
    std::optional<absl::Time> closing;
    std::optional<int> battery_sent;
    absl::Time battery_sent_time = absl::InfinitePast();
  };

  void TakeState(const Reading& reading, bool retained, absl::Time time);
  void SettleClosing(const std::string& sensor, State& state, absl::Time now);
  void Beat(const std::string& sensor, State& state, absl::Time time);
  void Emit(const std::string& sensor, State& state, v1::EventValue value, absl::Time time);
  std::optional<int> BatteryOf(const State& state) const;

  std::map<std::string, State> sensors_;
  std::map<std::string, int> batteries_;
  std::vector<v1::Event> events_;
};

}  // namespace hearth::clients
