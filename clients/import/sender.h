// Sends events as history, in large batches, several at a time.
#pragma once

#include <deque>
#include <future>
#include <optional>
#include <span>
#include <vector>

#include "clients/import/timeline.h"

namespace hearth::clients {

class EventSender {
 public:
  EventSender(const Client& client, const Plan& plan, std::optional<v1::ImportLabel> label)
      : client_(client), plan_(plan), label_(std::move(label)), waiting_(plan.residents.size()) {}

  absl::Status Add(std::span<const PlacedEvent> events);
  // Sends what is left, and waits for every reply.
  absl::Status Finish();

  // Of the replies so far.
  int64_t stored() const { return stored_; }
  int64_t repeated() const { return repeated_; }

 private:
  // Move waiting events into the batch, which is sent when it is full.
  absl::Status Pack(uint32_t resident);
  absl::Status PackAll();
  absl::Status Send();
  absl::Status WaitForOldest();

  const Client& client_;
  const Plan& plan_;
  const std::optional<v1::ImportLabel> label_;
  // By resident.
  std::vector<std::vector<PlacedEvent>> waiting_;
  size_t waiting_count_ = 0;
  v1::IngestEventsRequest batch_;
  size_t batch_events_ = 0;
  size_t batch_name_bytes_ = 0;
  std::deque<std::future<absl::StatusOr<v1::IngestEventsResponse>>> replies_;
  int64_t stored_ = 0;
  int64_t repeated_ = 0;
};

}  // namespace hearth::clients
