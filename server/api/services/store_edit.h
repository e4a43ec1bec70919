#pragma once

#include <string>

#include "base/status_macros.h"
#include "server/derived/home_writer.h"
#include "server/records/changes.h"

namespace hearth::server {

// Edits a resident, and notes what changed for the audit trail.
inline absl::StatusOr<v1::Resident> StoreEdit(HomeWriter& writer, const std::string& id,
                                              const ResidentEdit& edit, Changes& changes) {
  v1::Resident before;
  const auto noting_before = [&](v1::Resident& resident) {
    before = resident;
    return edit(resident);
  };
  ASSIGN_OR_RETURN(const HomePtr after, writer.Edit(id, noting_before));
  changes = ChangesBetween(before, after->resident);
  return after->resident;
}

}  // namespace hearth::server
