#include "tests/clients/bridge/bridged_home.h"

namespace hearth::clients {
namespace {

class HomeAssistantHome : public BridgedHome {
 protected:
  HomeAssistantHome() : BridgedHome(HomeAssistant, "homeassistant") {}

  void State(std::string entity, const std::string& state) {
    entity[entity.find('.')] = '/';
    Publish(entity + "/state", state, /*retain=*/true);
  }
};

TEST_F(HomeAssistantHome, OnIsOpenAndAnAttributeChangeIsNoOpening) {
  State("binary_sensor.front_door", "on");
  Pass(absl::Minutes(1));
  State("binary_sensor.front_door", "on");
  State("binary_sensor.front_door", "\"off\"");
  Pass(absl::Minutes(1));
  EXPECT_EQ(Story("binary_sensor.front_door"), "active 0, inactive 1m");
}

// home-assistant 81070.
TEST_F(HomeAssistantHome, ARestartIsNoActivation) {
  State("binary_sensor.bedroom_door", "on");
  Pass(absl::Hours(19));
  for (const char* state : {"unavailable", "unknown", "on"}) {
    State("binary_sensor.bedroom_door", state);
    State("binary_sensor.hall_motion", state);
    Pass(absl::Seconds(40));
  }
  EXPECT_EQ(Story("binary_sensor.bedroom_door"), "active 0");
  EXPECT_EQ(Story("binary_sensor.hall_motion"), "");
}

TEST_F(HomeAssistantHome, RetainedStatesAreNoEventsAndNoSignOfTheHub) {
  bridge_.reset();
  broker_.Publish("homeassistant/binary_sensor/hall_motion/state", "on", /*retain=*/true);
  StartBridge();
  Pass(absl::Minutes(30));
  EXPECT_EQ(Story("binary_sensor.hall_motion") + Story(""), "");

  State("sensor.time", "08:30");
  Publish("status", "offline");
  Pass(absl::Hours(1));
  EXPECT_EQ(Story(""), "heartbeat 30m");
}

TEST_F(HomeAssistantHome, FollowsOnlyWhatAPersonSetsOff) {
  hub_options_.also = {"binary_sensor.kettle"};
  StartBridge();
  Publish("binary_sensor/0x158d_iaszone/device_class", "\"motion\"");
  Publish("binary_sensor/front_door/device_class", "\"lock\"");
  for (const char* entity : {"binary_sensor.kettle", "binary_sensor.0x158d_iaszone",
                             "binary_sensor.hall_motion_sensor_2"}) {
    State(entity, "on");
    EXPECT_EQ(Story(entity), "active 0") << entity;
  }
  for (const char* entity : {"binary_sensor.front_door", "binary_sensor.hall_motion_tamper",
                             "binary_sensor.remote_ui", "automation.hall_motion"}) {
    State(entity, "on");
    EXPECT_EQ(Story(entity), "") << entity;
  }
}

TEST_F(HomeAssistantHome, ABatteryGoesWithItsOwnSensor) {
  State("sensor.hall_motion_battery", "80.0");
  State("binary_sensor.hall_motion_occupancy", "on");
  State("binary_sensor.hall_door_contact", "on");
  Pass(absl::Minutes(1));
  State("sensor.hall_motion_battery", "9");
  EXPECT_EQ(Story("binary_sensor.hall_motion_occupancy"), "active 0 80%, heartbeat 1m 9%");
  EXPECT_EQ(Story("binary_sensor.hall_door_contact"), "active 0");
}

}  // namespace
}  // namespace hearth::clients
