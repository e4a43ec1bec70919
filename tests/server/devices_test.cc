#include <fmt/format.h>

#include "hearth/v1/access.pb.h"
#include "hearth/v1/caseload.pb.h"
#include "hearth/v1/history.pb.h"
#include "home/devices/event_limits.h"
#include "server/records/residents.h"
#include "tests/server/test_server.h"

namespace hearth::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

// Two hours before the test server's clock.
constexpr int64_t kMorningSeconds = 1'772'445'600;

absl::StatusOr<v1::IngestEventsResponse> IngestText(const TestServer& server,
                                                    const std::string& text) {
  return server.Call<v1::IngestEventsResponse, v1::IngestEventsRequest>("resident: 'a' " + text);
}

std::string EventText(const std::string& sensor, int second, const std::string& rest = "") {
  return fmt::format("events {{ sensor: '{}' time {{ seconds: {} }} {} }} ", sensor,
                     kMorningSeconds + second, rest);
}

v1::Resident ResidentA(const TestServer& server) {
  return Must(server.Call<v1::Resident, v1::GetResidentRequest>("resident: 'a'"));
}

TEST(Devices, WhatAHubSaysGivesTheRoleAndSayingItAgainChangesNothing) {
  TestServer server;
  server.AddResident("a");
  const std::string described =
      "sensors { name: 'Kitchen' device { classes: 'smoke' } } "
      "sensors { name: '0x1' device { classes: 'occupancy' room: 'Flur' } } ";
  Must(IngestText(server, EventText("Kitchen", 0)));
  Must(IngestText(server, described + EventText("0x1", 1)));
  const v1::Resident resident = ResidentA(server);
  EXPECT_EQ(resident.sensors(0).detail(), v1::SENSOR_DETAIL_SMOKE);
  EXPECT_EQ(resident.sensors(1).kind(), v1::SENSOR_KIND_MOTION);
  EXPECT_EQ(resident.sensors(1).room(), "Hallway");
  Must(IngestText(server, described));
  EXPECT_EQ(ResidentA(server).etag(), resident.etag());
}

TEST(Devices, ReadingsAreStoredOnceAndListedInBothForms) {
  TestServer server;
  server.AddResident("a");
  Must(IngestText(server, EventText("Air", 5, "number: 21.54") + EventText("Air", 5) +
                              EventText("Hall", 6, "battery_percent: 100")));
  server.Restart();
  const auto again = Must(IngestText(
      server, fmt::format("packed {{ sensors: 'Air' steps: [{}, 5000, 5000] "
                          "sensor_indexes: [0, 0, 0] values: [4, 4, 4] numbers: [-4, 99, 2204] }}",
                          kMorningSeconds * 1000)));
  EXPECT_EQ(again.stored(), 2);
  EXPECT_EQ(again.repeated(), 1);

  const auto list = [&](const std::string& form) {
    return Must(server.Call<v1::ListEventsResponse, v1::ListEventsRequest>("resident: 'a'" + form));
  };
  std::vector<std::string> listed;
  const v1::ListEventsResponse plain = list("");
  for (const v1::Event& event : plain.events()) {
    EXPECT_EQ(event.has_number(), event.value() == v1::EVENT_VALUE_READING);
    listed.push_back(fmt::format("{} {}", event.number(), event.battery_percent()));
  }
  EXPECT_THAT(listed, ElementsAre("-4 0", "0 0", "21.5 0", "0 100", "2200 0"));
  const v1::PackedEvents packed = list(" packed: true").packed();
  EXPECT_THAT(packed.values(), ElementsAre(4, 1, 4, 1, 4));
  EXPECT_THAT(packed.numbers(), ElementsAre(-4, 21.5, 2200));
}

TEST(Devices, ARefusedBatchAddsNoSensor) {
  TestServer server;
  server.AddResident("a");
  for (const std::string& wrong :
       {EventText("Air", 1, "number: nan"), EventText("Air", 1, "value: EVENT_VALUE_READING"),
        EventText("Air", 1, "value: EVENT_VALUE_ACTIVE number: 1"), EventText("", 1, "number: 1"),
        EventText("Air", 1, "number: 1 battery_percent: 5"), EventText(R"(a\342\200\256b)", 1),
        EventText(R"(a\302\233b)", 1),
        std::string(R"(sensors { name: 'x' device { room: '\n' } })"),
        std::string("packed { sensors: 'Air' steps: 1 sensor_indexes: 0 values: 4 }")}) {
    EXPECT_TRUE(absl::IsInvalidArgument(IngestText(server, EventText("Hall", 0) + wrong).status()))
        << wrong;
  }
  EXPECT_EQ(ResidentA(server).sensors_size(), 0);
}

TEST(Devices, ABatchPastTheDaysLimitAddsNoSensor) {
  TestServer server;
  server.AddResident("a");
  const auto send = [&](int second, int count, const std::string& more) {
    auto request = Parse<v1::IngestEventsRequest>("resident: 'a' history: true " + more);
    v1::PackedEvents& packed = *request.add_packed();
    packed.add_sensors("Hall");
    packed.mutable_steps()->Resize(count, 1);
    packed.set_steps(0, (kMorningSeconds + second) * 1000);
    packed.mutable_sensor_indexes()->Resize(count, 0);
    return server.client().Call<v1::IngestEventsResponse>(request).status();
  };
  for (int i = 0; i < 4; ++i) Must(send(i * 60, 50'000, ""));
  EXPECT_THAT(send(300, 1, EventText("Kitchen", 0)).ToString(), HasSubstr("the limit"));
  EXPECT_EQ(ResidentA(server).sensors_size(), 1);
}

TEST(Devices, ASensorThatWasPairedAgainIsPutBeforeAPerson) {
  TestServer server;
  server.AddResident("a");
  std::vector<TestServer::Event> events;
  for (int hour = 120; hour > 0; --hour) {
    events.push_back({"Hall", server.now() - absl::Hours(hour)});
    events.push_back({hour > 48 ? "Bathroom" : "0x77", server.now() - absl::Hours(hour)});
  }
  server.Send("a", events);
  const auto unplaced = [&] {
    return Must(server.Call<v1::ListCaseloadResponse, v1::ListCaseloadRequest>())
        .cases(0)
        .unplaced_sensors();
  };
  EXPECT_THAT(unplaced(), ElementsAre("0x77"));
  const auto health =
      Must(server.Call<v1::ListSensorHealthResponse, v1::ListSensorHealthRequest>("resident: 'a'"));
  EXPECT_EQ(health.sensors(2).may_replace(), "Bathroom");
  Must(server.Call<v1::Resident, v1::UpdateResidentRequest>(
      "resident { id: 'a' sensors { name: '0x77' replaces: 'Bathroom' } }"));
  EXPECT_THAT(unplaced(), ElementsAre());
}

TEST(Devices, ADevicesTokenLeavesRoomForStaffToAddSensors) {
  TestServer server;
  server.AddResident("a");
  const auto created = Must(server.Call<v1::CreateTokenResponse, v1::CreateTokenRequest>(
      "token { name: 'hub' role: ROLE_DEVICE resident: 'a' }"));
  const clients::Client hub(server.server().Channel(), created.secret());
  const auto send = [&](const std::string& text) {
    return hub.Call<v1::IngestEventsResponse>(Parse<v1::IngestEventsRequest>(text)).status();
  };
  std::string many;
  for (int i = 0; i < kMostSensorsFromDevice; ++i) many += EventText(fmt::format("z{}", i), 0);
  EXPECT_TRUE(send(many).ok());
  EXPECT_THAT(send(EventText("Pendant", 1)).ToString(), HasSubstr("staff can add \"Pendant\""));
  Must(server.Call<v1::Resident, v1::UpdateResidentRequest>(
      "resident { id: 'a' sensors { name: 'Pendant' } }"));
  EXPECT_TRUE(send(EventText("Pendant", 1)).ok());
}

TEST(Devices, AStoredNameThatWouldNowBeRefusedDoesNotBlockAnEdit) {
  const Home home = {Parse<v1::Resident>(R"(
      id: 'a' timezone: 'UTC' etag: '1' monitoring: MONITORING_ON display_name: 'x\342\200\217'
      sensors { name: 'y\342\200\217' })")};
  const auto set_team = [&](const std::string& team) {
    return server::Edited(home, [&](v1::Resident& resident) {
      resident.set_team(team);
      return absl::OkStatus();
    });
  };
  EXPECT_TRUE(set_team("צפון").ok());
  EXPECT_FALSE(set_team("North\xE2\x80\x8F").ok());
}

}  // namespace
}  // namespace hearth::testing
