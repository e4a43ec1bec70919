// Adds a resident, sends an event, reads it back, and prints alerts as they change.
//
//   hearth_example 127.0.0.1:7420 TOKEN_FILE
#include <google/protobuf/util/time_util.h>
#include <grpcpp/grpcpp.h>

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <memory>
#include <string>

#include "hearth/v1/alert.grpc.pb.h"
#include "hearth/v1/event.grpc.pb.h"
#include "hearth/v1/resident.grpc.pb.h"

namespace v1 = hearth::v1;
using google::protobuf::util::TimeUtil;

static void Check(const grpc::Status& status) {
  if (status.ok()) return;
  std::cerr << status.error_message() << '\n';
  std::exit(1);
}

int main(int argc, char** argv) {
  std::string token;
  if (argc != 3 || !(std::ifstream(argv[2]) >> token)) {
    std::cerr << "usage: hearth_example HOST:PORT TOKEN_FILE\n";
    return 2;
  }
  std::cout << std::unitbuf;
  const auto channel = grpc::CreateChannel(argv[1], grpc::InsecureChannelCredentials());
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

  // To resume without a gap, keep the last cursor and put it in the request.
  const auto alerts = v1::AlertService::NewStub(channel);
  const auto context = authorized();
  const auto stream = alerts->WatchAlerts(context.get(), v1::WatchAlertsRequest());
  for (v1::WatchAlertsResponse change; stream->Read(&change);) {
    if (!change.has_alert()) continue;
    std::cout << "alert " << change.alert().resident() << ": " << change.alert().summary() << '\n';
  }
  Check(stream->Finish());
}
