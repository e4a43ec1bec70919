// Z-Wave JS UI: <prefix>/[<location>/]<node>/<class>/<endpoint>/<property>[/<key>], with classes as
// numbers ("ValueID topics") or as words ("Named topics").
#include <algorithm>
#include <nlohmann/json.hpp>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "clients/bridge/hub.h"

namespace hearth::clients {
namespace {

// The hub queues messages while the broker is away. A time from longer ago is its cache speaking,
// or a clock that was never set.
constexpr absl::Duration kOldestZwaveTime = absl::Hours(24);

void SetZwaveTime(const nlohmann::json& millis, absl::Time arrival, Reading& reading) {
  if (!millis.is_number_integer()) return;
  const absl::Time time = absl::FromUnixMillis(millis.get<int64_t>());
  reading.maybe_cached = arrival - time > kOldestZwaveTime;
  if (!reading.maybe_cached) reading.time = std::min(time, arrival);
}

bool IsAnyOf(const nlohmann::json& value, std::initializer_list<nlohmann::json> choices) {
  return std::ranges::find(choices, value) != choices.end();
}

class ZwaveJsUiHub : public Hub {
 public:
  explicit ZwaveJsUiHub(const Options& options) : options_(options) {}

  std::vector<std::string> Subscriptions() const override { return {options_.topic + "/#"}; }

  std::optional<Reading> Read(const HubMessage& message) override {
    const std::vector<std::string> levels = LevelsBelow(options_.topic, message.topic);
    if (levels.size() < 2 || levels.back() == "set") return std::nullopt;
    nlohmann::json fields = nlohmann::json::parse(message.payload, nullptr, false);
    if (!fields.is_object()) fields = nlohmann::json::object({{"value", std::move(fields)}});
    const nlohmann::json& value = fields["value"];

    const bool of_gateway = levels.size() == 3 && levels[0] == "_CLIENTS";
    if (levels.back() == "status" && (of_gateway || levels[0] == "driver")) {
      // The gateway can outlive its radio stick.
      (of_gateway ? gateway_up_ : driver_up_) = value == true;
      return Reading{.hub_online = gateway_up_ && driver_up_};
    }
    if (levels[0].starts_with('_')) return std::nullopt;

    Reading reading;
    SetZwaveTime(fields["time"], message.arrival, reading);
    if (levels.size() > 3) {
      ReadValue(levels, value, reading);
      return reading;
    }
    if (levels.back() == "lastActive" && value.is_number_integer()) {
      SetZwaveTime(value, message.arrival, reading);
    } else if (levels.back() != "status" || !IsAnyOf(fields["status"], {"Alive", "Awake"})) {
      return std::nullopt;  // A node on a dead battery stays "Asleep" for ever.
    }
    reading.devices = {absl::StrJoin(levels.begin(), levels.end() - 1, "/")};
    return reading;
  }

 private:
  void ReadValue(const std::vector<std::string>& levels, const nlohmann::json& value,
                 Reading& reading) const {
    // The node takes one level, or two with a location.
    for (auto rest = levels.begin() + 1; rest <= levels.begin() + 2; ++rest) {
      const std::string node = absl::StrJoin(levels.begin(), rest, "/");
      const std::string property = absl::StrJoin(rest + 2, levels.end(), "/");
      const auto state = [&](const char* word, bool active, bool inactive) {
        if (!active && !inactive) return;  // A missing value is unknown, never "closed".
        const bool named = absl::StrContains(absl::AsciiStrToLower(node), word);
        reading.devices = {node};
        reading.sensor = named ? node : node + " " + word;
        reading.active = active;
        reading.sensing =
            word == std::string("motion") ? Reading::kRepeatingMotion : Reading::kContact;
      };
      if (*rest == "113" || *rest == "notification") {
        if (property == "Home_Security/Motion_sensor_status") {
          state("motion", IsAnyOf(value, {7, 8}), value == 0);
        } else if (property == "Access_Control/Door_state" ||
                   property == "Access_Control/Door_state_simple") {
          // 5632 and 5633 are open wide and tilted.
          state("door", IsAnyOf(value, {22, 5632, 5633}), value == 23);
        }
      } else if (*rest == "48" || *rest == "sensor_binary") {
        const bool on = value == true, off = value == false;
        if (property == "Motion") state("motion", on, off);
        if (property == "Door-Window") state("door", on, off);
        // "Any" may as well be a flood or smoke alarm.
        if (property == "Any" && std::ranges::count(options_.also, node) > 0) state("", on, off);
      } else if ((*rest == "128" || *rest == "battery") && property == "level" &&
                 value.is_number()) {
        reading.devices = {node};
        reading.battery_percent = BatteryPercent(value);
      }
    }
  }

  Options options_;
  bool gateway_up_ = true;
  bool driver_up_ = true;
};

}  // namespace

std::unique_ptr<Hub> ZwaveJsUi(const Hub::Options& options) {
  return std::make_unique<ZwaveJsUiHub>(options);
}

}  // namespace hearth::clients
