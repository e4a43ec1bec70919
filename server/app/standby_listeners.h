// What a node that stands by has on its ports: every call and page is refused as unavailable,
// health says that it does not serve, and its metrics can be scraped.
#pragma once

#include <memory>

#include "server/app/server.h"

namespace hearth::server {

class StandbyListeners {
 public:
  // Leaves the real ports in `listeners`. `store` is never used, and outlives the result.
  static absl::StatusOr<std::unique_ptr<StandbyListeners>> Start(
      Server::Listeners& listeners, Store& store, const prometheus::Registry& metrics);
  ~StandbyListeners();

 private:
  struct Parts;
  explicit StandbyListeners(std::unique_ptr<Parts> parts);
  std::unique_ptr<Parts> parts_;
};

}  // namespace hearth::server
