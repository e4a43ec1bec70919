// One home from end to end: a real broker, the bridge and the real server, on a simulated clock.
#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cstdlib>
#include <string>
#include <vector>

#include "base/times.h"
#include "clients/bridge/bridge.h"
#include "hearth/v1/alert.pb.h"
#include "home/devices/event_values.h"
#include "home/devices/roles.h"
#include "tests/clients/bridge/test_broker.h"
#include "tests/server/test_server.h"

namespace hearth::clients {

// A real hub's reader, which also reports a message on the topic "marker".
class MarkedHub : public Hub {
 public:
  MarkedHub(std::unique_ptr<Hub> hub, bool& marked) : hub_(std::move(hub)), marked_(marked) {}

  std::vector<std::string> Subscriptions() const override {
    std::vector<std::string> topics = hub_->Subscriptions();
    topics.emplace_back("marker");
    return topics;
  }
  std::optional<HubNews> Read(const HubMessage& message) override {
    marked_ = message.topic == "marker";
    return marked_ ? std::nullopt : hub_->Read(message);
  }
  void Interrupt() override { hub_->Interrupt(); }

 private:
  std::unique_ptr<Hub> hub_;
  bool& marked_;
};

class BridgedHome : public ::testing::Test {
 protected:
  using MakeHub = std::unique_ptr<Hub> (*)(const Hub::Options&);

  BridgedHome(MakeHub make_hub, std::string topic)
      : hub_options_{.topic = std::move(topic)}, make_hub_(make_hub) {}

  // Weeks of events are each synced to disk, which takes no time on a disk in memory.
  static void SetUpTestSuite() {
    if (access("/dev/shm", W_OK) == 0) setenv("TMPDIR", "/dev/shm", /*overwrite=*/1);
  }

  void SetUp() override {
    server_.AddResident("home");
    StartBridge();
  }

  // Also reads the retained messages.
  void StartBridge() {
    bridge_.reset();
    spool_.reset();
    spool_ = *Spool::Open(folder_.path() / "bridge");
    bridge_ =
        *Bridge::Create({{broker_.url()}, ignored_, [this] { return now(); }},
                        std::make_unique<MarkedHub>(make_hub_(hub_options_), caught_up_), *spool_);
    AwaitSubscription();
  }

  void AwaitSubscription() {
    while (!bridge_->subscribed()) bridge_->Step(absl::Milliseconds(50));
    CatchUp();
  }

  // Returns once the bridge has dealt with it. `topic` is below the hub's base topic.
  void Publish(const std::string& topic, const std::string& payload, bool retain = false) {
    broker_.Publish(hub_options_.topic + "/" + topic, payload, retain);
    CatchUp();
  }

  void Pass(absl::Duration duration) {
    for (absl::Duration step; duration > absl::ZeroDuration(); duration -= step) {
      step = std::min(duration, kHeartbeatInterval);
      server_.clock().Set(now() + step);
      bridge_->Step(absl::ZeroDuration());
      if (live_) CheckHome();
    }
  }

  std::vector<v1::Event> Stored(const std::string& sensor) {
    EXPECT_TRUE(spool_->Forward(server_.client(), "home", server_.clock()).ok());
    v1::ListEventsRequest request;
    request.set_resident("home");
    std::vector<v1::Event> events;
    const auto keep = [&](const v1::ListEventsResponse& page) {
      for (const v1::Event& event : page.events()) {
        if (event.sensor() == sensor) events.push_back(event);
      }
    };
    EXPECT_TRUE(server_.client().ForEachPage<v1::ListEventsResponse>(request, keep).ok());
    return events;
  }

  // A sensor's stored events, as "active 0s, heartbeat 55m 97%, 21.5 1h".
  std::string Story(const std::string& sensor) {
    std::vector<std::string> parts;
    for (const v1::Event& event : Stored(sensor)) {
      parts.push_back(fmt::format(
          "{} {}{}",
          event.has_number() ? fmt::format("{:g}", event.number())
                             : std::string(EventValueWord(event.value())),
          absl::FormatDuration(FromProto(event.time()) - start_),
          event.has_battery_percent() ? fmt::format(" {}%", event.battery_percent()) : ""));
    }
    return fmt::format("{}", fmt::join(parts, ", "));
  }

  int Activations(const std::string& sensor) {
    return static_cast<int>(
        std::ranges::count(Stored(sensor), v1::EVENT_VALUE_ACTIVE, &v1::Event::value));
  }

  // As the server has it, or empty.
  v1::Sensor Sensor(const std::string& name) {
    testing::Must(spool_->Forward(server_.client(), "home", server_.clock()));
    const v1::Resident home =
        testing::Must(server_.Call<v1::Resident, v1::GetResidentRequest>("resident: 'home'"));
    const auto found = std::ranges::find(home.sensors(), name, &v1::Sensor::name);
    return found == home.sensors().end() ? v1::Sensor() : *found;
  }

  std::string Role(const std::string& name) {
    const v1::Sensor sensor = Sensor(name);
    return std::string(sensor.name().empty() ? "absent" : RoleWord(RoleOf(sensor)));
  }

  // "KIND subject" for every alert so far.
  std::vector<std::string> Alerts() {
    std::vector<std::string> alerts;
    for (const v1::Alert& alert : server_.Alerts()) {
      alerts.push_back(alert.kind() + " " + alert.subject());
    }
    return alerts;
  }

  absl::Time now() { return server_.clock().Now(); }

  const absl::Time start_ = absl::FromCivil(absl::CivilHour(2024, 5, 6, 8), absl::UTCTimeZone());
  testing::TestServer server_{start_};
  testing::TestFolder folder_;
  TestBroker broker_{folder_.path()};
  Hub::Options hub_options_;
  std::vector<std::string> ignored_;
  // Whether events are forwarded, and the home is checked, as time passes.
  bool live_ = false;
  std::unique_ptr<Spool> spool_;
  std::unique_ptr<Bridge> bridge_;

 private:
  void CheckHome() {
    testing::Must(spool_->Forward(server_.client(), "home", server_.clock()));
    testing::Must(server_.server().Step());
  }

  // The broker keeps order, so when the marker has come, so has all before it.
  void CatchUp() {
    broker_.Publish("marker", "here", /*retain=*/false);
    for (caught_up_ = false; !caught_up_;) bridge_->Step(absl::Seconds(1));
  }

  MakeHub make_hub_;
  bool caught_up_ = false;
};

}  // namespace hearth::clients
