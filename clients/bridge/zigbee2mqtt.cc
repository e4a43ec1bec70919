// Zigbee2MQTT: one JSON object per device, at <base>/<name>, that repeats every cached field.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "absl/strings/str_join.h"
#include "base/times.h"
#include "clients/bridge/hub.h"

namespace hearth::clients {
namespace {

// A report from the device carries a `last_seen` of now, give or take two clocks.
constexpr absl::Duration kFreshLastSeen = absl::Minutes(2);

bool SeenLongAgo(const nlohmann::json& last_seen, absl::Time now) {
  absl::StatusOr<absl::Time> time = now;
  if (last_seen.is_number_integer()) time = absl::FromUnixMillis(last_seen.get<int64_t>());
  if (last_seen.is_string()) time = ParseTime(last_seen.get<std::string>(), absl::UTCTimeZone());
  return time.ok() && now - *time > kFreshLastSeen;
}

class Zigbee2MqttHub : public Hub {
 public:
  explicit Zigbee2MqttHub(const Options& options) : base_(options.topic) {}

  std::vector<std::string> Subscriptions() const override { return {base_ + "/#"}; }

  std::optional<Reading> Read(const HubMessage& message) override {
    const std::vector<std::string> levels = LevelsBelow(base_, message.topic);
    const std::string name = absl::StrJoin(levels, "/");
    if (name == "bridge/state") {
      // Bare, or as {"state":"online"}.
      return Reading{.hub_online = message.payload.find("online") != std::string_view::npos};
    }
    // Availability lags a dead battery by a day or more, and the others are requests to the hub.
    const auto is_no_report = [](const std::string& level) {
      return level == "availability" || level == "set" || level == "get";
    };
    if (levels.empty() || levels[0] == "bridge" || std::ranges::any_of(levels, is_no_report)) {
      return std::nullopt;
    }
    nlohmann::json fields = nlohmann::json::parse(message.payload, nullptr, false);
    if (!fields.is_object()) return std::nullopt;

    Reading reading = {.devices = {name},
                       .maybe_cached = SeenLongAgo(fields["last_seen"], message.arrival)};
    if (fields["battery"].is_number()) reading.battery_percent = BatteryPercent(fields["battery"]);
    const auto state = [&](const char* field, bool active_when, Reading::Sensing sensing) {
      if (!reading.sensor.empty() || !fields[field].is_boolean()) return;
      reading.sensor = name;
      reading.active = fields[field] == active_when;
      reading.sensing = sensing;
    };
    state("occupancy", true, Reading::kRepeatingMotion);
    state("presence", true, Reading::kPresence);
    state("contact", false, Reading::kContact);
    return reading;
  }

 private:
  std::string base_;
};

}  // namespace

std::unique_ptr<Hub> Zigbee2Mqtt(const Hub::Options& options) {
  return std::make_unique<Zigbee2MqttHub>(options);
}

}  // namespace hearth::clients
