// The table in which carers say which group each resident is in.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "hearth/v1/cohort.pb.h"

namespace hearth::clients {

struct GroupRow {
  v1::GroupMember member;
  size_t line = 0;
};

// A resident whose group is left empty is left out. Groups that differ only in letter case, width
// or a full stop are one group, under its first spelling. A repeated row changes nothing.
absl::StatusOr<std::vector<GroupRow>> ReadGroupsFile(const std::string& path);

}  // namespace hearth::clients
