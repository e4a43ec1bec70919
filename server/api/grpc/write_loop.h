// Serves the API's writes over gRPC on a few threads, however many calls are open. The requests
// that come during one sync of the store share the next.
#pragma once

#include <grpcpp/grpcpp.h>
#include <grpcpp/support/async_stream.h>

#include <atomic>
#include <functional>
#include <future>
#include <list>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "server/api/calls/api.h"

namespace hearth::server {

class WriteLoop {
 public:
  using Stream = grpc::ServerAsyncReaderWriter<grpc::ByteBuffer, grpc::ByteBuffer>;
  // Asks gRPC for the next call of one method.
  using Accept =
      std::function<void(grpc::ServerContext&, Stream&, grpc::ServerCompletionQueue&, void* tag)>;
  struct Method {
    const google::protobuf::MethodDescriptor& descriptor;
    Accept accept;
  };

  // Needs a running server. All that server's calls are read from the network by these threads.
  WriteLoop(const Api& api, std::unique_ptr<grpc::ServerCompletionQueue> queue,
            std::vector<Method> methods);
  // Shut the server down first.
  ~WriteLoop();

 private:
  class Call;

  bool TakeTurn();
  void Gather(Call& call, size_t bytes);
  void SyncAndAnswer();
  void RelieveIfStuck();

  const Api& api_;
  const std::unique_ptr<grpc::ServerCompletionQueue> queue_;
  const std::vector<Method> methods_;
  std::atomic<int> open_calls_ = 0;
  std::atomic<int> free_threads_ = 0;
  std::atomic<bool> has_moved_ = false;

  std::mutex mutex_;
  std::vector<Call*> unsynced_;
  size_t unsynced_bytes_ = 0;
  bool is_syncing_ = false;

  std::vector<std::jthread> threads_;
  std::list<std::future<void>> relief_;
  std::jthread watchdog_;
};

}  // namespace hearth::server
