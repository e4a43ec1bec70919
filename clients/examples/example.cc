// Adds a resident, sends an event, reads it back, and prints alerts as they change.
//
//   hearth_example 127.0.0.1:7420 TOKEN_FILE
//
// For fail-over, give each node's IP address, with commas between. For TLS, start with https://.
#include <google/protobuf/util/time_util.h>
#include <grpcpp/grpcpp.h>

#include <chrono>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <memory>
#include <string>
#include <thread>

#include "hearth/v1/alert.grpc.pb.h"
#include "hearth/v1/event.grpc.pb.h"
#include "hearth/v1/resident.grpc.pb.h"

namespace v1 = hearth::v1;
using google::protobuf::util::TimeUtil;

// Only the active node is healthy, so every call goes there, and waits out a takeover. Only what is
// safe to repeat is sent again.
constexpr char kServiceConfig[] = R"({
  "loadBalancingConfig": [{"round_robin": {}}],
  "healthCheckConfig": {"serviceName": ""},
  "methodConfig": [
    {"name": [{}], "waitForReady": true, "timeout": "60s"},
    {"name": [{"service": "hearth.v1.AlertService", "method": "WatchAlerts"}],
     "waitForReady": true},
    {"name": [{"service": "hearth.v1.EventService"}], "waitForReady": true, "timeout": "60s",
     "retryPolicy": {"maxAttempts": 5, "initialBackoff": "1s", "maxBackoff": "2s",
                     "backoffMultiplier": 2, "retryableStatusCodes": ["UNAVAILABLE"]}}]})";

static std::shared_ptr<grpc::Channel> Connect(const std::string& addresses) {
  const std::string tls = "https://";
  std::string nodes = addresses;
  while (nodes.find(tls) != std::string::npos) nodes.erase(nodes.find(tls), tls.size());
  const std::string first = nodes.substr(0, nodes.find(','));
  grpc::ChannelArguments options;
  options.SetServiceConfigJSON(kServiceConfig);
  options.SetString(GRPC_ARG_DEFAULT_AUTHORITY, first);  // Every node's certificate names it.
  options.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1500);
  // A frozen node closes no connection. Hearth allows a ping every five seconds.
  options.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 6000);
  options.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 3000);
  options.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  return grpc::CreateCustomChannel(
      nodes == first ? nodes : "ipv4:" + nodes,
      addresses.starts_with(tls) ? grpc::SslCredentials({}) : grpc::InsecureChannelCredentials(),
      options);
}

static void Check(const grpc::Status& status) {
  if (status.ok()) return;
  std::cerr << status.error_message() << '\n';
  std::exit(1);
}

int main(int argc, char** argv) {
  std::string token;
  if (argc != 3 || !(std::ifstream(argv[2]) >> token)) {
    std::cerr << "usage: hearth_example HOST:PORT[,...] TOKEN_FILE\n";
    return 2;
  }
  std::cout << std::unitbuf;
  const auto channel = Connect(argv[1]);
  const auto authorized = [&token] {
    auto context = std::make_unique<grpc::ClientContext>();
    context->AddMetadata("authorization", "Bearer " + token);
    return context;
  };

  v1::CreateResidentRequest create;
  create.mutable_resident()->set_id("example");
  create.mutable_resident()->set_timezone("Europe/London");
  v1::Resident resident;
  const grpc::Status created =
      v1::ResidentService::NewStub(channel)->CreateResident(authorized().get(), create, &resident);
  if (created.error_code() != grpc::ALREADY_EXISTS) Check(created);

  const auto events = v1::EventService::NewStub(channel);
  v1::IngestEventsRequest batch;
  batch.set_resident("example");
  batch.set_history(true);  // Leave this out for a real home, so that monitoring starts.
  v1::Event& event = *batch.add_events();
  event.set_sensor("Kitchen Motion");
  *event.mutable_time() = TimeUtil::GetCurrentTime();
  v1::IngestEventsResponse ingested;
  Check(events->IngestEvents(authorized().get(), batch, &ingested));
  std::cout << "stored " << ingested.stored() << '\n';

  v1::ListEventsRequest query;
  query.set_resident("example");
  do {
    v1::ListEventsResponse page;
    Check(events->ListEvents(authorized().get(), query, &page));
    for (const v1::Event& stored : page.events()) {
      std::cout << "event " << TimeUtil::ToString(stored.time()) << ' ' << stored.sensor() << '\n';
    }
    query.set_page_token(page.next_page_token());
  } while (!query.page_token().empty());

  // With the last cursor, a watch resumes without a gap after a restart or a takeover.
  const auto alerts = v1::AlertService::NewStub(channel);
  for (v1::WatchAlertsRequest watch;; std::this_thread::sleep_for(std::chrono::seconds(1))) {
    const auto context = authorized();
    const auto stream = alerts->WatchAlerts(context.get(), watch);
    for (v1::WatchAlertsResponse change; stream->Read(&change);) {
      watch.set_cursor(change.cursor());
      if (!change.has_alert()) continue;
      const v1::Alert& alert = change.alert();
      std::cout << "alert " << alert.resident() << ": " << alert.summary() << '\n';
    }
    const grpc::Status end = stream->Finish();
    const grpc::StatusCode code = end.error_code();
    if (code != grpc::UNAVAILABLE && code != grpc::CANCELLED && code != grpc::UNKNOWN) Check(end);
  }
}
