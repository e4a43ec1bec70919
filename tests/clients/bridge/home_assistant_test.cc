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

TEST_F(HomeAssistantHome, ABatteryBelongsToAnEntityWithALongerEnding) {
  State("sensor.node_4_battery_level", "15");
  State("binary_sensor.node_4_motion_detection", "on");
  State("binary_sensor.node_4_kitchen_door", "on");
  State("binary_sensor.porch_door_battery_low", "on");
  State("binary_sensor.porch_door_contact", "on");
  EXPECT_EQ(Story("binary_sensor.node_4_motion_detection"), "active 0 15%");
  EXPECT_EQ(Story("binary_sensor.node_4_kitchen_door"), "active 0");
  EXPECT_EQ(Story("binary_sensor.porch_door_contact"), "active 0 10%");
}

TEST_F(HomeAssistantHome, BatteryChangesAreNoPulseButGetThrough) {
  live_ = true;
  State("binary_sensor.hall_smoke", "off");
  for (int level = 90; level > 80; --level, Pass(absl::Hours(1))) {
    State("sensor.hall_battery", std::to_string(level));
  }
  Pass(absl::Hours(40));
  EXPECT_EQ(Story("binary_sensor.hall_smoke"), "heartbeat 0, heartbeat 25h 81%");
  EXPECT_THAT(Alerts(), ::testing::Not(::testing::Contains(::testing::HasSubstr("OFFLINE"))));
}

// zigbee2mqtt 3470.
TEST_F(HomeAssistantHome, ADoorThatReadsClosedJustAfterARestartStayedOpen) {
  const std::string door = "binary_sensor.back_door_contact";
  State(door, "on");
  Pass(absl::Seconds(45));
  Publish("status", "offline");
  Pass(absl::Seconds(20));
  Publish("status", "online");
  State(door, "off");
  Pass(absl::Seconds(4));
  State(door, "on");
  Pass(absl::Minutes(5));
  EXPECT_EQ(Story(door), "active 0");
}

TEST_F(HomeAssistantHome, AFlipAfterUnavailableIsNoMovementButIsAnAlarm) {
  for (const char* state : {"off", "unavailable", "on", "off", "on"}) {
    State("binary_sensor.hall_motion", state);
    State("binary_sensor.hall_smoke", state);
    Pass(absl::Minutes(1));
  }
  EXPECT_EQ(Story("binary_sensor.hall_motion"), "heartbeat 0, active 4m");
  EXPECT_EQ(Activations("binary_sensor.hall_smoke"), 2);
}

TEST_F(HomeAssistantHome, ASensorThatStaysUnavailableIsAnEquipmentAlertUntilItIsBack) {
  live_ = true;
  const auto all = [&](const std::string& state) {
    State("binary_sensor.hall_motion", state);
    State("binary_sensor.kitchen_smoke", state);
  };
  State("binary_sensor.lounge_motion", "on");
  all("off");
  all("unavailable");
  Pass(absl::Minutes(30));
  all("off");
  Pass(absl::Hours(1));
  EXPECT_THAT(Alerts(), ::testing::IsEmpty());

  all("unavailable");
  State("binary_sensor.long_gone_motion", "unavailable");
  Pass(absl::Minutes(80));
  EXPECT_THAT(Alerts(),
              ::testing::UnorderedElementsAre("SENSOR_OFFLINE binary_sensor.hall_motion",
                                              "SENSOR_OFFLINE binary_sensor.kitchen_smoke"));
  StartBridge();
  State("binary_sensor.kitchen_smoke", "off");
  Pass(absl::Minutes(20));
  ASSERT_EQ(server_.Alerts().size(), 2);
  for (const v1::Alert& alert : server_.Alerts()) {
    EXPECT_EQ(alert.has_ended_at(), alert.subject() == "binary_sensor.kitchen_smoke");
  }
}

TEST_F(HomeAssistantHome, AnotherProgramDoesNotBringADeadHubBack) {
  State("sensor.meter", R"({"power":3})");
  Pass(absl::Minutes(5));
  Publish("status", "online");
  Publish("status", "offline");
  Pass(absl::Minutes(30));
  Publish("sensor/shed/config", R"({"name":"Shed"})");
  State("sensor.shed_temperature", "12");
  Pass(absl::Minutes(30));
  EXPECT_EQ(Story("") + Story("sensor.shed_temperature"), "heartbeat 5m");

  // Its birth message may be switched off.
  State("binary_sensor.hall_motion", "on");
  Publish("binary_sensor/hall_motion/last_updated", "2024-05-06T09:05:00+00:00");
  EXPECT_EQ(Story(""), "heartbeat 5m, heartbeat 1h5m");
  EXPECT_EQ(Story("binary_sensor.hall_motion"), "active 1h5m");
}

TEST_F(HomeAssistantHome, ClassesAndUnitsCountAlthoughTheyFollowTheState) {
  State("binary_sensor.zone_7", "on");
  Publish("binary_sensor/zone_7/device_class", R"("smoke")");
  State("sensor.probe", "68");
  Publish("sensor/probe/unit_of_measurement", R"("\u00b0F")");
  Publish("sensor/probe/device_class", R"("temperature")");
  Publish("sensor/kettle_power/unit_of_measurement", R"("kW")");
  State("sensor.kettle_power", "2");
  State("sensor.kettle_energy", "7");
  EXPECT_EQ(Role("binary_sensor.zone_7") + " " + Story("binary_sensor.zone_7"), "smoke active 0");
  EXPECT_EQ(Role("sensor.probe") + " " + Story("sensor.probe"), "temperature 20 0");
  EXPECT_EQ(Story("sensor.kettle_power"), "2000 0");
  EXPECT_EQ(Role("sensor.kettle_energy"), "absent");
}

TEST_F(HomeAssistantHome, APendantIsACallAndAButtonsOldPressIsNone) {
  State("binary_sensor.pendant", "on");
  EXPECT_EQ(Role("binary_sensor.pendant"), "call-button");
  for (const char* state : {"2024-05-01T07:00:00.000+00:00", "2024-05-06T08:01:00.000+00:00",
                            "unavailable", "2024-05-06T08:01:00.000+00:00"}) {
    State("event.blue_button", state);
    Pass(absl::Minutes(1));
  }
  EXPECT_EQ(Story("event.blue_button"), "heartbeat 0, active 1m");
}

}  // namespace
}  // namespace hearth::clients
