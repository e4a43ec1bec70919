// The real server, inside this process, on a temporary store and a simulated clock. `main` supplies
// it, so that no client depends on the server.
#pragma once

#include <functional>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "clients/cli/client.h"

namespace hearth::clients {

class LocalService {
 public:
  struct Replay {
    absl::Time until;
    std::set<std::string> detectors_off;
    std::function<void(double fraction)> progress;
    std::vector<std::string> safety_models;  // Files.
    // Whether a resident who has agreed to be asked first answers, each time that they are asked.
    std::function<bool(const std::string& resident)> answers;
  };

  virtual ~LocalService() = default;
  virtual Client client() const = 0;
  // Monitors every resident from their first event on, and leaves the clock at the end.
  virtual absl::Status Run(const Replay& replay) = 0;
};

using StartLocalService = std::function<absl::StatusOr<std::unique_ptr<LocalService>>()>;

}  // namespace hearth::clients
