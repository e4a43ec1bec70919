// Which import brought which of a resident's events, so that one can be taken back. Thread-safe,
// but two writes for the same resident must not overlap: HomeWriter sees to that.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "hearth/v1/import.pb.h"
#include "server/records/stored_event.h"
#include "server/storage/store.h"

namespace hearth::server {

absl::Status CheckImportLabel(const v1::IngestEventsRequest& request);

class ImportLog {
 public:
  explicit ImportLog(const Store& store) : store_(store) {}

  // Adds one batch of an import to `batch`. `import` has its id, resident, name, author and time.
  // `added` are those of `sent` that are new, in order.
  absl::Status Stage(v1::Import import, std::vector<StoredEvent> sent,
                     std::span<const StoredEvent> added, Batch& batch) const;

  // Newest first.
  absl::StatusOr<std::vector<v1::Import>> List(std::string_view resident) const;

  // Adds to `batch` the end of an import, and returns the events that must go with it, in order.
  // One that another import holds too becomes that one's.
  absl::StatusOr<std::vector<StoredEvent>> StageUndo(std::string_view resident,
                                                     const std::string& id, Batch& batch) const;

  // Adds to `batch` the deletion of all that is of the UTC days before that of `time`.
  absl::Status StageDeletion(std::string_view resident, absl::Time time, Batch& batch) const;

 private:
  const Store& store_;
};

}  // namespace hearth::server
