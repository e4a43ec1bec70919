#include <random>
#include <set>
#include <thread>

#include "hearth/v1/history.pb.h"
#include "server/records/event_block.h"
#include "tests/server/test_server.h"

namespace hearth::testing {
namespace {

using ::testing::HasSubstr;

using ListedEvent = std::tuple<int64_t, std::string, int>;

std::vector<ListedEvent> ListAllEvents(const TestServer& server, bool packed, int page_size) {
  auto request = Parse<v1::ListEventsRequest>("resident: 'a'");
  request.set_packed(packed);
  request.set_page_size(page_size);
  std::vector<ListedEvent> events;
  Must(server.client().ForEachPage<v1::ListEventsResponse>(request, [&](const auto& page) {
    for (const v1::Event& event : page.events()) {
      events.emplace_back(absl::ToUnixMillis(FromProto(event.time())), event.sensor(),
                          event.value());
    }
    const v1::PackedEvents& columns = page.packed();
    int64_t millis = 0;
    for (int i = 0; i < columns.steps_size(); ++i) {
      events.emplace_back(millis += columns.steps(i), columns.sensors(columns.sensor_indexes(i)),
                          columns.values().empty() ? v1::EVENT_VALUE_ACTIVE : columns.values(i));
    }
  }));
  return events;
}

TEST(Events, RepeatedLateAndShuffledEventsAreEachStoredOnce) {
  TestServer server;
  server.AddResident("a");
  std::mt19937 random(2);
  std::set<ListedEvent> expected;
  const std::array<std::string, 3> sensors = {"Kitchen", "Bedroom", ""};
  for (int round = 0; round < 40; ++round) {
    auto request = Parse<v1::IngestEventsRequest>("resident: 'a'");
    v1::PackedEvents& packed = *request.add_packed();
    packed.mutable_sensors()->Add(sensors.begin(), sensors.end());
    const size_t known = expected.size();
    int64_t before = 0;
    for (int i = 0; i < 30; ++i) {
      // Midnights, and the milliseconds on either side.
      const int64_t millis = absl::ToUnixMillis(Utc("2026-03-01")) -
                             static_cast<int64_t>(random() % 20) * 43'200'000 + random() % 3 - 1;
      const int sensor = static_cast<int>(random() % 3);
      const auto value = static_cast<v1::EventValue>(sensor == 2 ? 3 : 1 + random() % 3);
      expected.emplace(millis, sensors[sensor], value);
      if (i % 2 == 0) {
        packed.add_steps(millis - std::exchange(before, millis));
        packed.add_sensor_indexes(sensor);
        packed.add_values(value);
      } else {
        v1::Event& event = *request.add_events();
        event.set_sensor(sensors[sensor]);
        *event.mutable_time() = ToProto(absl::FromUnixMillis(millis));
        event.set_value(value);
      }
    }
    const auto response = Must(server.client().Call<v1::IngestEventsResponse>(request));
    EXPECT_EQ(response.stored(), expected.size() - known);
    EXPECT_EQ(response.stored() + response.repeated(), 30);
    if (round == 20) server.Restart();
  }
  for (const auto& [packed, size] : {std::pair(false, 0), {false, 3}, {true, 0}, {true, 4}}) {
    std::vector<ListedEvent> events = ListAllEvents(server, packed, size);
    EXPECT_TRUE(std::ranges::is_sorted(events, {}, [](auto& e) { return std::get<0>(e); }));
    std::ranges::sort(events);
    EXPECT_EQ(events, std::vector(expected.begin(), expected.end()));
  }
}

TEST(Events, EventsThatComeOneByOneAreStoredOnceAcrossRestarts) {
  TestServer server;
  server.AddResident("a");
  std::mt19937 random(4);
  std::set<ListedEvent> expected;
  absl::Time latest = Utc("2026-02-01");
  for (int i = 0; i < 700; ++i) {
    // Whole seconds at first, and now and then a late or repeated event.
    latest += absl::Seconds(random() % 3 * 300) + absl::Milliseconds(i > 300 ? random() % 2 : 0);
    const absl::Time time = latest - absl::Seconds(random() % 90 == 0 ? 900 : 0);
    const std::string sensor = random() % 2 == 0 ? "Hall" : "Kitchen";
    const bool is_new = expected.emplace(absl::ToUnixMillis(time), sensor, 1).second;
    ASSERT_EQ(server.Send("a", {{sensor, time}}).stored(), is_new) << i;
    if (i % 250 == 249) server.Restart();
  }
  std::vector<ListedEvent> events = ListAllEvents(server, true, 0);
  std::ranges::sort(events);
  EXPECT_EQ(events, std::vector(expected.begin(), expected.end()));
}

TEST(Events, PackedStepsOfEveryLengthReadBack) {
  TestServer server;
  server.AddResident("a");
  auto sent = Parse<v1::IngestEventsRequest>(
      "resident: 'a' packed { sensors: 'Hall' steps: 1000000000000 sensor_indexes: 0 }");
  v1::PackedEvents& packed = *sent.mutable_packed(0);
  for (int bits = 1; bits < 37; ++bits) {
    for (const int64_t step : {(int64_t{1} << bits) - 1, int64_t{1} << bits}) {
      packed.add_steps(step);
      packed.add_sensor_indexes(0);
    }
  }
  Must(server.client().Call<v1::IngestEventsResponse>(sent));
  const auto read = Must(
      server.Call<v1::ListEventsResponse, v1::ListEventsRequest>("resident: 'a' packed: true"));
  EXPECT_TRUE(std::ranges::equal(read.packed().steps(), packed.steps()));
}

TEST(Events, PackedBatteryLevelsReadBack) {
  TestServer server;
  server.AddResident("a");
  const auto sent = Parse<v1::IngestEventsRequest>(
      "resident: 'a' packed { sensors: ['Hall', ''] steps: [1700000000000, 0, 7] "
      "sensor_indexes: [0, 1, 0] values: [1, 3, 2] battery_percents: [100, -1, 0] }");
  Must(server.client().Call<v1::IngestEventsResponse>(sent));
  EXPECT_EQ(
      Must(server.Call<v1::ListEventsResponse, v1::ListEventsRequest>("resident: 'a' packed: true"))
          .packed()
          .DebugString(),
      sent.packed(0).DebugString());
}

TEST(Events, WritersToOneHomeAtOnceLoseNothing) {
  TestServer server;
  server.AddResident("a");
  std::vector<std::jthread> writers(4);
  for (int writer = 0; writer < 4; ++writer) {
    writers[writer] = std::jthread([&, writer] {
      for (int i = 0; i < 50; ++i) {
        server.Send("a", {{"Room " + std::to_string(writer), server.now() - absl::Hours(i)}});
        Must(server.Call<v1::ListDaySummariesResponse, v1::ListDaySummariesRequest>(
            "resident: 'a'"));
      }
    });
  }
  writers.clear();
  EXPECT_EQ(ListAllEvents(server, true, 0).size(), 200);
  const auto page =
      Must(server.Call<v1::ListDaySummariesResponse, v1::ListDaySummariesRequest>("resident: 'a'"));
  int activations = 0;
  for (const v1::DaySummary& day : page.days()) {
    for (const v1::SensorDay& sensor : day.sensors()) activations += sensor.activations();
  }
  EXPECT_EQ(activations, 200);
}

TEST(Events, ABadBatchNamesItsFaultAndStoresNothing) {
  TestServer server;
  server.AddResident("a");
  const std::string good = "resident: 'a' events { sensor: 'Hall' time { seconds: 1700000000 } } ";
  const std::string time = " time { seconds: 1700000001 } }";
  const std::string packed = "packed { sensors: 'Hall' steps: 1700000001000 ";
  for (const auto& [bad, fault] : std::vector<std::pair<std::string, std::string>>{
           {"events { resident: 'b' sensor: 'Hall'" + time, "unknown resident \"b\""},
           {"events { sensor: 'Hall' }", "no time"},
           {"events { sensor: 'Hall' time { seconds: 5 } }",
            "1970-01-01 00:00:05 UTC, is impossible"},
           {"events { sensor: 'Hall' time { seconds: 1772453401 } }", "10 minutes ahead"},
           {"events { sensor: 'Hall' time { seconds: 9223372036854775807 } }", "impossible"},
           {"events { sensor: 'Hall' time { seconds: 1700000001 nanos: -1 } }", "nanoseconds"},
           {"events { sensor: 'Hall' value: 9" + time, "unknown value"},
           {"events { sensor: 'Hall' battery_percent: -1" + time, "battery_percent"},
           {"events {" + time, "names no sensor"},
           {"events { sensor: 'a\\nb'" + time, "control character"},
           {"events { sensor: '" + std::string(201, 'x') + "'" + time, "the limit is 200"},
           {packed + "}", "differ in length"},
           {packed + "sensor_indexes: 1 }", "past the names"},
           {packed + "sensor_indexes: 0 battery_percents: 101 }", "battery_percent"},
       }) {
    EXPECT_THAT((server.Call<v1::IngestEventsResponse, v1::IngestEventsRequest>(good + bad)
                     .status()
                     .ToString()),
                ::testing::AllOf(HasSubstr("event 2 of the batch"), HasSubstr(fault)));
  }
  EXPECT_THAT(ListAllEvents(server, false, 0), ::testing::IsEmpty());
}

TEST(Events, LimitsAreMetExactly) {
  TestServer server;
  server.AddResident("a");
  const auto send = [&](int first, int count, int sensors) {
    auto request = Parse<v1::IngestEventsRequest>("resident: 'a'");
    v1::PackedEvents& packed = *request.add_packed();
    for (int i = 0; i < sensors; ++i) packed.add_sensors("s" + std::to_string(i));
    for (int i = 0; i < count; ++i) {
      packed.add_steps(i == 0 ? absl::ToUnixMillis(Utc("2026-03-01")) + first : 1);
      packed.add_sensor_indexes(i % sensors);
    }
    return server.client().Call<v1::IngestEventsResponse>(request).status().ToString();
  };
  EXPECT_THAT(send(0, 50'001, 1), HasSubstr("the limit is 50000"));
  for (int i = 0; i < 4; ++i) EXPECT_EQ(send(i * 50'000, 50'000, 1), "OK");
  EXPECT_THAT(send(200'000, 1, 1), HasSubstr("over 200000 events on 2026-03-01"));
  EXPECT_THAT(send(0, 1001, 1001), HasSubstr("at most 1000 sensors"));
  EXPECT_THAT(send(0, 5000, 5000), HasSubstr("at most 1000 sensors"));
  EXPECT_EQ(send(0, 1000, 1000), "OK");
}

TEST(Events, ALateEventOrANewRoomRecomputesAFinishedDay) {
  TestServer server;
  server.AddResident("a");
  server.Send("a", {{"M003", Utc("2026-02-01 09:00")}, {"M003", Utc("2026-02-05 09:00")}});
  const auto first_day = [&] {
    return Must(server.Call<v1::ListDaySummariesResponse, v1::ListDaySummariesRequest>(
                    "resident: 'a'"))
        .days(0);
  };
  EXPECT_EQ(first_day().activations(), 1);
  server.Send("a", {{"M003", Utc("2026-02-01 10:00")}});
  EXPECT_EQ(first_day().activations(), 2);
  Must(server.Call<v1::Resident, v1::UpdateResidentRequest>(
      "resident { id: 'a' sensors { name: 'M003' room: 'Kitchen' } }"));
  EXPECT_EQ(first_day().rooms(0).room(), "Kitchen");
}

TEST(Events, ADamagedBlockIsReportedAndNeverMisread) {
  const std::vector<server::StoredEvent> events = {
      {server::kBlockMillis + 5, 2, Value::kActive, 40},
      {server::kBlockMillis + 900, server::StoredEvent::kHub, Value::kHeartbeat}};
  const std::string bytes = server::EncodeBlock(1, events);
  std::vector<server::StoredEvent> decoded;
  Must(server::DecodeBlock(1, bytes, decoded));
  EXPECT_TRUE(decoded == events);
  EXPECT_EQ(decoded[0].battery_percent(), 40);
  for (size_t size = 1; size < bytes.size(); ++size) {
    EXPECT_TRUE(absl::IsDataLoss(server::DecodeBlock(1, bytes.substr(0, size), decoded))) << size;
  }
}

}  // namespace
}  // namespace hearth::testing
