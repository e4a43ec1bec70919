// One home on a TestServer, whose hub has a token and a clock of its own.
#pragma once

#include "hearth/v1/access.pb.h"
#include "hearth/v1/caseload.pb.h"
#include "tests/server/simulated_fleet.h"

namespace hearth::testing {

inline constexpr absl::Duration kDay = absl::Hours(24);

class ClockedHome : public ::testing::Test {
 protected:
  ClockedHome() {
    server_.AddResident("a");
    token_ = NewToken("hub");
    Must(server_.server().Step());
  }

  std::string NewToken(const std::string& name) {
    return Must(server_.Call<v1::CreateTokenResponse, v1::CreateTokenRequest>(
                    "token { name: '" + name + "' role: ROLE_DEVICE resident: 'a' }"))
        .secret();
  }

  // A heartbeat and a movement at `time`.
  static v1::IngestEventsRequest BatchAt(absl::Time time) {
    auto batch =
        Parse<v1::IngestEventsRequest>("events { value: EVENT_VALUE_HEARTBEAT } events {}");
    batch.mutable_events(1)->set_sensor(absl::ToUnixSeconds(time) / 600 % 2 ? "Hall" : "Kitchen");
    for (v1::Event& event : *batch.mutable_events()) *event.mutable_time() = ToProto(time);
    return batch;
  }

  absl::StatusOr<v1::IngestEventsResponse> Send(const v1::IngestEventsRequest& batch) {
    return clients::Client(server_.server().Channel(), token_)
        .Call<v1::IngestEventsResponse>(batch);
  }

  // The hub calls every `pace`, with a clock that is `slow`. Returns the batches that were taken.
  std::vector<v1::IngestEventsRequest> Live(absl::Duration length, absl::Duration slow,
                                            absl::Duration pace = absl::Minutes(5)) {
    std::vector<v1::IngestEventsRequest> taken;
    for (const absl::Time end = now() + length; now() < end;) {
      server_.RunUntil(now() + pace);
      if (const auto batch = BatchAt(now() - slow); Send(batch).ok()) taken.push_back(batch);
    }
    return taken;
  }

  // Runs `meanwhile` while the server's clock is out by `error`, for a few seconds.
  void WithWrongClock(absl::Duration error, const std::function<void()>& meanwhile) {
    server_.clock().Set(now() + error);
    Must(server_.server().Step());
    meanwhile();
    server_.RunUntil(now() + absl::Seconds(12));
    server_.clock().Set(now() - error);
    Must(server_.server().Step());
  }

  absl::Time now() const { return server_.now(); }
  v1::Resident Resident() { return Must(server_.server().residents().Find("a"))->resident; }
  v1::Case Row() {
    return Must(server_.Call<v1::ListCaseloadResponse, v1::ListCaseloadRequest>()).cases(0);
  }

  std::vector<absl::Time> StoredTimes() {
    const auto all = Must(server_.client().AllPages<v1::ListEventsResponse>(
        Parse<v1::ListEventsRequest>("resident: 'a'")));
    std::vector<absl::Time> times;
    for (const v1::Event& event : all.events()) times.push_back(FromProto(event.time()));
    return times;
  }

  // "KIND" or "KIND ended", oldest first. A sensor that fires by the clock is of no interest here.
  std::vector<std::string> Alerts() {
    std::vector<std::string> alerts;
    for (const v1::Alert& alert : server_.Alerts()) {
      if (alert.kind().starts_with("SENSOR_")) continue;
      alerts.push_back(alert.kind() + (alert.has_ended_at() ? " ended" : ""));
    }
    return alerts;
  }

  TestServer server_{Utc("2026-03-02 08:00")};
  std::string token_;
};

}  // namespace hearth::testing
