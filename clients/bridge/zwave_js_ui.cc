// Z-Wave JS UI: <prefix>/[<location>/]<node>/<class>/<endpoint>/<property>[/<key>], with classes as
// numbers ("ValueID topics") or as words ("Named topics"). A location may have several levels.
#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>
#include <span>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "clients/bridge/hub.h"
#include "home/devices/placement.h"
#include "home/hubs/parts.h"

namespace hearth::clients {
namespace {

// The hub queues messages while the broker is away. A time from longer ago is its cache speaking,
// or a clock that was never set.
constexpr absl::Duration kOldestZwaveTime = absl::Hours(24);

// A variable of the Notification class, with the numbers that the standard gives its states.
struct Notification {
  std::string_view property;
  Sense sense;
  std::vector<int> on;
  int off = 0;
};

const std::vector<Notification>& Notifications() {
  static const std::vector<Notification> notifications = {
      {"home_security/motion_sensor_status", Sense::kMotion, {7, 8}},
      {"home_security/sensor_status", Sense::kContact, {1, 2}},
      {"access_control/opening_state", Sense::kContact, {1, 2}},
      // 5632 and 5633 are open wide and tilted.
      {"access_control/door_state", Sense::kContact, {22, 5632, 5633}, 23},
      {"access_control/door_state_simple", Sense::kContact, {22}, 23},
      {"smoke_alarm/sensor_status", Sense::kSmoke, {1, 2}},
      {"co_alarm/sensor_status", Sense::kCarbonMonoxide, {1, 2}},
      {"water_alarm/sensor_status", Sense::kWater, {1, 2}},
      {"gas_alarm/combustible_gas_status", Sense::kGas, {1, 2}},
      {"gas_alarm/toxic_gas_status", Sense::kGas, {3, 4}},
      {"home_health/position_status", Sense::kBed, {2, 3, 5}, 1},
  };
  return notifications;
}

void SetZwaveTime(const nlohmann::json& millis, absl::Time arrival, Claim& claim) {
  if (!millis.is_number_integer()) return;
  const absl::Time time = absl::FromUnixMillis(millis.get<int64_t>());
  claim.maybe_cached = arrival - time > kOldestZwaveTime;
  if (!claim.maybe_cached) claim.time = std::min(time, arrival);
}

bool IsEndpoint(absl::string_view level) {
  absl::ConsumePrefix(&level, "endpoint_");
  return !level.empty() && std::ranges::all_of(level, absl::ascii_isdigit);
}

struct ZwaveValue {
  std::string node;
  std::string command_class;
  // In lower case, with its key.
  std::string property;
  const nlohmann::json& value;
  std::string unit;

  bool IsOf(std::string_view number, std::string_view name) const {
    return command_class == number || command_class == name;
  }
};

void NamePart(const std::string& node, Sense sense, Claim& claim) {
  claim.sensor = NameOfPart(node, sense);
  if (sense == Sense::kMotion || sense == Sense::kContact) {
    const std::string word = sense == Sense::kMotion ? "motion" : "door";
    claim.sensor = absl::StrContains(absl::AsciiStrToLower(node), word) ? node : node + " " + word;
  }
  claim.description.set_hub(std::string(kHubZWave));
  claim.description.add_classes(std::string(WordOfPart(sense)));
  if (sense != Sense::kHumidity && sense != Sense::kPower) claim.devices = {node};
}

void SetState(const std::string& node, Sense sense, bool on, Claim& claim) {
  NamePart(node, sense, claim);
  claim.active = on;
  claim.sensing = IsHazard(sense)           ? Claim::kHazard
                  : sense == Sense::kMotion ? Claim::kMotion
                                            : Claim::kContact;
  // Older sensors never return to idle, and each report is the device's own.
  if (claim.sensing != Claim::kContact) claim.repeat = Claim::kDetection;
}

void SetPress(const std::string& node, Sense sense, Claim& claim) {
  NamePart(node, sense, claim);
  claim.active = true;
  claim.sensing = Claim::kPress;
}

class ZwaveJsUiHub : public Hub {
 public:
  explicit ZwaveJsUiHub(const Options& options) : options_(options) {}

  std::vector<std::string> Subscriptions() const override { return {options_.topic + "/#"}; }

  std::optional<HubNews> Read(const HubMessage& message) override {
    const std::vector<std::string> levels = LevelsBelow(options_.topic, message.topic);
    if (levels.size() < 2 || levels.back() == "set" || message.payload.size() > kLargestReport) {
      return std::nullopt;
    }
    nlohmann::json fields = nlohmann::json::parse(message.payload, nullptr, false);
    if (!fields.is_object()) {
      nlohmann::json bare = std::move(fields);
      fields = nlohmann::json::object();
      if (!bare.is_discarded()) fields["value"] = std::move(bare);
    }
    const nlohmann::json& value = fields["value"];

    const bool of_gateway = levels.size() == 3 && levels[0] == "_CLIENTS";
    if (levels.back() == "status" && (of_gateway || levels[0] == "driver")) {
      if (message.payload.empty()) return std::nullopt;
      // The gateway can outlive its radio stick.
      (of_gateway ? gateway_up_ : driver_up_) = value == true;
      return HubNews{.hub_online = gateway_up_ && driver_up_};
    }
    if (levels[0].starts_with('_')) return std::nullopt;

    Claim claim;
    SetZwaveTime(fields["time"], message.arrival, claim);
    const std::span<const std::string> all = levels;
    if (levels.back() == "lastActive" || levels.back() == "status") {
      if (levels.back() == "lastActive" && value.is_number_integer()) {
        SetZwaveTime(value, message.arrival, claim);
      } else if (fields["status"] != "Alive" && fields["status"] != "Awake") {
        return std::nullopt;  // A node on a dead battery stays "Asleep" for ever.
      }
      claim.devices = {absl::StrJoin(all.first(all.size() - 1), "/")};
      return HubNews{.claims = {claim}};
    }
    if (levels.size() <= 3) return std::nullopt;
    // The property takes one level, or two with its key.
    for (size_t rest = 1; rest <= 2 && rest + 2 < all.size() && claim.devices.empty(); ++rest) {
      const size_t endpoint = all.size() - rest - 1;
      if (!IsEndpoint(all[endpoint])) continue;
      ReadValue({.node = absl::StrJoin(all.first(endpoint - 1), "/"),
                 .command_class = all[endpoint - 1],
                 .property = absl::AsciiStrToLower(absl::StrJoin(all.last(rest), "/")),
                 .value = value,
                 .unit = fields["unit"].is_string() ? fields["unit"].get<std::string>() : ""},
                claim);
    }
    // An empty message only clears a retained one, unless it is an event, which has no value.
    if (message.payload.empty() && claim.sensing != Claim::kPress) return std::nullopt;
    if (claim.sensing == Claim::kHazard && claim.maybe_cached && message.retained) {
      claim.active.reset();  // An old sensor that never returned to idle.
    }
    return HubNews{.claims = {claim}};
  }

 private:
  void ReadValue(const ZwaveValue& got, Claim& claim) {
    const nlohmann::json& value = got.value;
    if (got.IsOf("113", "notification")) {
      ReadNotification(got, claim);
    } else if (got.IsOf("48", "sensor_binary") && value.is_boolean()) {
      ReadBinarySensor(got, claim);
    } else if (got.IsOf("91", "central_scene") && got.property.starts_with("scene/")) {
      // 1 is the release of a key that was held.
      if (value.is_number() && value != 1) SetPress(got.node, Sense::kUnsure, claim);
    } else if (got.IsOf("128", "battery")) {
      if (got.property == "level" && value.is_number()) {
        claim.battery_percent = BatteryPercent(value.get<double>());
      }
      if (got.property == "islow" && value.is_boolean()) claim.battery_low = value.get<bool>();
      if (claim.battery_percent || claim.battery_low) claim.devices = {got.node};
    } else if (value.is_number()) {
      std::optional<Sense> sense;
      if (got.IsOf("49", "sensor_multilevel")) {
        sense = SenseOfField(std::string(absl::StripPrefix(got.property, "air_")));
      }
      // The key of an electric meter's watts, as consumed and as unspecified.
      if (got.IsOf("50", "meter") &&
          (got.property == "value/66049" || got.property == "value/66048")) {
        sense = Sense::kPower;
      }
      if (!sense || !IsQuantity(*sense)) return;
      NamePart(got.node, *sense, claim);
      claim.sensing = sense == Sense::kPower ? Claim::kPower : Claim::kClimate;
      claim.number = StandardReading(*sense, value.get<double>(), got.unit);
    }
  }

  void ReadNotification(const ZwaveValue& got, Claim& claim) {
    const nlohmann::json& value = got.value;
    // These are events, which come under their own label, with or without a value.
    if (got.property.starts_with("emergency_alarm/") && value != 0) {
      return SetPress(got.node, Sense::kCall, claim);
    }
    if (got.property.starts_with("home_health/") &&
        (got.property.ends_with("/fall_detected") ? value != 0 : value == 12)) {
      return SetPress(got.node, Sense::kFall, claim);
    }
    const auto known = std::ranges::find(Notifications(), got.property, &Notification::property);
    // A missing value is unknown, never "closed".
    if (known == Notifications().end() || value.is_null()) return;
    Sense sense = known->sense;
    if (sense == Sense::kMotion) motion_nodes_.insert(got.node);
    // "Intrusion" is a door opening, but some motion sensors send it too.
    if (got.property == "home_security/sensor_status" &&
        (motion_nodes_.contains(got.node) || NameOfPart(got.node, Sense::kContact) != got.node)) {
      sense = Sense::kMotion;
    }
    const bool on = std::ranges::any_of(known->on, [&](int state) { return value == state; });
    if (on || value == known->off) {
      SetState(got.node, sense, on, claim);
    } else if (!value.is_number()) {
      remarks_.Once(got.node, fmt::format("Cannot read {} of {}", got.property, got.node));
    }
  }

  void ReadBinarySensor(const ZwaveValue& got, Claim& claim) {
    const bool on = got.value.get<bool>();
    const std::optional<Sense> sense =
        got.property == "door-window" ? Sense::kContact : SenseOfField(got.property);
    if (sense && !IsQuantity(*sense)) {
      SetState(got.node, *sense, on, claim);
    } else if (got.property == "any" && std::ranges::count(options_.also, got.node) > 0) {
      // It may be anything, so only its name can place it.
      claim.sensor = got.node;
      claim.devices = {got.node};
      claim.description.set_hub(std::string(kHubZWave));
      claim.active = on;
    }
  }

  Options options_;
  bool gateway_up_ = true;
  bool driver_up_ = true;
  std::set<std::string> motion_nodes_;
  Remarks remarks_;
};

}  // namespace

std::unique_ptr<Hub> ZwaveJsUi(const Hub::Options& options) {
  return std::make_unique<ZwaveJsUiHub>(options);
}

}  // namespace hearth::clients
