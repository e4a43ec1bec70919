// Brings what an older Hearth stored up to date, on any engine.
#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "server/storage/store.h"

namespace hearth::server {

// From one format to the next: passes over tables, in order.
struct Migration {
  struct Pass {
    Table table;
    // Stages what a record becomes. This takes effect exactly once for each record, even if the
    // process is killed part-way, as long as it adds no later key to the same table.
    std::function<absl::Status(std::string_view key, std::string_view value, Batch&)> rewrite;
  };
  std::vector<Pass> passes;
};

// The first leads from format 1 to 2, and the last to Store::kFormatVersion. A migration may gain
// passes until its format is released.
std::span<const Migration> Migrations();

// Runs what is left of those that the store has not had. Refuses a store that is past them all.
absl::Status Migrate(Store& store, std::span<const Migration> migrations);

// Holds the format of the records, in decimal. Format 1 has none.
Key FormatKey();

// Deletes the derived records unless `version` of the code made them, in one small write.
absl::Status OutdateDerived(Store& store, int version, bool (*is_meant)(Table) = IsDerived);

// Adds to `batch` the deletion of those derived tables that are meant, and hold anything.
absl::Status StageDeletionOfTables(const Store& store, bool (*is_meant)(Table), Batch& batch);

}  // namespace hearth::server
