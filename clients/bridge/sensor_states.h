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

// Events, each batch with the descriptions of its sensors.
struct Outgoing {
  // Alarms, and presses of any button, since only the server knows which are call buttons.
  v1::IngestEventsRequest urgent;
  v1::IngestEventsRequest usual;
};

// Not thread-safe.
class SensorStates {
 public:
  struct Arrival {
    absl::Time time;
    bool retained = false;
    bool hub_restarting = false;
  };

  // `active` is what Active() last gave, before a restart.
  explicit SensorStates(const std::set<std::string>& active);

  void Take(Claim claim, const Arrival& arrival);
  // Hands over what is settled by `now`.
  Outgoing Release(absl::Time now);
  // The sensors that are on or open.
  std::set<std::string> Active() const;
  // Whether any sensor's state or number has been read.
  bool FollowsAny() const { return follows_any_; }

 private:
  struct Timed {
    double number = 0;
    absl::Time time = absl::InfinitePast();
  };
  struct State {
    v1::DeviceDescription description;
    Claim::Sensing sensing = Claim::kContact;
    std::vector<std::string> devices;
    bool changes_only = false;
    bool followed = false;
    std::optional<absl::Time> unavailable_since;
    // Whether that has lasted long enough to tell the server.
    bool unreachable = false;

    std::optional<bool> active;
    // Whether the server holds an activation with no end, and under what name if not this one.
    bool end_owed = false;
    std::string former_name;
    absl::Time last_activation = absl::InfinitePast();
    // The first and the last of a run of reports that may be detections.
    absl::Time run_start = absl::InfinitePast();
    absl::Time run_end = absl::InfinitePast();
    // It ended then, unless it is on again within `doubt`.
    std::optional<absl::Time> ending;
    absl::Duration doubt;

    std::optional<Timed> number_waiting;
    std::optional<Timed> number_sent;

    absl::Time last_event = absl::InfinitePast();
    absl::Time last_heartbeat = absl::InfinitePast();
    std::optional<int> battery_sent;
    absl::Time battery_sent_time = absl::InfinitePast();
    // Its device has reported a battery level that could not be sent yet.
    bool heartbeat_owed = false;
  };
  struct Battery {
    std::optional<int> percent;
    std::optional<bool> low;
  };

  State& Register(const Claim& claim);
  void TakeEnd(const Claim& claim, const Arrival& arrival, State& state);
  void TakeStart(const Claim& claim, const Arrival& arrival, State& state);
  static bool IsDetectedAgain(Claim::Repeat repeat, absl::Time time, State& state);
  void SettleEnd(const std::string& sensor, State& state, absl::Time now);
  void SettleNumber(const std::string& sensor, State& state, absl::Time now);
  void Beat(const std::string& sensor, State& state, absl::Time time);
  v1::Event& Emit(const std::string& sensor, State& state, v1::EventValue value, absl::Time time);
  std::optional<int> BatteryOf(const State& state) const;

  std::map<std::string, State> sensors_;
  std::map<std::string, std::string> names_by_hardware_;
  std::map<std::string, Battery> batteries_;
  // Those with a sensor other than a thermometer, which speaks for the battery.
  std::set<std::string> watching_devices_;
  bool follows_any_ = false;
  Outgoing outgoing_;
  std::set<std::string> to_describe_;
};

}  // namespace hearth::clients
