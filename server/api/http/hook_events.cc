#include "server/api/http/hook_events.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "base/status_macros.h"
#include "base/times.h"
#include "home/devices/event_limits.h"
#include "home/devices/event_values.h"
#include "home/devices/readings.h"
#include "server/api/http/hook_dialects.h"

namespace hearth::server {
namespace {

// Parsed, an empty object or list takes tens of times its size. A real body has one for each event.
constexpr int kMostHookBrackets = 2 * kMostEventsInBatch;
constexpr size_t kLongestHookField = 200;
// As seconds this is the year 5138, and as milliseconds 1973.
constexpr double kLeastEpochMillis = 1e11;

absl::StatusOr<absl::Time> HookTime(const std::string& text) {
  if (double number = 0; absl::SimpleAtod(text, &number) && number >= 0 && number < 1e14) {
    return absl::FromUnixMillis(std::llround(number < kLeastEpochMillis ? number * 1000 : number));
  }
  absl::Time time;
  if (absl::ParseTime(absl::RFC3339_full, text, &time, nullptr) ||
      absl::ParseTime("%Y-%m-%d %H:%M:%E*S%Ez", text, &time, nullptr)) {
    return time;
  }
  return absl::InvalidArgumentError(
      "write seconds or milliseconds since 1970, or a time with its offset, such as "
      "2019-06-30T08:05:00Z (in a URL, + is %2B)");
}

// An event, and what is said beside it.
struct HookEvent {
  v1::Event event;
  std::optional<v1::DeviceDescription> device;
  std::string unit;

  v1::DeviceDescription& Device() { return device ? *device : device.emplace(); }
};

bool IsBatteryField(const std::string& name) {
  return name == "battery" || name == "batterypercent" || name == "battery_percent";
}

// An unknown field is refused: a misspelt "value" would make every end an activation.
absl::Status SetHookField(const std::string& name, const std::string& text, HookEvent& read) {
  v1::Event& event = read.event;
  // Shared fields are copied into every event, so their size is checked first.
  if (text.size() > kLongestHookField) return absl::InvalidArgumentError("it is over 200 bytes");
  if (boost::locale::conv::utf_to_utf<char>(text) != text) {
    return absl::InvalidArgumentError("it is not UTF-8");
  }
  if (name == "resident") {
    event.set_resident(text);
  } else if (name == "sensor") {
    event.set_sensor(text);
  } else if (name == "time") {
    ASSIGN_OR_RETURN(const absl::Time time, HookTime(text));
    *event.mutable_time() = ToProto(time);
  } else if (name == "value" || name == "state") {
    const std::optional<v1::EventValue> value = ParseEventValue(text);
    if (!value || text.empty()) {
      return absl::InvalidArgumentError("write on, off, open, closed, 1, 0 or heartbeat");
    }
    event.set_value(*value);
  } else if (IsBatteryField(name)) {
    double percent = 0;
    if (!absl::SimpleAtod(text, &percent) || !(percent >= 0 && percent <= 100)) {
      return absl::InvalidArgumentError("write a number from 0 to 100");
    }
    event.set_battery_percent(static_cast<int>(std::lround(percent)));
  } else if (name == "number") {
    double number = 0;
    if (!absl::SimpleAtod(text, &number)) return absl::InvalidArgumentError("write a number");
    event.set_number(number);
  } else if (name == "unit") {
    if (!InStandardUnit(0, text)) return absl::InvalidArgumentError("write C, F, %, W or kW");
    read.unit = text;
  } else if (name == "class") {
    read.Device().clear_classes();
    read.Device().add_classes(text);
  } else if (name == "hub") {
    read.Device().set_hub(text);
  } else if (name == "room") {
    read.Device().set_room(text);
  } else if (name == "hardware_id") {
    read.Device().set_hardware_id(text);
  } else {
    return absl::InvalidArgumentError(
        "the fields are resident, sensor, value, time, battery, number, unit, class, hub, room and "
        "hardware_id");
  }
  return absl::OkStatus();
}

absl::Status SetHookValue(const std::string& name, const nlohmann::json& value, HookEvent& read) {
  v1::Event& event = read.event;
  if (value.is_null() && name == "time") return absl::OkStatus();
  if (value.is_null() && IsBatteryField(name)) {
    // Even without a level, a battery report alone is no movement.
    if (event.value() == v1::EVENT_VALUE_UNSPECIFIED) event.set_value(v1::EVENT_VALUE_HEARTBEAT);
    return absl::OkStatus();
  }
  if (value.is_structured() || value.is_null()) {
    return absl::InvalidArgumentError("write text, a number, true or false");
  }
  std::string text = value.is_string() ? value.get<std::string>() : value.dump();
  absl::StripAsciiWhitespace(&text);
  return SetHookField(name, text, read);
}

absl::Status SetHookFields(const nlohmann::json& fields, HookEvent& read) {
  if (!fields.is_object()) return absl::InvalidArgumentError("an event is a JSON object");
  for (const auto& [name, value] : fields.items()) {
    const absl::Status set = SetHookValue(absl::AsciiStrToLower(name), value, read);
    if (set.ok()) continue;
    return absl::InvalidArgumentError(
        fmt::format("cannot read \"{:.40}\": {}", name, std::string(set.message())));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<v1::IngestEventsRequest> ReadHookEvents(const HttpRequest& request, absl::Time now) {
  if (std::ranges::count_if(request.body, [](char c) { return c == '{' || c == '['; }) >
      kMostHookBrackets) {
    return absl::InvalidArgumentError(fmt::format(
        "the body has too many objects and lists; the limit is {} events", kMostEventsInBatch));
  }
  nlohmann::json shared(request.query);
  shared.erase("token");
  nlohmann::json body = nlohmann::json::object();
  try {
    if (!request.body.empty()) body = nlohmann::json::parse(request.body);
  } catch (const nlohmann::json::exception& error) {
    return absl::InvalidArgumentError(fmt::format("the body is not JSON: {:.200}", error.what()));
  }

  RETURN_IF_ERROR(TranslateDialect(shared, body));
  HookEvent common;
  RETURN_IF_ERROR(SetHookFields(shared, common));
  nlohmann::json events = nlohmann::json::array();
  if (body.is_array()) {
    events = std::move(body);
  } else if (body.contains("events") && body["events"].is_array()) {
    events = std::move(body["events"]);
    body.erase("events");
    RETURN_IF_ERROR(SetHookFields(body, common));
  } else {
    events.push_back(std::move(body));
  }

  v1::IngestEventsRequest batch;
  batch.set_resident(common.event.resident());
  common.event.clear_resident();
  if (std::cmp_greater(events.size(), kMostEventsInBatch)) {
    return absl::InvalidArgumentError(
        fmt::format("the body has {} events; the limit is {}", events.size(), kMostEventsInBatch));
  }
  std::map<std::string, v1::DeviceDescription> devices;
  // Untimed events are a millisecond apart, to keep their order.
  absl::Time time = now - absl::Milliseconds(events.size());
  for (const nlohmann::json& fields : events) {
    HookEvent read = common;
    absl::Status set = SetHookFields(fields, read);
    const std::string& resident = read.event.resident();
    if (events.size() == 1 && !resident.empty()) batch.set_resident(resident);
    if (read.device && !resident.empty() && resident != batch.resident()) {
      set.Update(absl::InvalidArgumentError(
          "to describe a sensor, name its resident once for the whole list"));
    }
    if (!set.ok()) {
      return absl::InvalidArgumentError(
          fmt::format("event {}: {}", batch.events_size() + 1, std::string(set.message())));
    }
    v1::Event& event = *batch.add_events() = std::move(read.event);
    if (read.device && !event.sensor().empty()) devices[event.sensor()] = *std::move(read.device);
    if (event.has_number()) event.set_number(InStandardUnit(event.number(), read.unit).value_or(0));
    time += absl::Milliseconds(1);
    if (!event.has_time()) {
      *event.mutable_time() = ToProto(time);
      batch.set_server_timed(true);
    }
    // A battery report alone is no movement.
    if (event.value() == v1::EVENT_VALUE_UNSPECIFIED && event.has_battery_percent()) {
      event.set_value(v1::EVENT_VALUE_HEARTBEAT);
    }
  }
  for (auto& [name, device] : devices) {
    v1::DescribedSensor& sensor = *batch.add_sensors();
    sensor.set_name(name);
    *sensor.mutable_device() = std::move(device);
  }
  return batch;
}

}  // namespace hearth::server
