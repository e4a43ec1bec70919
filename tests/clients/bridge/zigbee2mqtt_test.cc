#include "tests/clients/bridge/bridged_home.h"

namespace hearth::clients {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::Not;

class Zigbee2MqttHome : public BridgedHome {
 protected:
  Zigbee2MqttHome() : BridgedHome(Zigbee2Mqtt, "zigbee2mqtt") {}

  void Occupancy(const std::string& sensor, bool on) {
    Publish(sensor, fmt::format(R"({{"occupancy":{},"linkquality":87}})", on));
  }
  void Visit(const std::string& sensor) {
    Occupancy(sensor, true);
    Pass(absl::Seconds(90));
    Occupancy(sensor, false);
    Pass(absl::Seconds(210));
  }
};

// zigbee2mqtt 2297.
TEST_F(Zigbee2MqttHome, StatusReportsAreNoMovementAndTheSilenceKeepsCounting) {
  live_ = true;
  const std::string report = R"({"occupancy":true,"battery":97})";
  for (int i = 0; i < 3; ++i, Pass(absl::Minutes(55))) Publish("kitchen/motion", report);
  EXPECT_EQ(Story("kitchen/motion"), "active 0 97%, heartbeat 55m, heartbeat 1h50m 97%");

  for (int i = 0; i < 15; ++i, Pass(absl::Minutes(55))) Publish("kitchen/motion", report);
  EXPECT_THAT(Alerts(), Contains(HasSubstr("INACTIVITY")));
}

// zigbee2mqtt 2830.
TEST_F(Zigbee2MqttHome, KeepsAnEndAndAStartThatAreMillisecondsApart) {
  Occupancy("hall", true);
  Pass(absl::Seconds(90));
  Occupancy("hall", false);
  Pass(absl::Milliseconds(32));
  Occupancy("hall", true);
  Occupancy("hall", true);
  Occupancy("hall", false);
  EXPECT_EQ(Story("hall"), "active 0, inactive 1m30s, active 1m30.032s, inactive 1m30.033s");
}

// zigbee2mqtt 31712.
TEST_F(Zigbee2MqttHome, AStuckSensorDoesNotMaskInactivityHoweverOftenItReports) {
  live_ = true;
  Visit("Kitchen");
  for (int minute = 0; minute < 40; ++minute, Pass(absl::Minutes(1))) Occupancy("Kitchen", true);
  for (int hour = 0; hour < 12; ++hour, Pass(absl::Hours(1))) Occupancy("Kitchen", true);
  EXPECT_THAT(Story("Kitchen"), HasSubstr("active 35m, heartbeat 45m, heartbeat 1h45m"));
  EXPECT_THAT(Alerts(),
              ::testing::IsSupersetOf({HasSubstr("INACTIVITY"), HasSubstr("STUCK Kitchen")}));
}

// zigbee2mqtt 27652, zha-device-handlers 4128.
TEST_F(Zigbee2MqttHome, ASilentSensorIsDeadWhateverTheHubSays) {
  live_ = true;
  const std::string cached = R"({"occupancy":false,"battery":100})";
  for (int day = 0; day < 21; ++day) {
    for (int round = 0; round < 6; ++round, Pass(absl::Minutes(105))) {
      day < 7 ? Visit("Bathroom Motion") : Pass(absl::Minutes(5));
      Visit("Kitchen Motion");
      Visit("Lounge Motion");
    }
    Publish("Bathroom Motion/availability", R"({"state":"online"})");
    Publish("bridge/state", R"({"state":"online"})");
    Publish("Bathroom Motion", cached);
    Pass(absl::Hours(12));
    if (day == 6) {
      EXPECT_THAT(Alerts(), Not(Contains(HasSubstr("Bathroom"))));
    }
  }
  EXPECT_LT(FromProto(Stored("Bathroom Motion").back().time()), start_ + absl::Hours(7 * 24));
  EXPECT_THAT(Alerts(), Contains("SENSOR_DEAD Bathroom Motion"));
}

// mqtt-ratgdo 74.
TEST_F(Zigbee2MqttHome, ARetainedMotionSetsTheStateAndIsNoEvent) {
  bridge_.reset();
  broker_.Publish("zigbee2mqtt/hall", R"({"occupancy":true})", /*retain=*/true);
  StartBridge();
  EXPECT_EQ(Story("hall"), "");
  Pass(absl::Minutes(1));
  Occupancy("hall", true);
  EXPECT_EQ(Story("hall"), "heartbeat 1m");
}

TEST_F(Zigbee2MqttHome, ARepeatSoonAfterIsMotionGoingOn) {
  for (int i = 0; i < 3; ++i, Pass(absl::Seconds(61))) Occupancy("hall", true);
  EXPECT_EQ(Story("hall"), "active 0, active 1m1s, active 2m2s");
}

TEST_F(Zigbee2MqttHome, ContactTrueIsClosedAndABounceIsNoOpening) {
  const auto contact = [&](bool closed, int millis) {
    Publish("Front Door", fmt::format(R"({{"contact":{}}})", closed));
    Pass(absl::Milliseconds(millis));
  };
  contact(false, 100);
  contact(true, 100);
  contact(false, 9800);
  contact(true, 200);
  contact(false, 100);
  contact(true, 2000);
  EXPECT_EQ(Story("Front Door"), "active 0, inactive 10.3s");
}

TEST_F(Zigbee2MqttHome, OldStatesThatAreRepublishedAreNoEvents) {
  Publish("bridge/state", "online");
  Occupancy("hall", true);
  Pass(absl::Hours(1));
  Publish("lounge", R"({"occupancy":true,"last_seen":"2024-05-06T09:10:00+02:00"})");
  Publish("study", R"({"occupancy":true,"last_seen":1714980000000})");
  Publish("kitchen", R"({"occupancy":true,"last_seen":"2024-05-06T09:00:00Z"})");
  EXPECT_EQ(Story("hall") + Story("lounge") + Story("study"), "");
  EXPECT_EQ(Story("kitchen"), "active 1h");
}

TEST_F(Zigbee2MqttHome, TakesOnlyReportsOfSensorsThatAreNotIgnored) {
  ignored_ = {"garden/*"};
  StartBridge();
  Occupancy("garden/motion", true);
  Occupancy("hall/set", true);
  for (const char* payload : {"{", "[]", "true", R"({"occupancy":null})", R"({"state":"ON"})"}) {
    Publish("hall", payload);
  }
  EXPECT_EQ(Story("garden/motion") + Story("hall/set") + Story("hall"), "");
}

TEST_F(Zigbee2MqttHome, TheHubBeatsOnlyWhileItIsThere) {
  Pass(absl::Minutes(30));
  Publish("bridge/state", R"({"state":"online"})");
  Pass(absl::Minutes(15));
  Publish("bridge/state", R"({"state":"offline"})");
  Pass(absl::Minutes(15));
  Publish("bridge/state", "online");
  broker_.Stop();
  while (bridge_->subscribed()) bridge_->Step(absl::Seconds(1));
  Pass(absl::Hours(1));
  EXPECT_EQ(Story(""), "heartbeat 30m, heartbeat 40m, heartbeat 1h");
}

TEST_F(Zigbee2MqttHome, ARetainedOnlineIsNotBelievedForEver) {
  Publish("bridge/state", "online", /*retain=*/true);
  StartBridge();
  Pass(absl::Hours(5));
  EXPECT_EQ(FromProto(Stored("").back().time()), start_ + absl::Minutes(110));
}

TEST_F(Zigbee2MqttHome, EventsAndStatesOutlastTheServerAndTheBridge) {
  Publish("Front Door", R"({"contact":false})");
  const Client stranger(server_.server().Channel(), "revoked");
  EXPECT_TRUE(absl::IsUnauthenticated(spool_->Forward(stranger, "home", server_.clock()).status()));
  EXPECT_TRUE(
      absl::IsNotFound(spool_->Forward(server_.client(), "misspelt", server_.clock()).status()));
  EXPECT_FALSE(Spool::Open(folder_.path() / "bridge").ok());

  StartBridge();
  Pass(absl::Minutes(55));
  Publish("Front Door", R"({"contact":false})");
  Pass(absl::Minutes(1));
  bridge_.reset();
  broker_.Publish("zigbee2mqtt/Front Door", R"({"contact":true})", /*retain=*/true);
  StartBridge();
  Pass(absl::Minutes(1));
  EXPECT_EQ(Story("Front Door"), "active 0, heartbeat 55m, inactive 56m");
}

TEST_F(Zigbee2MqttHome, ARefusedEventIsSetAsideAndBlocksNoOther) {
  Occupancy("hall", true);
  Occupancy(std::string(201, 'x'), true);
  Occupancy("lounge", true);
  EXPECT_EQ(Story("hall") + ", " + Story("lounge"), "active 0, active 0");
  EXPECT_TRUE(std::filesystem::is_empty(folder_.path() / "bridge/held"));
  const std::filesystem::directory_iterator refused(folder_.path() / "bridge/refused");
  EXPECT_EQ(std::distance(refused, {}), 1);
}

TEST_F(Zigbee2MqttHome, ABacklogWaitsWhileTheServersClockIsSlow) {
  Occupancy("hall", true);
  const SimulatedClock right(now());
  // Whether the server has seen its clock jump, or has started with it wrong.
  for (const bool has_run : {false, true}) {
    if (has_run) testing::Must(server_.server().Step());
    server_.clock().Set(right.Now() - absl::Hours(1));
    EXPECT_TRUE(absl::IsUnavailable(spool_->Forward(server_.client(), "home", right).status()));
    server_.clock().Set(right.Now());
    server_.Restart();
  }
  EXPECT_EQ(Story("hall"), "active 0");
  EXPECT_TRUE(std::filesystem::is_empty(folder_.path() / "bridge/refused"));
}

TEST_F(Zigbee2MqttHome, ADamagedFileIsSetAsideAndBlocksNoOther) {
  std::ofstream(folder_.path() / "bridge/held/0.pb") << "\xff\xff";
  Occupancy("hall", true);
  EXPECT_EQ(Story("hall"), "active 0");
  EXPECT_TRUE(std::filesystem::exists(folder_.path() / "bridge/refused/0.pb"));
}

TEST_F(Zigbee2MqttHome, WhatIsSensedWithoutConsentIsNotSentWhenConsentReturns) {
  const auto record = [&](const std::string& state) {
    testing::Must(server_.Call<v1::Resident, v1::RecordConsentRequest>(
        "resident: 'home' consent { state: CONSENT_STATE_" + state + " }"));
  };
  record("WITHDRAWN");
  Occupancy("hall", true);
  EXPECT_TRUE(absl::IsFailedPrecondition(
      spool_->Forward(server_.client(), "home", server_.clock()).status()));
  record("GIVEN");
  Occupancy("lounge", true);
  EXPECT_EQ(Story("hall"), "");
  EXPECT_EQ(Story("lounge"), "active 0");
}

}  // namespace
}  // namespace hearth::clients
