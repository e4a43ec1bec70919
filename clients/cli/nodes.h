// The Hearths that a client may call. Of several, one at a time is active, and it alone says
// SERVING to gRPC's health check. Thread-safe.
#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

namespace grpc {
class Channel;
}

namespace hearth::clients {

class Nodes {
 public:
  struct Node {
    std::string address;  // Empty within the server's own process.
    std::shared_ptr<grpc::Channel> channel;
  };

  // `addresses` has commas between them. Each is HOST:PORT, or https://HOST:PORT for TLS.
  explicit Nodes(const std::string& addresses);
  explicit Nodes(std::shared_ptr<grpc::Channel> channel);

  bool are_several() const { return nodes_.size() > 1; }

  // The only node, or the one that was last found active. Null if none has been.
  const Node* last_active() const { return last_active_; }

  // Asks all at once, so that one which hangs delays nothing, until one is active. It gives up
  // before the deadline if none answers at all. An only node is not asked.
  absl::StatusOr<const Node*> FindActive(absl::Time deadline) const;

 private:
  std::vector<Node> nodes_;
  mutable std::atomic<const Node*> last_active_ = nullptr;
};

}  // namespace hearth::clients
