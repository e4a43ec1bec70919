// Home Assistant's MQTT Statestream: <base>/<domain>/<entity>/state, with attributes beside it.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "base/times.h"
#include "clients/bridge/hub.h"
#include "home/devices/placement.h"
#include "home/hubs/parts.h"

namespace hearth::clients {
namespace {

// While it starts or stops, it publishes states that no device has reported.
constexpr absl::Duration kHomeAssistantRestart = absl::Seconds(45);
// A button's state is the time of its last press, by the hub's clock.
constexpr absl::Duration kRecentPress = absl::Minutes(10);
constexpr size_t kLongestState = 255;

// "hall_motion_detection" may be a part of "hall_motion" or of "hall", whose battery is its own.
std::vector<std::string> DevicesOfEntity(const std::string& name) {
  std::vector<std::string> devices = {name};
  for (size_t end = name.rfind('_'); end != std::string::npos && end > 0;
       end = name.rfind('_', end - 1)) {
    const auto names_a_thing = [](const Term& term) {
      return term.sense == Sense::kRoom || term.sense == Sense::kUnknown;
    };
    if (devices.size() == 1 || std::ranges::none_of(TermsOf(name.substr(end)), names_a_thing)) {
      devices.push_back(name.substr(0, end));
    }
  }
  return devices;
}

// The device whose battery an entity is.
std::optional<std::string> OwnerOfBattery(const std::string& name) {
  for (const std::string_view ending :
       {"_low_battery_level", "_low_battery", "_battery_low", "_battery_level", "_battery"}) {
    if (name.ends_with(ending)) return name.substr(0, name.size() - ending.size());
  }
  return std::nullopt;
}

class HomeAssistantHub : public Hub {
 public:
  explicit HomeAssistantHub(const Options& options) : options_(options) {}

  // Attributes come first, so that retained states are read by them.
  std::vector<std::string> Subscriptions() const override {
    const std::string entities = options_.topic + "/+/+/";
    return {options_.status_topic, entities + "device_class", entities + "unit_of_measurement",
            entities + "last_updated", entities + "state"};
  }

  void Interrupt() override { down_ = false; }

  std::optional<HubNews> Read(const HubMessage& message) override {
    if (message.payload.empty() || message.payload.size() > kLongestState) return std::nullopt;
    std::string text(message.payload);
    std::erase(text, '"');  // Attributes are JSON, and states are bare.
    if (message.topic == options_.status_topic) {
      if (!message.retained) {
        down_ = text != "online";
        restart_ = message.arrival;
      }
      return HubNews{.hub_online = text == "online"};
    }
    const std::vector<std::string> levels = LevelsBelow(options_.topic, message.topic);
    // Other programs keep their own states under this topic, for discovery.
    if (levels.size() != 3 || text.starts_with('{') || text == "ON" || text == "OFF") {
      return std::nullopt;
    }
    Entity& entity = entities_[levels[0] + "." + levels[1]];
    entity.domain = levels[0];
    entity.name = levels[1];
    const bool was_unread = entity.unread;
    if (levels[2] == "state") {
      TakeState(text, message, entity);
    } else if (levels[2] == "last_updated") {
      // Only Statestream writes this, so the hub is back although it has not said so.
      if (!down_ || message.retained || message.arrival - restart_ < kHomeAssistantRestart) {
        return std::nullopt;
      }
      down_ = false;
    } else if (!TakeAttribute(levels[2], text, entity) || entity.state.empty()) {
      return std::nullopt;
    }

    std::optional<Claim> claim = ClaimOf(entity, message);
    // Attributes follow the state, and may be what makes it readable.
    if (claim && levels[2] != "state" && !was_unread) claim->maybe_cached = true;
    const bool is_alarm = claim && claim->active == true && claim->sensing >= Claim::kHazard;
    if (down_ && !is_alarm) return std::nullopt;
    if (!claim) return levels[2] == "state" ? std::optional(HubNews{}) : std::nullopt;
    entity.unread = false;
    return HubNews{.claims = {*std::move(claim)}};
  }

 private:
  struct Entity {
    std::string domain;
    std::string name;
    std::string device_class;
    std::string unit;
    // The last that was neither unknown nor unavailable, and the one before.
    std::string state;
    std::string state_before;
    absl::Time heard = absl::InfinitePast();
    bool lost = false;
    bool unavailable = false;
    bool restored = false;
    // Its state was news, and nothing has been made of it.
    bool unread = false;
    bool followed = false;
  };

  void TakeState(const std::string& text, const HubMessage& message, Entity& entity) const {
    entity.unavailable = text == "unavailable";
    if (entity.unavailable || text == "unknown") {
      entity.lost = true;
      return;
    }
    const bool first_since_restart = !entity.state.empty() && entity.heard < restart_ &&
                                     (down_ || message.arrival - restart_ < kHomeAssistantRestart);
    entity.restored = std::exchange(entity.lost, false) || first_since_restart;
    entity.state_before = std::exchange(entity.state, text);
    entity.heard = message.arrival;
    entity.unread = !message.retained;
  }

  // Returns whether it is news.
  static bool TakeAttribute(const std::string& name, std::string text, Entity& entity) {
    if (text == "null") text.clear();
    if (name == "unit_of_measurement") {
      if (text.starts_with("\\u00b0")) text.erase(0, 6);  // A degree sign, as JSON.
      return std::exchange(entity.unit, text) != text;
    }
    const auto is_plain = [](char c) { return absl::ascii_isalnum(c) || c == '_'; };
    return name == "device_class" && std::ranges::all_of(text, is_plain) &&
           std::exchange(entity.device_class, text) != text;
  }

  std::optional<Claim> ClaimOf(Entity& entity, const HubMessage& message) {
    Claim claim = {.changes_only = true, .restored = entity.restored};
    double number = 0;
    const bool is_number = entity.domain == "sensor" && absl::SimpleAtod(entity.state, &number);
    const bool is_binary = entity.state == "on" || entity.state == "off";
    if (const std::optional<std::string> owner = OwnerOfBattery(entity.name)) {
      if (entity.lost) return std::nullopt;
      claim.devices = {*owner};
      if (is_number) claim.battery_percent = BatteryPercent(number);
      if (is_binary && entity.domain == "binary_sensor") claim.battery_low = entity.state == "on";
      return claim.battery_percent || claim.battery_low ? std::optional(claim) : std::nullopt;
    }

    v1::Sensor sensor;
    sensor.set_name(entity.domain + "." + entity.name);
    const bool asked_for = std::ranges::count(options_.also, sensor.name()) > 0;
    const bool is_button =
        entity.domain == "event" || (entity.domain == "sensor" && entity.name.ends_with("_action"));
    const std::optional<Sense> quantity = is_number ? QuantityOf(entity) : std::nullopt;
    const bool has_states = asked_for || entity.domain == "binary_sensor";
    if (!is_button && !quantity && !(has_states && (is_binary || entity.state.empty()))) {
      if (asked_for) {
        remarks_.Once(sensor.name(), fmt::format("Cannot read {}: it is neither on nor off, nor "
                                                 "a temperature, humidity or power",
                                                 sensor.name()));
      }
      return std::nullopt;
    }
    v1::DeviceDescription& device = *sensor.mutable_device();
    device.set_hub(std::string(kHubHomeAssistant));
    if (quantity || is_button) {
      device.add_classes(std::string(WordOfPart(quantity.value_or(Sense::kUnsure))));
    } else if (!entity.device_class.empty()) {
      device.add_classes(entity.device_class);
    }
    CompleteSensor(sensor);
    claim.sensor = sensor.name();
    claim.description = device;
    const bool is_of_no_use = sensor.kind() == v1::SENSOR_KIND_NOT_USED ||
                              (sensor.kind() == v1::SENSOR_KIND_READING && !quantity);
    if (is_of_no_use && !asked_for) {
      if (!message.retained && !quantity) {
        remarks_.Once(sensor.name(), fmt::format("Not following {}, which says nothing of the "
                                                 "resident",
                                                 sensor.name()));
      }
      // The server must learn what its class has shown it to be.
      return std::exchange(entity.followed, false) ? std::optional(claim) : std::nullopt;
    }

    if (!quantity || quantity == Sense::kTemperature) claim.devices = DevicesOfEntity(entity.name);
    claim.sensing = is_button                   ? Claim::kPress
                    : !quantity                 ? SensingOfState(sensor)
                    : quantity == Sense::kPower ? Claim::kPower
                                                : Claim::kClimate;
    claim.unavailable = entity.unavailable;
    if (entity.lost)
      return entity.followed || entity.unavailable ? std::optional(claim) : std::nullopt;
    entity.followed = true;
    if (quantity) {
      claim.number = StandardReading(*quantity, number, entity.unit);
    } else if (is_button) {
      claim.active = entity.unread && IsPress(entity, message.arrival);
    } else {
      claim.active = entity.state == "on";
    }
    return claim;
  }

  static std::optional<Sense> QuantityOf(const Entity& entity) {
    std::optional<Sense> sense = SenseOfField(entity.device_class);
    if (entity.device_class.empty()) {
      std::vector<Term> terms = TermsOf(entity.name);
      std::erase_if(terms, [](const Term& term) { return term.sense > Sense::kUnrelated; });
      if (!terms.empty()) sense = terms.back().sense;
    }
    return sense && IsQuantity(*sense) ? sense : std::nullopt;
  }

  static bool IsPress(const Entity& entity, absl::Time now) {
    if (entity.state == entity.state_before) return false;
    if (entity.domain != "event") return entity.state != "None";
    const absl::StatusOr<absl::Time> time = ParseTime(entity.state, absl::UTCTimeZone());
    return time.ok() && (!entity.state_before.empty() || now - *time < kRecentPress);
  }

  Options options_;
  std::map<std::string, Entity> entities_;
  // It has said that it is offline, so what comes under its topic is another program's.
  bool down_ = false;
  absl::Time restart_ = absl::InfinitePast();
  Remarks remarks_;
};

}  // namespace

std::unique_ptr<Hub> HomeAssistant(const Hub::Options& options) {
  return std::make_unique<HomeAssistantHub>(options);
}

}  // namespace hearth::clients
