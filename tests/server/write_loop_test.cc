#include <grpcpp/channel.h>

#include <deque>
#include <future>
#include <latch>

#include "hearth/v1/access.pb.h"
#include "hearth/v1/event.grpc.pb.h"
#include "server/derived/home_writer.h"
#include "tests/server/test_server.h"

namespace hearth::testing {
namespace {

class EventStream {
 public:
  EventStream(TestServer& server, const std::string& token)
      : stub_(v1::EventService::NewStub(server.server().Channel())) {
    context_.AddMetadata("authorization", "Bearer " + token);
    stream_ = stub_->StreamEvents(&context_);
  }

  // The number of new events, or -1 if the stream has ended.
  int Send(int second, const std::string& resident = "a") {
    v1::IngestEventsResponse response;
    stream_->Write(Parse<v1::StreamEventsRequest>(
        "batch { resident: '" + resident + "' events { sensor: 'Hall' time { seconds: " +
        std::to_string(1'700'000'000 + second) + " } } }"));
    return stream_->Read(&response) ? response.stored() : -1;
  }

  grpc::StatusCode Close() {
    stream_->WritesDone();
    return stream_->Finish().error_code();
  }

 private:
  std::unique_ptr<v1::EventService::Stub> stub_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::ClientReaderWriter<v1::StreamEventsRequest, v1::IngestEventsResponse>>
      stream_;
};

std::string AddHub(const TestServer& server) {
  server.AddResident("a");
  return Must(server.Call<v1::CreateTokenResponse, v1::CreateTokenRequest>(
                  "token { name: 'hub' role: ROLE_DEVICE resident: 'a' }"))
      .secret();
}

int StoredEvents(const TestServer& server) {
  return Must(server.Call<v1::ListEventsResponse, v1::ListEventsRequest>("resident: 'a'"))
      .events_size();
}

TEST(EventStreams, AnswerEachBatchAndEndAtTheFirstRefusal) {
  TestServer server;
  EventStream stream(server, AddHub(server));
  EXPECT_EQ(stream.Send(1), 1);
  EXPECT_EQ(stream.Send(1), 0);
  EXPECT_EQ(stream.Send(2), 1);
  EXPECT_EQ(stream.Send(3, "b"), -1);
  EXPECT_EQ(stream.Close(), grpc::PERMISSION_DENIED);
  EXPECT_EQ(StoredEvents(server), 2);
}

TEST(EventStreams, StoreNothingOnceTheirTokenIsRevoked) {
  TestServer server;
  EventStream stream(server, AddHub(server));
  EXPECT_EQ(stream.Send(1), 1);
  Must(server.Call<v1::Token, v1::RevokeTokenRequest>("name: 'hub'"));
  EXPECT_EQ(stream.Send(2), -1);
  EXPECT_EQ(stream.Close(), grpc::UNAUTHENTICATED);
  EXPECT_EQ(StoredEvents(server), 1);
}

TEST(EventStreams, CountTowardsTheQuotaWhileOpen) {
  TestServer server;
  const std::string token = AddHub(server);
  std::deque<EventStream> streams;
  for (int i = 0; i < 8; ++i) EXPECT_EQ(streams.emplace_back(server, token).Send(i), 1);
  EXPECT_EQ(EventStream(server, token).Close(), grpc::RESOURCE_EXHAUSTED);
  EXPECT_EQ(streams.front().Close(), grpc::OK);
  EXPECT_EQ(EventStream(server, token).Send(8), 1);
}

TEST(EventStreams, ThatRaceStoreEachEventOnce) {
  TestServer server;
  server.AddResident("a");
  std::vector<std::future<int>> senders(16);
  for (auto& sender : senders) {
    sender = std::async(std::launch::async, [&] {
      EventStream stream(server, server.server().admin_token());
      int stored = 0;
      for (int second = 0; second < 50; ++second) stored += stream.Send(second);
      return stored;
    });
  }
  int stored = 0;
  for (auto& sender : senders) stored += sender.get();
  EXPECT_EQ(stored, 50);
  EXPECT_EQ(StoredEvents(server), 50);
}

TEST(EventStreams, LeftOpenDoNotHoldUpAShutdown) {
  TestServer server;
  EventStream stream(server, AddHub(server));
  EXPECT_EQ(stream.Send(1), 1);
  server.Restart();
  EXPECT_EQ(StoredEvents(server), 1);
}

TEST(Ingest, WritesThatMustWaitHoldUpNoOther) {
  TestServer server;
  server.AddResident("a");
  server.Send("a", {{"Hall", server.now()}});
  std::vector<std::future<int>> waiting(2 * std::thread::hardware_concurrency() + 4);
  // A new sensor cannot be added during this edit.
  Must(server.server().writer().Edit("a", [&](v1::Resident&) {
    std::latch begun(std::ssize(waiting));
    for (size_t i = 0; i < waiting.size(); ++i) {
      waiting[i] = std::async(std::launch::async, [&, i] {
        begun.count_down();
        return server.Send("a", {{"New " + std::to_string(i), server.now()}}).stored();
      });
    }
    begun.wait();
    for (int i = 1; i <= 20; ++i) {
      EXPECT_EQ(server.Send("a", {{"Hall", server.now() - absl::Seconds(i)}}).stored(), 1);
    }
    return absl::OkStatus();
  }));
  for (auto& sender : waiting) EXPECT_EQ(sender.get(), 1);
}

}  // namespace
}  // namespace hearth::testing
