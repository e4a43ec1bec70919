// The table in which carers say which group each resident is in.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "hearth/v1/cohort.pb.h"

namespace hearth::clients {

// A resident whose group is left empty is left out. Groups that differ only in letter case are one
// group, under its first spelling, and a row that repeats an earlier one changes nothing.
absl::StatusOr<std::vector<v1::GroupMember>> ReadGroupsFile(const std::string& path);

}  // namespace hearth::clients
