// Every model in Zigbee2MQTT's converters that has a field which Hearth should read.
// ops/check-zigbee-models makes their reports, and names the file in HEARTH_ZIGBEE_MODELS.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cstdlib>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>
#include <string>

#include "clients/bridge/sensor_states.h"
#include "home/devices/placement.h"
#include "home/devices/roles.h"

namespace hearth::clients {
namespace {

// Publishes a field's two reports, and returns whether the second, and only it, gives an event of
// a sensor with one of the expected roles. With none expected, whether it gives no activation.
bool IsUnderstood(const nlohmann::json& entry, const nlohmann::json& field) {
  const std::unique_ptr<Hub> hub = Zigbee2Mqtt({.topic = "z"});
  SensorStates states({});
  absl::Time now = absl::FromUnixSeconds(1'714'982'400);
  const auto publish = [&](const std::string& topic, const nlohmann::json& payload) {
    const std::string text = payload.dump();
    now += absl::Hours(1);
    for (const Claim& claim : hub->Read({topic, text, false, now}).value_or(HubNews()).claims) {
      states.Take(claim, {now});
    }
    Outgoing outgoing = states.Release(now + absl::Minutes(1));
    outgoing.usual.MergeFrom(outgoing.urgent);
    return outgoing.usual;
  };
  const nlohmann::json& roles = field["roles"];
  const auto shows = [&](const v1::IngestEventsRequest& batch) {
    for (const v1::Event& event : batch.events()) {
      v1::Sensor sensor;
      sensor.set_name(event.sensor());
      for (const v1::DescribedSensor& described : batch.sensors()) {
        if (described.name() == event.sensor()) DescribeSensor(described.device(), sensor);
      }
      const bool is_active = event.value() == v1::EVENT_VALUE_ACTIVE;
      const bool is_right = field.contains("number")
                                ? event.has_number() && field["number"] == event.number()
                                : is_active;
      const std::string role(RoleWord(RoleOf(sensor)));
      if (roles.empty() ? is_active
                        : is_right && std::ranges::count(roles, nlohmann::json(role)) > 0)
        return true;
    }
    return false;
  };
  publish("z/bridge/devices", nlohmann::json::array({entry}));
  return !shows(publish("z/7", field["off"])) &&
         shows(publish("z/7", field["on"])) != roles.empty();
}

TEST(ZigbeeModels, AreUnderstood) {
  const char* path = std::getenv("HEARTH_ZIGBEE_MODELS");
  if (path == nullptr) GTEST_SKIP() << "run ops/check-zigbee-models";
  struct Tally {
    int all = 0;
    int understood = 0;
    int converted = 0;
  };
  std::map<std::string, Tally> tallies;
  const auto count = [&](const std::string& name, bool understood, bool converted) {
    Tally& tally = tallies[name];
    ++tally.all;
    tally.understood += understood ? 1 : 0;
    tally.converted += converted ? 1 : 0;
  };
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    const nlohmann::json model = nlohmann::json::parse(line);
    bool all_understood = true;
    bool all_converted = true;
    for (const nlohmann::json& field : model["fields"]) {
      const bool understood = IsUnderstood(model["entry"], field);
      const std::string name = field["name"];
      count(name, understood, field["converted"]);
      all_understood &= understood;
      all_converted &= field["converted"] == true;
      if (!understood) {
        fmt::print("Not understood: {} of {}, {}\n", name,
                   model["entry"]["definition"]["model"].dump(), field["on"].dump());
      }
    }
    count("ALL MODELS", all_understood, all_converted);
  }
  for (const auto& [name, tally] : tallies) {
    fmt::print("{:20} {:4} of {:4} understood; {:4} with reports from the model's own converter\n",
               name, tally.understood, tally.all, tally.converted);
  }
  const Tally& models = tallies["ALL MODELS"];
  EXPECT_GT(models.all, 1000);
  EXPECT_GE(models.understood, 0.98 * models.all);
}

}  // namespace
}  // namespace hearth::clients
