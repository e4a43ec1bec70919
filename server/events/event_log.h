// Each resident's events, in one block per UTC day. Thread-safe, but two writes for the same
// resident must not overlap: Days::Append sees to that.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "alerting/history/home.h"
#include "server/store/store.h"

namespace hearth::server {

class EventLog {
 public:
  explicit EventLog(const Store& store) : store_(store) {}

  // Adds to `batch` what it takes to store `events`, and returns those that are new, in order.
  absl::StatusOr<std::vector<alerting::Event>> Stage(std::string_view resident,
                                                     std::vector<alerting::Event> events,
                                                     Batch& batch) const;

  // Events from `start` until before `end`, in order. Reading stops with the block that brings the
  // count to `enough`.
  absl::StatusOr<std::vector<alerting::Event>> Read(std::string_view resident, absl::Time start,
                                                    absl::Time end, size_t enough = SIZE_MAX) const;

  absl::StatusOr<std::optional<alerting::Event>> First(std::string_view resident) const;
  // The last event before `end`, or with `activation` the last activation.
  absl::StatusOr<std::optional<alerting::Event>> Last(std::string_view resident, absl::Time end,
                                                      bool activation = false) const;

 private:
  const Store& store_;
};

}  // namespace hearth::server
