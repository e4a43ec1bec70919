// Clients that each send one batch and wait for its answer, as hubs do.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "hearth/v1/event.pb.h"

namespace hearth::bench {

struct Writers {
  std::string address;
  std::string token;
  int count = 1;  // Each has a connection of its own.
  bool use_streams = true;
  // Batches a second from all together. With zero, each sends as soon as it has its answer.
  double rate = 0;
  std::function<void(int writer, v1::IngestEventsRequest&)> fill;
  std::function<bool()> is_done;
};

// Returns each batch's latency in seconds. With a rate it counts from when the batch was due, so
// that falling behind shows.
std::vector<double> RunWriters(const Writers& writers);

}  // namespace hearth::bench
