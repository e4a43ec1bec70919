// The real server on a temporary store and a simulated clock, called through gRPC.
//
//   TestServer server;
//   server.AddResident("a");
//   server.Send("a", {{"Kitchen", server.now()}});
//   server.RunUntil(server.now() + absl::Hours(12));
#pragma once

#include <gmock/gmock.h>
#include <google/protobuf/text_format.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <stdexcept>
#include <string>
#include <vector>

#include "base/private_file.h"
#include "base/times.h"
#include "clients/cli/client.h"
#include "hearth/v1/alert.pb.h"
#include "hearth/v1/event.pb.h"
#include "hearth/v1/resident.pb.h"
#include "server/app/server.h"
#include "tests/must.h"
#include "tests/test_folder.h"

namespace hearth::testing {

// A message from its text format.
template <typename Message>
Message Parse(const std::string& text) {
  Message message;
  if (!google::protobuf::TextFormat::ParseFromString(text, &message)) throw std::logic_error(text);
  return message;
}

inline absl::Time Utc(const std::string& text) {
  return Must(ParseTime(text, absl::UTCTimeZone()));
}

class TestServer {
 public:
  struct Event {
    std::string sensor;
    absl::Time time;
    v1::EventValue value = v1::EVENT_VALUE_ACTIVE;
  };

  explicit TestServer(absl::Time now = Utc("2026-03-02 12:00")) : clock_(now) { Restart(); }

  void Restart(int keep_days = 0) {
    client_.reset();
    server_.reset();
    server_ = Must(server::Server::Open(
        {.data_dir = folder_.path(), .config_file = config_file_, .keep_days = keep_days}, clock_));
    client_.emplace(server_->Channel(), server_->admin_token());
  }

  // Restarts with this config file.
  void Configure(const std::string& toml) {
    config_file_ = folder_.path() / "hearth.toml";
    Must(WritePrivateFile(config_file_, toml));
    Restart();
  }

  server::Server& server() { return *server_; }
  const std::filesystem::path& folder() const { return folder_.path(); }
  SimulatedClock& clock() { return clock_; }
  absl::Time now() const { return clock_.Now(); }
  const clients::Client& client() const { return *client_; }

  // Calls with a request in text format.
  template <typename Response, typename Request>
  absl::StatusOr<Response> Call(const std::string& request = "") const {
    return client_->Call<Response>(Parse<Request>(request));
  }

  void AddResident(const std::string& id, const std::string& zone = "UTC") const {
    v1::CreateResidentRequest request;
    request.mutable_resident()->set_id(id);
    request.mutable_resident()->set_timezone(zone);
    Must(client_->Call<v1::Resident>(request));
  }

  absl::StatusOr<v1::IngestEventsResponse> TrySend(const std::string& resident,
                                                   const std::vector<Event>& events,
                                                   bool history = false) const {
    v1::IngestEventsRequest request;
    request.set_resident(resident);
    request.set_history(history);
    for (const Event& event : events) {
      v1::Event& added = *request.add_events();
      added.set_sensor(event.sensor);
      *added.mutable_time() = ToProto(event.time);
      added.set_value(event.value);
    }
    return client_->Call<v1::IngestEventsResponse>(request);
  }

  v1::IngestEventsResponse Send(const std::string& resident, const std::vector<Event>& events,
                                bool history = false) const {
    return Must(TrySend(resident, events, history));
  }

  // Steps the monitor minute by minute, as the live service does.
  void RunUntil(absl::Time end) {
    while (now() < end) {
      clock_.Set(std::min(end, FloorTo(now(), absl::Minutes(1)) + absl::Minutes(1)));
      Must(server_->Step());
    }
  }

  // Oldest first.
  std::vector<v1::Alert> Alerts() const {
    const auto all = Must(client_->AllPages<v1::ListAlertsResponse>(v1::ListAlertsRequest()));
    return {all.alerts().rbegin(), all.alerts().rend()};
  }

 private:
  TestFolder folder_;
  std::filesystem::path config_file_;
  SimulatedClock clock_;
  std::unique_ptr<server::Server> server_;
  std::optional<clients::Client> client_;
};

}  // namespace hearth::testing
