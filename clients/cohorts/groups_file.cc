#include "clients/cohorts/groups_file.h"

#include <fmt/format.h>

#include <map>

#include "absl/strings/ascii.h"
#include "clients/cli/output.h"
#include "clients/files/table.h"
#include "proto/status_macros.h"

namespace hearth::clients {

absl::StatusOr<std::vector<v1::GroupMember>> ReadGroupsFile(const std::string& path) {
  ASSIGN_OR_RETURN(const std::vector<TableRow> rows,
                   ReadSmallTable(path, {{"resident", "residentid", "id", "patientid", "home"},
                                         {"group", "groupname", "cohort", "label", "category"}}));
  std::map<std::string, std::string> spellings;
  std::map<std::string, std::string> group_of;
  std::vector<v1::GroupMember> members;
  for (const TableRow& row : rows) {
    const std::string& resident = row.cells[0];
    if (row.cells[1].empty()) continue;
    if (resident.empty()) {
      return absl::InvalidArgumentError(
          fmt::format("{}:{}: a group without a resident", path, row.line));
    }
    const std::string& group =
        spellings.emplace(absl::AsciiStrToLower(row.cells[1]), row.cells[1]).first->second;
    const auto [known, added] = group_of.emplace(resident, group);
    if (known->second != group) {
      return absl::InvalidArgumentError(
          fmt::format("{}:{}: resident \"{}\" is already in the group \"{}\"", path, row.line,
                      Printable(resident), Printable(known->second)));
    }
    if (!added) continue;
    v1::GroupMember& member = members.emplace_back();
    member.set_resident(resident);
    member.set_group(group);
  }
  return members;
}

}  // namespace hearth::clients
