#include <fcntl.h>
#include <unistd.h>

#include <fstream>
#include <iterator>
#include <map>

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
  // Lists one more device, or renames the one with that address.
  void List(const std::string& name, const std::string& definition,
            const std::string& address = "") {
    const std::string id = address.empty() ? fmt::format("0x{:016}", listed_.size()) : address;
    listed_[id] = fmt::format(R"({{"ieee_address":"{}","friendly_name":"{}","definition":{}}})", id,
                              name, definition);
    std::string list = R"([{"friendly_name":"Coordinator","definition":null})";
    for (const auto& [key, entry] : listed_) list += "," + entry;
    // Real lists run to hundreds of KB.
    Publish("bridge/devices", list + std::string(100'000, ' ') + "]", /*retain=*/true);
  }
  void Visit(const std::string& sensor) {
    Occupancy(sensor, true);
    Pass(absl::Seconds(90));
    Occupancy(sensor, false);
    Pass(absl::Seconds(210));
  }

  std::map<std::string, std::string> listed_;
};

std::string Binary(const std::string& name, const std::string& on = "true",
                   const std::string& off = "false") {
  return fmt::format(
      R"({{"type":"binary","name":"{0}","property":"{0}","access":1,"value_on":{1},"value_off":{2}}})",
      name, on, off);
}

std::string Choice(const std::string& name, const std::vector<std::string>& values) {
  return fmt::format(
      R"({{"type":"enum","name":"{0}","property":"{0}","access":1,"values":["{1}"]}})", name,
      fmt::join(values, R"(",")"));
}

std::string Number(const std::string& name, const std::string& unit) {
  return fmt::format(
      R"({{"type":"numeric","name":"{0}","property":"{0}","access":1,"unit":"{1}"}})", name, unit);
}

std::string Model(const std::string& description, const std::vector<std::string>& exposes,
                  const std::string& option = "") {
  return fmt::format(
      R"({{"model":"X1","description":"{}","exposes":[{}],"options":[{{"name":"{}"}}]}})",
      description, fmt::join(exposes, ","), option);
}

TEST_F(Zigbee2MqttHome, DevicesGetTheirRolesFromTheListWhateverTheirNames) {
  List("a", Model("Alarm", {Binary("smoke"), Binary("carbon_monoxide"), Number("temperature", "°C"),
                            Choice("action", {"test"})}));
  List("b", Model("Detector", {Binary("gas_alarm_1"), Binary("gas_alarm_2")}));
  List("c", Model("Detector", {Binary("water_leak")}));
  List("d", Model("Smart emergency button", {Choice("action", {"off", "single"})}));
  List("e", Model("Bed Occupancy Sensor", {Binary("occupancy")}));
  List("f", Model("Sleeping pad monitor", {Binary("contact", "false", "true")}));
  List("g", Model("Radar", {Binary("occupancy"), Choice("fall_status", {"normal", "fall_alarm"})}));
  List("h", Model("Radiator", {R"({"type":"climate"})", Binary("occupancy")}));
  List("i", Model("Arrival sensor", {Binary("presence")}, "presence_timeout"));
  List("j", Model("Blind", {Binary("moving")}));
  List("Kettle", Model("Plug", {Number("power", "W"), Number("temperature", "°C")}));
  const std::map<std::string, std::string> roles = {{"a", "smoke"},
                                                    {"a carbon monoxide", "carbon-monoxide"},
                                                    {"a temperature", "temperature"},
                                                    {"a button", "absent"},
                                                    {"b", "gas"},
                                                    {"c", "water"},
                                                    {"d", "call-button"},
                                                    {"e", "bed"},
                                                    {"f", "bed"},
                                                    {"g", "presence"},
                                                    {"g fall", "fall"},
                                                    {"h", "absent"},
                                                    {"i", "absent"},
                                                    {"j", "absent"},
                                                    {"Kettle", "hand-appliance"},
                                                    {"Kettle temperature", "absent"}};
  Occupancy("h", true);
  for (const auto& [name, role] : roles) EXPECT_EQ(Role(name), role) << name;

  Publish("a", R"({"smoke":false,"carbon_monoxide":true,"temperature":21.5})");
  Publish("b", R"({"gas_alarm_1":true,"gas_alarm_2":false})");
  Publish("d", R"({"action":"single"})");
  Publish("g", R"({"occupancy":true,"fall_status":"fall_alarm"})");
  for (const char* name : {"a carbon monoxide", "b", "d", "g fall"}) {
    EXPECT_EQ(Story(name), "active 0") << name;
  }
  EXPECT_EQ(Activations("a"), 0);
  Publish("d", R"({"action":"off"})");
  EXPECT_EQ(Activations("d"), 1);
  EXPECT_EQ(Story("a temperature"), "21.5 0");
}

TEST_F(Zigbee2MqttHome, ARadiatorsOccupancyIsNoMovementEvenWithoutTheList) {
  Publish("Lounge", R"({"occupancy":true,"local_temperature":19})");
  EXPECT_EQ(Role("Lounge"), "absent");
}

TEST_F(Zigbee2MqttHome, ObeysEachValueOn) {
  List("Drawer", Model("Contact", {Binary("contact", R"("OFF")", R"("ON")")}));
  Publish("Drawer", R"({"contact":"ON"})");
  Pass(absl::Minutes(1));
  Publish("Drawer", R"({"contact":"OFF"})");
  EXPECT_EQ(Story("Drawer"), "heartbeat 0, active 1m");
}

TEST_F(Zigbee2MqttHome, FollowsARenameAndItsCacheIsNoMovement) {
  const std::string model = Model("Motion sensor", {Binary("occupancy")});
  List("Bathroom Motion", model, "0xabc");
  Occupancy("Bathroom Motion", true);
  Pass(absl::Minutes(1));
  List("Sensor 2", model, "0xabc");
  Occupancy("Sensor 2", true);
  Pass(absl::Seconds(30));
  Occupancy("Sensor 2", false);
  EXPECT_EQ(Story("Sensor 2"), "inactive 1m30s");
  EXPECT_EQ(Story("Bathroom Motion"), "active 0, inactive 1m30s");
  EXPECT_EQ(Sensor("Sensor 2").room(), "Bathroom");
  EXPECT_TRUE(Sensor("Bathroom Motion").retired());
}

TEST_F(Zigbee2MqttHome, ATimedModelsRepeatsAreDetectionsUnlessSomethingElseChanged) {
  List("hall", Model("TRADFRI motion sensor", {Binary("occupancy")}, "occupancy_timeout"));
  const auto report = [&](int minutes, int battery) {
    Pass(absl::Minutes(minutes));
    Publish("hall",
            fmt::format(R"({{"occupancy":true,"battery":{},"linkquality":{}}})", battery, minutes));
  };
  for (const int minutes : {0, 3, 2, 9, 20, 5}) report(minutes, 80);
  EXPECT_EQ(Activations("hall"), 6);
  report(1, 79);
  report(55, 79);
  report(55, 79);
  EXPECT_EQ(Activations("hall"), 6);
  report(3, 79);
  EXPECT_EQ(Activations("hall"), 7);
}

// zigbee2mqtt 2818.
TEST_F(Zigbee2MqttHome, ASensorThatNeverSaysOffCountsEachTimeThatItIsSeen) {
  const auto report = [&](absl::Time seen) {
    Publish("hall",
            fmt::format(R"({{"occupancy":true,"last_seen":{}}})", absl::ToUnixMillis(seen)));
  };
  for (const int seconds : {50, 150, 135}) {
    Pass(absl::Seconds(seconds));
    report(now());
  }
  Pass(absl::Minutes(1));
  report(now() - absl::Minutes(1));
  EXPECT_EQ(Story("hall"), "active 50s, active 3m20s, active 5m35s");
}

TEST_F(Zigbee2MqttHome, TheCacheThatFollowsHomeAssistantsStartIsNoMovement) {
  Occupancy("hall", true);
  broker_.Publish("homeassistant/status", "online", /*retain=*/false);
  Publish("bridge/logging", "{}");
  Pass(absl::Seconds(30));
  Occupancy("hall", true);
  EXPECT_EQ(Story("hall"), "active 0");
}

// zigbee2mqtt 18805.
TEST_F(Zigbee2MqttHome, ARadarsPresenceCountsBesideAnOccupancyThatStaysOff) {
  for (const bool present : {false, true, false, true, false}) {
    Publish("Bedroom Radar", fmt::format(R"({{"presence":{},"occupancy":false}})", present));
    Pass(absl::Seconds(10));
  }
  EXPECT_EQ(Activations("Bedroom Radar"), 2);
}

TEST_F(Zigbee2MqttHome, ARadarsMovementCountsAndItsDistanceAndBreathingDoNot) {
  List("one", Model("Sensor", {Binary("occupancy"), Number("target_distance", "m"),
                               Choice("motion_state", {"none", "static", "small", "large"})}));
  List("two", Model("Sensor", {Choice("human_motion_state", {"none", "small", "large"})}));
  int distance = 0;
  for (const char* level : {"large", "static", "static", "small", "static", "static", "large"}) {
    Publish("one", fmt::format(R"({{"occupancy":true,"motion_state":"{}","target_distance":{}}})",
                               level, ++distance));
    Publish("two",
            fmt::format(R"({{"human_motion_state":"{}"}})", distance % 6 == 1 ? "large" : "small"));
    Pass(absl::Minutes(1));
  }
  EXPECT_EQ(Story("one"), "active 0, active 3m, active 6m");
  EXPECT_EQ(Story("two"), "active 0, active 6m");
}

// zigbee2mqtt 22553.
TEST_F(Zigbee2MqttHome, ReadsOnAndOffAsWords) {
  for (const char* word : {"OFF", "ON", "OFF"}) {
    Publish("Study Motion", fmt::format(R"({{"occupancy":"{}"}})", word));
    Pass(absl::Seconds(30));
  }
  EXPECT_EQ(Story("Study Motion"), "heartbeat 0, active 30s, inactive 1m");
}

TEST_F(Zigbee2MqttHome, ALowBatteryFlagIsALowLevel) {
  Publish("door", R"({"contact":true,"battery_low":true})");
  Publish("hall", R"({"occupancy":false,"battery":60,"battery_low":true})");
  Pass(absl::Minutes(1));
  Publish("door", R"({"contact":true,"battery_low":false})");
  EXPECT_EQ(Story("door"), "heartbeat 0 10%, heartbeat 1m 100%");
  EXPECT_EQ(Story("hall"), "heartbeat 0 10%");
}

TEST_F(Zigbee2MqttHome, EveryClickIsSentAndOnlyAKeypadsEmergencyKeyIsACall) {
  List("Blue", Model("Switch", {Choice("action", {"single"})}));
  List("Keypad", Model("Keypad", {Choice("action", {"disarm", "panic"})}));
  Publish("bridge/state", "online");
  for (const char* action : {"single", "", "single"}) {
    Publish("Blue", fmt::format(R"({{"action":"{}"}})", action), /*retain=*/true);
    Pass(absl::Seconds(2));
  }
  Publish("Keypad", R"({"action":"disarm"})");
  EXPECT_EQ(Activations("Keypad emergency"), 0);
  Publish("Keypad", R"({"action":"panic"})");
  StartBridge();
  EXPECT_EQ(Story("Blue"), "active 0, active 4s");
  EXPECT_EQ(Activations("Keypad"), 1);
  EXPECT_EQ(Activations("Keypad emergency"), 1);
  EXPECT_EQ(Role("Keypad") + "," + Role("Keypad emergency"), ",call-button");
}

TEST_F(Zigbee2MqttHome, ReadingsAreThinnedButAnAppliancesStepsAreNot) {
  for (int i = 0; i < 12; ++i, Pass(absl::Seconds(30))) {
    Publish("Lounge", fmt::format(R"({{"temperature":{}}})", 20 + i / 10.0));
    Publish("Kettle", fmt::format(R"({{"power":{}}})", i >= 2 && i < 6 ? 2000 + i : 0));
  }
  Publish("Lounge", R"({"temperature":-327.68})");
  Pass(absl::Minutes(4));
  EXPECT_EQ(Story("Lounge temperature"), "20 0, 20.9 4m30s, 21.1 5m30s");
  EXPECT_EQ(Story("Kettle"), "0 0, 2000 1m, 0 3m");
}

TEST_F(Zigbee2MqttHome, AContactThatIsNamedAsAnAlarmIsAsUrgentAsOne) {
  Publish("bridge/state", "online");
  Publish("Bathroom pull cord", R"({"contact":false})");
  spool_->AwaitUrgent(absl::ZeroDuration());
  EXPECT_TRUE(spool_->HoldsUrgent());
  EXPECT_EQ(Role("Bathroom pull cord") + " " + Story("Bathroom pull cord"), "call-button active 0");
}

TEST_F(Zigbee2MqttHome, AnAlarmWhoseEndWasLostGoesOffAgain) {
  for (const int battery : {90, 89, 89}) {
    Publish("Kitchen", fmt::format(R"({{"smoke":true,"battery":{}}})", battery));
    Pass(absl::Hours(1));
  }
  EXPECT_EQ(Story("Kitchen"), "active 0 90%, heartbeat 1h 89%, active 2h 89%");
}

TEST_F(Zigbee2MqttHome, ASetUpThatYieldsNoEventsSaysSo) {
  const std::filesystem::path log = folder_.path() / "log";
  const int standard_error = dup(STDERR_FILENO);
  const int file = creat(log.c_str(), 0600);
  dup2(file, STDERR_FILENO);
  Pass(absl::Minutes(1));
  Publish("lamp", R"({"state":"ON"})");
  Publish("hall", R"({"occupancy":true,"last_seen":0})");
  Pass(absl::Hours(1));
  dup2(standard_error, STDERR_FILENO);
  close(file);
  close(standard_error);
  const std::string said(std::istreambuf_iterator<char>(std::ifstream(log).rdbuf()), {});
  for (const char* hint : {"Check --topic", "no sensor has reported", "none has changed"}) {
    EXPECT_THAT(said, HasSubstr(hint));
  }
}

TEST_F(Zigbee2MqttHome, AnAlarmGoesAheadOfABacklogEvenAsTheHubStarts) {
  Visit("hall");
  Publish("bridge/state", "online");
  Publish("Kitchen", R"({"smoke":true})");
  Visit("lounge");
  // The backlog cannot be read, so only what goes before it arrives.
  const std::filesystem::path blockage = folder_.path() / "bridge/held/00.pb";
  std::filesystem::create_symlink("missing", blockage);
  EXPECT_EQ(spool_->Forward(server_.client(), "home", server_.clock()).status().code(),
            absl::StatusCode::kNotFound);
  const auto stored =
      server_.Call<v1::ListEventsResponse, v1::ListEventsRequest>("resident: 'home'");
  ASSERT_EQ(stored->events_size(), 1);
  EXPECT_EQ(stored->events(0).sensor(), "Kitchen");
  std::filesystem::remove(blockage);
  EXPECT_EQ(Role("Kitchen"), "smoke");

  Publish("Kitchen", R"({"smoke":false})");
  Publish("Kitchen", R"({"smoke":true})");
  spool_->AwaitUrgent(absl::InfiniteDuration());
  EXPECT_TRUE(spool_->HoldsUrgent());
}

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
