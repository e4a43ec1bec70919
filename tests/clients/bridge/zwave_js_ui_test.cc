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

}  // namespace
}  // namespace hearth::clients
