// The MQTT dialects of home hubs. A hub says what a message claims; SensorStates decides whether
// that is news.
#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/time/time.h"
#include "hearth/v1/resident.pb.h"

namespace hearth::clients {

struct HubMessage {
  std::string_view topic;
  std::string_view payload;
  // Kept by the broker from before we subscribed, so of unknown age.
  bool retained = false;
  absl::Time arrival;
};

// What a message says of one sensor, or with no `sensor`, of a device's battery or that it lives.
struct Claim {
  enum Sensing {
    kContact,
    kMotion,
    // Smoke, a leak or a fall, which is on while it lasts.
    kHazard,
    kCall,
    // It has no state: each `active` is a press, or a fall.
    kPress,
    // These have a `number`.
    kClimate,
    kPower,
  };
  // What "on" means from a sensor that is on already.
  enum Repeat {
    kStatus,
    // The light changed too, which some sensors measure with each detection.
    kWithLight,
    // Nothing else changed, so it may be a detection.
    kBare,
    // The same, from a model that reports motion only when it detects some.
    kBareAndTimed,
    kDetection,
  };

  std::string sensor;
  v1::DeviceDescription description;
  Sensing sensing = kContact;
  // With neither of these, it only describes the sensor.
  std::optional<bool> active;
  std::optional<double> number;
  Repeat repeat = kStatus;
  // The hub cannot reach it.
  bool unavailable = false;

  // The names that the device's battery and signs of life may come under.
  std::vector<std::string> devices;
  std::optional<int> battery_percent;
  std::optional<bool> battery_low;
  // The hub passes on changes only, so their pace says nothing of the device's health.
  bool changes_only = false;

  // When it happened, if the hub says.
  std::optional<absl::Time> time;
  // It may come from the hub's memory, and not from the device.
  bool maybe_cached = false;
  // It is the first state after the hub lost track of the device, and may be a guess.
  bool restored = false;
};

// With nothing set, it shows only that the hub is running.
struct HubNews {
  // The hub's word on itself.
  std::optional<bool> hub_online;
  std::vector<Claim> claims;
};

// Devices' reports are under 2 KB. What is larger is a list of devices or a camera's picture.
inline constexpr size_t kLargestReport = 64 << 10;

class Hub {
 public:
  struct Options {
    std::string topic;
    // Home Assistant's birth and will messages.
    std::string status_topic = "homeassistant/status";
    // Entities or nodes to follow although they seem to be of no use.
    std::vector<std::string> also;
  };

  virtual ~Hub() = default;
  // The last is the main one.
  virtual std::vector<std::string> Subscriptions() const = 0;
  // Takes messages that match the subscriptions. Nothing comes back for one that shows nothing.
  virtual std::optional<HubNews> Read(const HubMessage& message) = 0;
  // The broker was lost, and messages with it.
  virtual void Interrupt() {}
};

std::unique_ptr<Hub> Zigbee2Mqtt(const Hub::Options& options);
std::unique_ptr<Hub> HomeAssistant(const Hub::Options& options);
std::unique_ptr<Hub> ZwaveJsUi(const Hub::Options& options);

// The levels of `topic` below `base`. None if it is not below it.
std::vector<std::string> LevelsBelow(std::string_view base, std::string_view topic);

// For a sensor that is on or off, by the role that its name and description give it.
Claim::Sensing SensingOfState(const v1::Sensor& sensor);

// Nothing for a number outside 0 to 100, which some devices send for "unknown".
std::optional<int> BatteryPercent(double number);

// Tells the bridge's user, on standard error.
void Say(std::string_view text);

// Says a thing once for each subject, however often the hub gives cause.
class Remarks {
 public:
  void Once(const std::string& subject, std::string_view text) {
    if (said_.insert(subject).second) Say(text);
  }

 private:
  std::set<std::string> said_;
};

}  // namespace hearth::clients
