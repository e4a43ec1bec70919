#include "clients/commands/cohorts/groups_file.h"

#include <fmt/format.h>

#include <map>

#include "base/status_macros.h"
#include "clients/cli/output.h"
#include "clients/import/table.h"
#include "clients/import/text.h"

namespace hearth::clients {

absl::StatusOr<std::vector<GroupRow>> ReadGroupsFile(const std::string& path) {
  ASSIGN_OR_RETURN(const std::vector<TableRow> rows,
                   ReadSmallTable(path, {{"resident", "residentid", "id", "patientid", "home"},
                                         {"group", "groupname", "cohort", "label", "category"}}));
  std::map<std::string, std::string> spellings;
  std::map<std::string, std::string> group_of;
  std::vector<GroupRow> members;
  for (const TableRow& row : rows) {
    const std::string& resident = row.cells[0];
    if (row.cells[1].empty()) continue;
    if (resident.empty()) {
      return absl::InvalidArgumentError(
          fmt::format("{}:{}: a group without a resident", path, row.line));
    }
    const std::string& group =
        spellings.emplace(FoldName(row.cells[1]), row.cells[1]).first->second;
    const auto [known, added] = group_of.emplace(resident, group);
    if (known->second != group) {
      return absl::InvalidArgumentError(
          fmt::format("{}:{}: resident \"{}\" is already in the group \"{}\"", path, row.line,
                      Printable(resident), Printable(known->second)));
    }
    if (!added) continue;
    GroupRow& entry = members.emplace_back();
    entry.member.set_resident(resident);
    entry.member.set_group(group);
    entry.line = row.line;
  }
  if (members.empty()) return absl::InvalidArgumentError(path + ": no row gives a group");
  return members;
}

}  // namespace hearth::clients
