// Sends events as history, in large batches, several at a time.
#pragma once

#include <array>
#include <future>
#include <span>
#include <vector>

#include "clients/files/timeline.h"

namespace hearth::clients {

class EventSender {
 public:
  EventSender(const Client& client, const Plan& plan) : client_(client), plan_(plan) {}

  absl::Status Add(std::span<const PlacedEvent> events);
  // Sends what is left, and waits for every reply.
  absl::Status Finish();

  // Of the replies so far.
  int64_t stored() const { return stored_; }
  int64_t repeated() const { return repeated_; }

 private:
  struct Call {
    // Used again and again, so that its events are allocated once.
    v1::IngestEventsRequest request;
    std::future<absl::StatusOr<v1::IngestEventsResponse>> reply;
  };

  absl::Status Flush();
  absl::Status Wait(Call& call);
  // Takes one batch from the front of `events`.
  void Fill(std::span<const PlacedEvent>& events, v1::IngestEventsRequest& request) const;

  const Client& client_;
  const Plan& plan_;
  std::vector<PlacedEvent> waiting_;
  // One being filled, and two with the server.
  std::array<Call, 3> calls_;
  size_t sent_ = 0;
  int64_t stored_ = 0;
  int64_t repeated_ = 0;
};

}  // namespace hearth::clients
