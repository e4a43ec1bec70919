#include "server/app/fence.h"

#include <gmock/gmock.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <atomic>
#include <future>

#include "tests/server/storage/test_database.h"
#include "tests/test_folder.h"

namespace hearth::server {
namespace {

using testing::Must;

TEST(Fence, AMessageWaitsWhileTheLeaseIsInDoubtAndNeverGoesOnceItIsLost) {
  const SystemClock clock;
  const testing::TestDatabase shared;
  const testing::TestFolder folder;
  testing::TestNode node(shared, folder.path());
  ASSERT_TRUE(node.Lead(clock));
  std::atomic<int> sent = 0;
  const Sender send = Fenced(*node.store, [&](const Transfer&, const std::stop_token&) {
    ++sent;
    return SendResult();
  });
  const HttpRoute page = Fenced(*node.store, HttpRoute{"/", [](auto&) { return HttpResponse(); }});

  const auto other = shared.Connect();
  Must(other->RunScript("BEGIN; SELECT FROM hearth.lease FOR UPDATE"));
  while (node.store->lease().ok()) absl::SleepFor(absl::Milliseconds(10));
  auto waiting = std::async(std::launch::async, [&] { return send({}, {}); });
  EXPECT_EQ(waiting.wait_for(std::chrono::milliseconds(200)), std::future_status::timeout);
  EXPECT_TRUE(absl::IsUnavailable(page.handle({}).status()));
  Must(other->RunScript("COMMIT"));
  EXPECT_EQ(waiting.get().error, "");
  Must(page.handle({}));

  shared.Run("UPDATE hearth.lease SET epoch = epoch + 1");
  while (node.store->health().ok()) absl::SleepFor(absl::Milliseconds(10));
  EXPECT_EQ(send({}, {}).error, kWithheld);
  EXPECT_EQ(sent, 1);
}

TEST(Fence, ItIsAskedAgainOnceTheRecipientIsConnected) {
  const int listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
  sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* const any = reinterpret_cast<sockaddr*>(&address);
  ASSERT_EQ(bind(listener, any, size) | listen(listener, 1) | getsockname(listener, any, &size), 0);
  const std::string url = "http://127.0.0.1:" + std::to_string(ntohs(address.sin_port));

  const SendResult result =
      Send({.endpoint = {.url = url}, .body = "{}", .may_go = [] { return false; }}, {});
  EXPECT_EQ(result.error, kWithheld);
  EXPECT_FALSE(result.may_have_arrived);
  const int connection = accept(listener, nullptr, nullptr);
  char byte = 0;
  EXPECT_EQ(read(connection, &byte, 1), 0);
  close(connection);
  close(listener);
}

}  // namespace
}  // namespace hearth::server
