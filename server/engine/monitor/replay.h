#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "absl/time/time.h"

namespace hearth::server {

// A run of the monitor over stored events, on a simulated clock.
struct Replay {
  absl::Time until;
  std::set<std::string> detectors_off;
  std::function<void(double fraction)> progress;
  // As in Server::Options.
  std::vector<std::string> safety_models;
  // As in Questioner::Simulate. Without it, nobody is asked.
  std::function<bool(const std::string& resident)> answers;
};

}  // namespace hearth::server
