// Home Assistant's MQTT Statestream: <base>/<domain>/<entity>/state, with attributes beside it.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "clients/bridge/hub.h"
#include "home/devices/vocabulary.h"

namespace hearth::clients {
namespace {

// What an entity id ends in, or a device class is, when a person sets the sensor off. Most binary
// sensors (updates, tampering, a phone's charger) are no sign of the resident.
std::optional<Reading::Sensing> SensingNamedBy(const std::string& name) {
  using Words = std::set<std::string>;
  static const Words motion = {"motion", "movement", "occupancy", "presence", "pir"};
  static const Words contact = {"door", "window", "contact", "opening"};
  static const Words padding = {"sensor", "detection", "detected", "state", "status", "is", "open"};
  std::vector<std::string> words = WordsOfName(name);
  for (; !words.empty(); words.pop_back()) {
    const std::string& word = words.back();
    if (motion.contains(word)) return Reading::kPresence;
    if (contact.contains(word)) return Reading::kContact;
    if (!padding.contains(word) && !std::ranges::all_of(word, absl::ascii_isdigit)) break;
  }
  return std::nullopt;
}

class HomeAssistantHub : public Hub {
 public:
  explicit HomeAssistantHub(const Options& options) : options_(options) {}

  std::vector<std::string> Subscriptions() const override {
    return {options_.status_topic, options_.topic + "/binary_sensor/+/device_class",
            options_.topic + "/+/+/state"};
  }

  std::optional<Reading> Read(const HubMessage& message) override {
    std::string text(message.payload);
    std::erase(text, '"');  // Attributes are JSON, and states are bare.
    if (message.topic == options_.status_topic) return Reading{.hub_online = text == "online"};
    const std::vector<std::string> levels = LevelsBelow(options_.topic, message.topic);
    if (levels.size() != 3) return std::nullopt;
    const std::string& name = levels[1];
    if (levels[2] == "device_class") {
      device_classes_[name] = text;
      return std::nullopt;
    }

    const std::string entity = levels[0] + "." + name;
    if (text == "unavailable" || text == "unknown") {
      unavailable_.insert(entity);
      return Reading{};
    }
    // What follows "unavailable" is the state that was restored.
    Reading reading = {.maybe_cached = unavailable_.erase(entity) > 0};
    if (levels[0] == "sensor") ReadBattery(name, text, reading);
    if (text != "on" && text != "off") return reading;
    if (const auto sensing = SensingOf(entity, name)) {
      reading.sensor = entity;
      reading.active = text == "on";
      reading.sensing = *sensing;
      // binary_sensor.hall_occupancy goes with sensor.hall_battery.
      reading.devices = {name, name.substr(0, name.rfind('_'))};
    } else if (levels[0] == "binary_sensor" && !message.retained && told_.insert(name).second) {
      Say(fmt::format("Not following {0}. If the resident sets it off, add --also {0}", entity));
    }
    return reading;
  }

 private:
  static void ReadBattery(std::string_view name, const std::string& text, Reading& reading) {
    for (const std::string_view ending : {"_battery", "_battery_level"}) {
      double number = 0;
      if (!name.ends_with(ending) || !absl::SimpleAtod(text, &number)) continue;
      reading.devices = {std::string(name.substr(0, name.size() - ending.size()))};
      reading.battery_percent = BatteryPercent(number);
    }
  }

  std::optional<Reading::Sensing> SensingOf(const std::string& entity, const std::string& name) {
    if (std::ranges::count(options_.also, entity) > 0) return Reading::kContact;
    if (!entity.starts_with("binary_sensor.")) return std::nullopt;
    const auto device_class = device_classes_.find(name);
    return SensingNamedBy(device_class == device_classes_.end() ? name : device_class->second);
  }

  Options options_;
  std::map<std::string, std::string> device_classes_;
  std::set<std::string> unavailable_;
  std::set<std::string> told_;
};

}  // namespace

std::unique_ptr<Hub> HomeAssistant(const Hub::Options& options) {
  return std::make_unique<HomeAssistantHub>(options);
}

}  // namespace hearth::clients
