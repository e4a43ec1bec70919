#include "tests/clients/bridge/bridged_home.h"

namespace hearth::clients {
namespace {

class ZwaveJsUiHome : public BridgedHome {
 protected:
  ZwaveJsUiHome() : BridgedHome(ZwaveJsUi, "zwave") {}

  std::string Timed(const std::string& value, absl::Duration ago = {}) {
    return fmt::format(R"({{"time":{},"value":{}}})", absl::ToUnixMillis(now() - ago), value);
  }
};

// zwave-js 1189.
TEST_F(ZwaveJsUiHome, ADoorMessageWithNoValueIsNeverClosed) {
  const std::string topic = "Hall/Front_Door/113/0/Access_Control/Door_state";
  Publish(topic, Timed("22"));
  for (const char* payload : {R"({"time":1714982400000})", R"({"value":null})", "", "undefined"}) {
    Publish(topic, payload);
    Pass(absl::Seconds(15));
  }
  Publish(topic, "23");
  Pass(absl::Seconds(15));
  EXPECT_EQ(Story("Hall/Front_Door"), "active 0, inactive 1m");
}

TEST_F(ZwaveJsUiHome, MotionReportedInTwoClassesIsOneEventAtTheHubsTime) {
  const std::string topic = "nodeID_5/notification/endpoint_0/Home_Security/Motion_sensor_status";
  Pass(absl::Minutes(5));
  Publish(topic, Timed("8", absl::Minutes(4)));
  Publish("nodeID_5/sensor_binary/endpoint_0/Motion", Timed("true", absl::Minutes(4)));
  Publish(topic, Timed("0", absl::Minutes(-60)));
  Publish("nodeID_5/notification/endpoint_0/Home_Security/Cover_status", Timed("8"));
  EXPECT_EQ(Story("nodeID_5 motion"), "active 1m, inactive 5m");
}

TEST_F(ZwaveJsUiHome, FollowsAnUnspecificSensorOnlyWhenAsked) {
  hub_options_.also = {"Kitchen/Fridge"};
  StartBridge();
  Publish("Kitchen/Fridge/48/0/Any", "true");
  Publish("Kitchen/Flood/48/0/Any", "true");
  EXPECT_EQ(Story("Kitchen/Fridge"), "active 0");
  EXPECT_EQ(Story("Kitchen/Flood"), "");
}

TEST_F(ZwaveJsUiHome, WakingAndBatteryReportsAreHeartbeatsButSleepAndDeathAreNot) {
  Publish("Lounge/7/113/0/Home_Security/Motion_sensor_status", "0");
  for (const char* status : {"Awake", "Asleep", "Dead"}) {
    Pass(absl::Hours(1));
    Publish("Lounge/7/status", fmt::format(R"({{"value":true,"status":"{}"}})", status));
  }
  Publish("Lounge/7/128/0/level", Timed("64"));
  Pass(absl::Hours(1));
  Publish("Lounge/7/lastActive", Timed(std::to_string(absl::ToUnixMillis(now()))));
  EXPECT_EQ(Story("Lounge/7 motion"),
            "heartbeat 0, heartbeat 1h, heartbeat 3h 64%, heartbeat 4h 64%");
}

TEST_F(ZwaveJsUiHome, AGatewayWithoutItsRadioIsNotThere) {
  Publish("_CLIENTS/ZWAVE_GATEWAY-home/status", Timed("true"));
  Publish("driver/status", "false");
  Publish("_CLIENTS/ZWAVE_GATEWAY-home/status", Timed("true"));
  Pass(absl::Hours(1));
  Publish("driver/status", "true");
  EXPECT_EQ(Story(""), "heartbeat 0, heartbeat 1h");
}

TEST_F(ZwaveJsUiHome, EachReportOfASensorThatNeverIdlesIsADetection) {
  const std::string topic = "Flat/Upstairs/Hall/7/113/0/Home_Security/Motion_sensor_status";
  for (const int minutes : {4, 300, 1}) {
    Publish(topic, Timed("8"));
    Pass(absl::Minutes(minutes));
  }
  Publish(topic, Timed("8", absl::Minutes(1)));
  Publish("Flat/Upstairs/Hall/7/status", R"({"value":true,"status":"Awake"})");
  Publish("Flat/Upstairs/Hall/7/128/0/isLow", "true");
  EXPECT_EQ(Story("Flat/Upstairs/Hall/7 motion"),
            "active 0, active 4m, active 5h4m, heartbeat 5h5m 10%");
}

TEST_F(ZwaveJsUiHome, ReadsOpeningStateAndIntrusion) {
  for (const int open : {1, 0}) {
    Publish("Back_Door/113/0/Access_Control/Opening_state", std::to_string(open));
    Publish("Fridge/notification/endpoint_0/Home_Security/Sensor_status", std::to_string(2 * open));
    Publish("Hall_Motion/113/0/Home_Security/Sensor_status", std::to_string(2 * open));
    Pass(absl::Minutes(1));
  }
  for (const char* name : {"Back_Door", "Fridge door", "Hall_Motion"}) {
    EXPECT_EQ(Story(name), "active 0, inactive 1m") << name;
  }
  EXPECT_EQ(Role("Hall_Motion"), "motion");
}

TEST_F(ZwaveJsUiHome, ReadsAlarmsCallsFallsAndBeds) {
  struct Case {
    std::string topic, value, sensor, role;
  };
  for (const Case& c : std::vector<Case>{
           {"1/113/0/Smoke_Alarm/Sensor_status", "2", "1 smoke", "smoke"},
           {"1/113/0/CO_Alarm/Sensor_status", "1", "1 carbon monoxide", "carbon-monoxide"},
           {"Bath_Flood/113/0/Water_Alarm/Sensor_status", "2", "Bath_Flood", "water"},
           {"3/113/0/Gas_alarm/Toxic_gas_status", "4", "3 gas", "gas"},
           {"4/113/0/Emergency_Alarm/Panic_alert", "", "4 emergency", "call-button"},
           {"5/113/0/Home_Health/Fall_detected", R"({"time":null})", "5 fall", "fall"},
           {"6/113/0/Home_Health/Position_status", "3", "6 bed", "bed"},
           {"Pendant/91/0/scene/001", "0", "Pendant", "call-button"},
           {"8/48/0/Smoke", "true", "8 smoke", "smoke"}}) {
    Publish(c.topic, c.value);
    EXPECT_EQ(Role(c.sensor) + " " + Story(c.sensor), c.role + " active 0") << c.topic;
  }
  Publish("9/113/0/Smoke_Alarm/Alarm_status", "3");
  EXPECT_EQ(Role("9 smoke"), "absent");
}

TEST_F(ZwaveJsUiHome, ReadsTemperaturesInEitherScaleAndWatts) {
  Publish("Lounge/7/49/0/Air_temperature", Timed("68"));
  Publish("Kettle/50/0/value/66049", Timed("1800"));
  Publish("Kettle/50/0/value/65537", Timed("12"));
  EXPECT_EQ(Story("Lounge/7 temperature"), "20 0");
  EXPECT_EQ(Role("Kettle power") + " " + Story("Kettle power"), "hand-appliance 1800 0");
}

}  // namespace
}  // namespace hearth::clients
