// What a Zigbee device reports, and in which fields: from its entry in Zigbee2MQTT's list of
// devices, or else as far as a report shows.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "clients/bridge/hub.h"
#include "home/devices/vocabulary.h"

namespace hearth::clients {

struct ZigbeeField {
  struct State {
    bool on = false;
    // Of a radar, which is also on for somebody who keeps still.
    bool moving = false;
  };
  // Nothing for a value that says neither.
  std::optional<State> Read(const nlohmann::json& value) const;

  // Its key in reports, which is its name and any endpoint.
  std::string property;
  std::string name;
  // Null unless the list gives them.
  nlohmann::json value_on;
  nlohmann::json value_off;
  std::vector<std::string> values;
  std::string unit;
};

// One sensor of a device. It is on while any of its fields is.
struct ZigbeePart {
  // kUnsure for a button.
  Sense sense = Sense::kUnsure;
  std::string endpoint;
  std::vector<ZigbeeField> fields;
  // The sensor and its description, with no state.
  Claim claim;
};

struct ZigbeeDevice {
  std::string address;
  // The first has the device's own name and its battery.
  std::vector<ZigbeePart> parts;
  std::optional<ZigbeeField> battery_low;
  // It stays on while somebody is there, and reports their distance meanwhile.
  bool is_radar = false;
  // It reports only detections, and the hub makes up their end.
  bool is_timed = false;
};

ZigbeeDevice ListedZigbeeDevice(const std::string& name, const nlohmann::json& entry);
ZigbeeDevice UnlistedZigbeeDevice(const std::string& name, const nlohmann::json& report);

// Whether an `action` is a call for help, whatever the button.
bool IsCallAction(const std::string& action);

// A member of an object, or null. The text is empty for any other type.
const nlohmann::json& Member(const nlohmann::json& object, const std::string& key);
std::string TextMember(const nlohmann::json& object, const std::string& key);

}  // namespace hearth::clients
