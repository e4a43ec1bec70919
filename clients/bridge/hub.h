// The MQTT dialects of home hubs. A hub says what a message claims; SensorStates decides whether
// that is news.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/time/time.h"

namespace hearth::clients {

struct HubMessage {
  std::string_view topic;
  std::string_view payload;
  // Kept by the broker from before we subscribed, so of unknown age.
  bool retained = false;
  absl::Time arrival;
};

// With nothing set, it shows only that the hub is running.
struct Reading {
  enum Sensing {
    kContact,
    kPresence,
    // Says "on" again while motion goes on.
    kRepeatingMotion,
  };

  // The hub's word on itself.
  std::optional<bool> hub_online;

  // The names that the device's battery and signs of life may come under.
  std::vector<std::string> devices;
  std::optional<int> battery_percent;
  // Set together, when the message gives a state.
  std::string sensor;
  bool active = false;
  Sensing sensing = kContact;

  // When it happened, if the hub says.
  std::optional<absl::Time> time;
  // It may come from the hub's memory, and not from the device.
  bool maybe_cached = false;
};

class Hub {
 public:
  struct Options {
    std::string topic;
    // Home Assistant's birth and will messages.
    std::string status_topic = "homeassistant/status";
    // Entities or nodes to follow although they do not look like motion or door sensors.
    std::vector<std::string> also;
  };

  virtual ~Hub() = default;
  virtual std::vector<std::string> Subscriptions() const = 0;
  // Takes messages that match the subscriptions. Nothing comes back for one that shows nothing.
  virtual std::optional<Reading> Read(const HubMessage& message) = 0;
};

std::unique_ptr<Hub> Zigbee2Mqtt(const Hub::Options& options);
std::unique_ptr<Hub> HomeAssistant(const Hub::Options& options);
std::unique_ptr<Hub> ZwaveJsUi(const Hub::Options& options);

// The levels of `topic` below `base`. None if it is not below it.
std::vector<std::string> LevelsBelow(std::string_view base, std::string_view topic);

// Nothing for a number outside 0 to 100, which some devices send for "unknown".
std::optional<int> BatteryPercent(double number);

// Tells the bridge's user, on standard error.
void Say(std::string_view text);

}  // namespace hearth::clients
