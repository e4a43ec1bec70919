// Zigbee2MQTT: one JSON object per device, at <base>/<name>, that repeats every cached field.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <utility>

#include "absl/strings/str_join.h"
#include "base/times.h"
#include "clients/bridge/hub.h"
#include "clients/bridge/zigbee_devices.h"
#include "home/hubs/parts.h"

namespace hearth::clients {
namespace {

// A report from the device carries a `last_seen` of now, give or take two clocks.
constexpr absl::Duration kFreshLastSeen = absl::Minutes(2);
// The hub publishes its cache at once after a rename, and 30 s after Home Assistant starts.
constexpr absl::Duration kCacheAfterRename = absl::Seconds(5);
constexpr absl::Duration kCacheAfterHomeAssistant = absl::Seconds(45);
// Comparing reports takes stack in proportion to their depth.
constexpr int kMostBracketsInReport = 500;
constexpr size_t kLargestDeviceList = 32 << 20;

bool SeenLongAgo(const nlohmann::json& last_seen, absl::Time now) {
  absl::StatusOr<absl::Time> time = now;
  if (last_seen.is_number_integer()) time = absl::FromUnixMillis(last_seen.get<int64_t>());
  if (last_seen.is_string()) time = ParseTime(last_seen.get<std::string>(), absl::UTCTimeZone());
  return time.ok() && now - *time > kFreshLastSeen;
}

// Every report repeats "occupancy", so only its other fields can show why it was sent.
Claim::Repeat WhyRepeated(const ZigbeeDevice& device, const nlohmann::json& before,
                          const nlohmann::json& report) {
  if (before.is_null()) return Claim::kStatus;
  Claim::Repeat repeat = device.is_timed ? Claim::kBareAndTimed : Claim::kBare;
  for (const auto& [key, value] : report.items()) {
    if (value == Member(before, key) || key == "linkquality" || key == "last_seen" ||
        key == "elapsed" || key == "illuminance_above_threshold") {
      continue;
    }
    if (!key.starts_with("illuminance")) return Claim::kStatus;
    repeat = Claim::kWithLight;
  }
  return repeat;
}

bool IsPressOf(const ZigbeePart& part, const ZigbeeDevice& device, const std::string& action) {
  if (action.empty() || action == "heartbeat" || action == "wakeup") return false;
  if (part.sense == Sense::kUnsure) return !IsCallAction(action);
  const bool has_other_keys =
      std::ranges::count(device.parts, Sense::kUnsure, &ZigbeePart::sense) > 0;
  return has_other_keys || part.claim.sensor != device.parts.front().claim.sensor
             ? IsCallAction(action)
             : action != "off";
}

class Zigbee2MqttHub : public Hub {
 public:
  explicit Zigbee2MqttHub(const Options& options) : options_(options) {}

  // The list comes first, so that retained reports are read by it.
  std::vector<std::string> Subscriptions() const override {
    return {options_.topic + "/bridge/devices", options_.status_topic, options_.topic + "/#"};
  }

  std::optional<HubNews> Read(const HubMessage& message) override {
    if (message.payload.empty()) return std::nullopt;
    if (message.topic == options_.status_topic) {
      if (!message.retained) cache_until_ = message.arrival + kCacheAfterHomeAssistant;
      return std::nullopt;
    }
    const std::vector<std::string> levels = LevelsBelow(options_.topic, message.topic);
    const std::string name = absl::StrJoin(levels, "/");
    if (name == "bridge/state") {
      // Bare, or as {"state":"online"}.
      return HubNews{.hub_online = message.payload.find("online") != std::string_view::npos};
    }
    if (name == "bridge/devices") return ReadList(message);
    // Availability lags a dead battery by a day or more, and the others are requests to the hub.
    const auto is_no_report = [](const std::string& level) {
      return level == "availability" || level == "set" || level == "get";
    };
    if (levels.empty() || levels[0] == "bridge" || std::ranges::any_of(levels, is_no_report) ||
        message.payload.size() > kLargestReport ||
        std::ranges::count_if(message.payload, [](char c) { return c == '{' || c == '['; }) >
            kMostBracketsInReport) {
      return std::nullopt;
    }
    nlohmann::json report = nlohmann::json::parse(message.payload, nullptr, false);
    if (report.is_object()) return ReadReport(name, std::move(report), message);
    if (levels.size() > 1 && SenseOfField(levels.back()) && reports_.empty()) {
      remarks_.Once("", fmt::format("Cannot read {}. Set Zigbee2MQTT's advanced.output to json "
                                    "or attribute_and_json",
                                    message.topic));
    }
    return std::nullopt;
  }

 private:
  struct LastReport {
    nlohmann::json fields;
    absl::Time cache_until = absl::InfinitePast();
  };

  std::optional<HubNews> ReadList(const HubMessage& message) {
    nlohmann::json list;
    if (message.payload.size() <= kLargestDeviceList) {
      list = nlohmann::json::parse(message.payload, nullptr, false);
    }
    if (!list.is_array()) {
      remarks_.Once("bridge/devices", "Cannot read the hub's list of devices");
      return std::nullopt;
    }
    std::map<std::string, std::string> names_before;
    for (const auto& [name, device] : std::exchange(devices_, {})) {
      names_before[device.address] = name;
    }
    HubNews news;
    for (const nlohmann::json& entry : list) {
      const std::string name = TextMember(entry, "friendly_name");
      if (name.empty() || !Member(Member(entry, "definition"), "exposes").is_array()) continue;
      const ZigbeeDevice& device = devices_[name] = ListedZigbeeDevice(name, entry);
      const auto before = names_before.find(device.address);
      if (!device.address.empty() && before != names_before.end() && before->second != name) {
        reports_[name] = {std::move(reports_[before->second].fields),
                          message.arrival + kCacheAfterRename};
        reports_.erase(before->second);
      }
      if (Member(entry, "disabled") == true) continue;
      for (const ZigbeePart& part : device.parts) news.claims.push_back(part.claim);
    }
    return news;
  }

  HubNews ReadReport(const std::string& name, nlohmann::json report, const HubMessage& message) {
    const auto listed = devices_.find(name);
    const ZigbeeDevice device =
        listed != devices_.end() ? listed->second : UnlistedZigbeeDevice(name, report);
    LastReport& last = reports_[name];
    const nlohmann::json& last_seen = Member(report, "last_seen");
    const bool maybe_cached =
        SeenLongAgo(last_seen, message.arrival) ||
        (last_seen.is_null() ? message.arrival < std::max(cache_until_, last.cache_until)
                             : last_seen == Member(last.fields, "last_seen"));

    Claim life = {.devices = {name}, .maybe_cached = maybe_cached};
    if (const nlohmann::json& level = Member(report, "battery"); level.is_number()) {
      life.battery_percent = BatteryPercent(level.get<double>());
    }
    if (const std::optional<ZigbeeField>& flag = device.battery_low) {
      if (const auto low = flag->Read(Member(report, flag->property))) life.battery_low = low->on;
    }

    HubNews news;
    bool main_has_state = false;
    for (const ZigbeePart& part : device.parts) {
      Claim claim = part.claim;
      ReadPart(device, part, last.fields, report, claim);
      if (!claim.active && !claim.number) continue;
      claim.maybe_cached = maybe_cached;
      if (!claim.devices.empty()) {
        claim.battery_percent = life.battery_percent;
        claim.battery_low = life.battery_low;
        main_has_state = claim.active.has_value();
      }
      news.claims.push_back(std::move(claim));
    }
    if (!main_has_state) news.claims.push_back(std::move(life));
    if (device.parts.empty() && listed != devices_.end()) {
      remarks_.Once(name, fmt::format("Not following {}, which reports nothing of use", name));
    }
    last.fields = std::move(report);
    return news;
  }

  void ReadPart(const ZigbeeDevice& device, const ZigbeePart& part, const nlohmann::json& before,
                const nlohmann::json& report, Claim& claim) {
    for (const ZigbeeField& field : part.fields) {
      const nlohmann::json& value = Member(report, field.property);
      if (value.is_null()) continue;
      if (field.name == "action") {
        // The hub does not cache actions.
        if (IsPressOf(part, device, TextMember(report, field.property))) {
          claim.active = true;
          claim.sensing = Claim::kPress;
        }
      } else if (IsQuantity(part.sense)) {
        // Zigbee's temperatures are in Celsius.
        const bool is_bare = field.unit.empty() && part.sense == Sense::kTemperature;
        if (value.is_number()) {
          claim.number =
              StandardReading(part.sense, value.get<double>(), is_bare ? "C" : field.unit);
        }
      } else if (const auto state = field.Read(value)) {
        claim.active = claim.active == true || state->on;
        const auto was = field.Read(Member(before, field.property));
        if (state->moving && was && !was->moving && part.sense == Sense::kMotion) {
          claim.repeat = Claim::kDetection;
        }
      } else if (!value.is_string() ||
                 std::ranges::count(field.values, value.get<std::string>()) == 0) {
        remarks_.Once(claim.sensor + "/" + field.property,
                      fmt::format("Cannot read {} of {}: {:.60}", field.property, claim.sensor,
                                  value.dump()));
      }
    }
    if (part.sense == Sense::kMotion && !device.is_radar && claim.repeat == Claim::kStatus) {
      claim.repeat = WhyRepeated(device, before, report);
    }
    // The end of the last alarm may have been lost, and that must not hide the next.
    if ((claim.sensing == Claim::kHazard || claim.sensing == Claim::kCall) &&
        (before.is_null() || WhyRepeated(device, before, report) != Claim::kStatus)) {
      claim.repeat = Claim::kDetection;
    }
  }

  Options options_;
  std::map<std::string, ZigbeeDevice> devices_;
  std::map<std::string, LastReport> reports_;
  absl::Time cache_until_ = absl::InfinitePast();
  Remarks remarks_;
};

}  // namespace

std::unique_ptr<Hub> Zigbee2Mqtt(const Hub::Options& options) {
  return std::make_unique<Zigbee2MqttHub>(options);
}

}  // namespace hearth::clients
