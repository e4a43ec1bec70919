// Each resident's events, in one block per UTC day. Thread-safe, but two writes for the same
// resident must not overlap: HomeWriter::Append sees to that.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "server/records/stored_event.h"
#include "server/storage/store.h"

namespace hearth::server {

class EventLog {
 public:
  explicit EventLog(const Store& store) : store_(store) {}

  // The end of a resident's log, which saves reading it for events that come in order. The caller
  // keeps it between writes. If one is not made after all, the tail is only too cautious.
  struct Tail {
    StoredEvent last;      // No stored event is later.
    uint32_t events = 0;   // In that one's block.
    uint32_t appends = 0;  // Since that block was written whole.
  };

  absl::StatusOr<Tail> ReadTail(std::string_view resident) const;

  // Adds to `batch` what it takes to store `events`, and returns those that are new, in order.
  // Reads the tail if it is not `known`.
  absl::StatusOr<std::vector<StoredEvent>> Stage(std::string_view resident,
                                                 std::vector<StoredEvent> events,
                                                 std::optional<Tail>& known, Batch& batch) const;
  // Adds to `batch` the deletion of `events`, which are in order. Any Tail is then outdated.
  absl::Status StageRemoval(std::string_view resident, std::span<const StoredEvent> events,
                            Batch& batch) const;
  // Adds to `batch` the deletion of the blocks that end by `time`, and returns their number.
  absl::StatusOr<int> StageDeletion(std::string_view resident, absl::Time time, Batch& batch) const;

  // Visits the events from `start` until before `end` in order, a block's at a time, while `visit`
  // returns true. It is never given none.
  absl::Status Visit(std::string_view resident, absl::Time start, absl::Time end,
                     const std::function<bool(std::span<const StoredEvent>)>& visit) const;
  // The same events at once.
  absl::StatusOr<std::vector<Event>> Read(std::string_view resident, absl::Time start,
                                          absl::Time end) const;

  absl::StatusOr<std::optional<Event>> First(std::string_view resident) const;
  // Visits the events before `end`, the latest first, while `visit` returns true.
  absl::Status VisitBackwards(std::string_view resident, absl::Time end,
                              const std::function<bool(StoredEvent)>& visit) const;
  // The last event before `end`.
  absl::StatusOr<std::optional<Event>> Last(std::string_view resident, absl::Time end) const;

 private:
  absl::Status Rewrite(std::string_view resident, uint64_t number,
                       std::span<const StoredEvent> events, Tail& tail,
                       std::vector<StoredEvent>& added, Batch& batch) const;

  const Store& store_;
};

}  // namespace hearth::server
