#include "server/api/http/hook_dialects.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/numbers.h"
#include "base/status_macros.h"
#include "home/devices/placement.h"
#include "home/hubs/parts.h"

namespace hearth::server {
namespace {

using Json = nlohmann::json;

// No device has this many components, nor a longer name.
constexpr size_t kMostInNotification = 200;
constexpr size_t kLongestDeviceName = 200;

// Empty for what is missing, null or structured.
std::string TextAt(const Json& object, const std::string& key) {
  const auto found = object.find(key);
  if (found == object.end() || found->is_null() || found->is_structured()) return "";
  return found->is_string() ? found->get<std::string>() : found->dump();
}

// Gathers the events of one device.
struct DeviceEvents {
  std::string_view hub;
  std::string name;
  std::string id;
  Json events = Json::array();

  absl::Status Add(Sense sense, const std::string& value, const std::string& unit = "") {
    if (name.empty() || name.size() > kLongestDeviceName) {
      return absl::InvalidArgumentError("the device needs a name of 1 to 200 bytes: add sensor=");
    }
    const std::string word(WordOfPart(sense));
    Json event = {{"sensor", NameOfPart(name, sense)}, {"class", word}, {"hub", hub}};
    if (!id.empty()) event["hardware_id"] = id + "/" + word;
    const std::optional<bool> on = StateOfWord(value);
    if (double number = 0; IsQuantity(sense) && absl::SimpleAtod(value, &number)) {
      const std::optional<double> reading = StandardReading(sense, number, unit);
      if (!reading) return absl::OkStatus();
      event["number"] = *reading;
    } else if (on && !IsQuantity(sense)) {
      event["value"] = *on;
    } else {
      return absl::InvalidArgumentError(fmt::format("cannot read the {} \"{:.40}\"", word, value));
    }
    events.push_back(std::move(event));
    return absl::OkStatus();
  }

  void AddBattery(const std::string& percent) {
    if (!percent.empty()) events.push_back({{"sensor", name}, {"battery", percent}});
  }
};

absl::Status ReadHubitatEvent(const Json& content, DeviceEvents& device) {
  const std::string attribute = TextAt(content, "name");
  const std::string value = TextAt(content, "value");
  if (attribute == "battery") device.AddBattery(value);
  // The value of these is the button's number.
  if (attribute == "pushed" || attribute == "held" || attribute == "doubleTapped") {
    return device.Add(Sense::kUnsure, "on");
  }
  // Its "presence" is a phone's, and its "door" is the motor of a garage's.
  if (attribute == "presence" || attribute == "door" || attribute.size() > kLongestDeviceName ||
      value == "tested" || value == "unknown" || value.empty()) {
    return absl::OkStatus();
  }
  const std::optional<Sense> sense = SenseOfField(attribute);
  // Drivers add attributes of their own, such as a barometer's "pressure".
  if (!sense || sense == Sense::kPressure) return absl::OkStatus();
  return device.Add(*sense, value, TextAt(content, "unit"));
}

// What first-generation sensors append to their "report sensor values" URL.
constexpr const char* kShellyReportFields[] = {"temp", "hum",       "flood", "lux",
                                               "tilt", "vibration", "batV"};

absl::Status ReadShellyReport(Json& query, DeviceEvents& device) {
  for (const auto& [key, sense] :
       {std::pair("state", Sense::kContact), std::pair("flood", Sense::kWater),
        std::pair("temp", Sense::kTemperature), std::pair("hum", Sense::kHumidity)}) {
    if (query.contains(key)) RETURN_IF_ERROR(device.Add(sense, TextAt(query, key)));
  }
  for (const char* key : kShellyReportFields) query.erase(key);
  query.erase("state");
  query.erase("id");
  return absl::OkStatus();
}

absl::Status ReadShellyNotification(const Json& params, DeviceEvents& device) {
  struct Source {
    std::string_view component;
    const char* key;
    Sense sense;
    const char* unit = "";
  };
  static constexpr Source kSources[] = {{"smoke:", "alarm", Sense::kSmoke},
                                        {"flood:", "alarm", Sense::kWater},
                                        {"temperature:", "tC", Sense::kTemperature, "C"},
                                        {"humidity:", "rh", Sense::kHumidity},
                                        {"switch:", "apower", Sense::kPower},
                                        {"pm1:", "apower", Sense::kPower}};
  if (params.size() > kMostInNotification) return absl::InvalidArgumentError("too many components");
  for (const auto& [component, status] : params.items()) {
    for (const Source& source : kSources) {
      const std::string value = TextAt(status, source.key);
      if (!component.starts_with(source.component) || value.empty()) continue;
      RETURN_IF_ERROR(device.Add(source.sense, value, source.unit));
    }
    if (component != "events" || !status.is_array()) continue;
    const auto is_push = [](const Json& event) {
      return TextAt(event, "event").ends_with("_push");
    };
    if (std::ranges::any_of(status, is_push)) RETURN_IF_ERROR(device.Add(Sense::kUnsure, "on"));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status TranslateDialect(Json& query, Json& body) {
  if (!body.is_object()) return absl::OkStatus();
  const auto named = [&](std::string own_name) {
    return query.contains("sensor") ? TextAt(query, "sensor") : std::move(own_name);
  };
  const auto is_given = [&](const char* key) { return query.contains(key); };
  DeviceEvents device;
  if (const auto content = body.find("content");
      content != body.end() && content->contains("name")) {
    device = {kHubHubitat, TextAt(*content, "displayName"), TextAt(*content, "deviceId")};
    // The hub's own events, such as a change of mode, are no device's.
    if (!device.id.empty()) RETURN_IF_ERROR(ReadHubitatEvent(*content, device));
  } else if (TextAt(body, "method").starts_with("Notify") && body["params"].is_object()) {
    device = {kHubShelly, named(TextAt(body, "src")), TextAt(body, "src")};
    RETURN_IF_ERROR(ReadShellyNotification(body["params"], device));
  } else if (body.empty() && (TextAt(query, "id").starts_with("shelly") ||
                              std::ranges::any_of(kShellyReportFields, is_given))) {
    device = {kHubShelly, named(TextAt(query, "id")), TextAt(query, "id")};
    RETURN_IF_ERROR(ReadShellyReport(query, device));
    // The URL may say what happened itself, as that of a sensor's action does.
    if (is_given("value")) {
      device.events.push_back({{"sensor", device.name}, {"value", TextAt(query, "value")}});
      query.erase("value");
    }
  } else {
    return absl::OkStatus();
  }
  body = std::move(device.events);
  return absl::OkStatus();
}

}  // namespace hearth::server
