#include "clients/people/sheet_job.h"

#include <fmt/core.h>

#include <map>

namespace hearth::clients {
namespace {

v1::SheetReport SendSheet(const Client& client, const ResidentSheet& sheet,
                          const std::string& timezone, bool preview) {
  v1::SheetReport report;
  report.set_stored(!preview);
  report.mutable_unused_columns()->Assign(sheet.unused_columns.begin(), sheet.unused_columns.end());
  report.mutable_faults()->Assign(sheet.faults.begin(), sheet.faults.end());
  // In a preview the server cannot know that an earlier row will have made the team.
  std::map<std::string, std::string> new_teams;
  for (const ListedResident& listed : sheet.residents) {
    v1::SetUpResidentRequest request = listed.request;
    request.set_default_timezone(timezone);
    request.set_preview(preview);
    auto answer = client.Call<v1::SetUpResidentResponse>(request);
    if (!answer.ok()) {
      report.add_faults(fmt::format("line {}, {}: {}", listed.line, Excerpt(request.resident()),
                                    std::string(answer.status().message())));
      if (preview && absl::IsInvalidArgument(answer.status())) continue;
      break;
    }
    if (answer->is_new_team()) {
      const auto [team, is_first] = new_teams.try_emplace(NameKey(answer->team()), answer->team());
      answer->set_team(team->second);
      answer->set_is_new_team(is_first);
    }
    *report.add_residents() = *std::move(answer);
  }
  return report;
}

}  // namespace

v1::SheetReport PreviewSheet(const Client& client, const ResidentSheet& sheet,
                             const std::string& timezone) {
  return SendSheet(client, sheet, timezone, /*preview=*/true);
}

v1::SheetReport StoreSheet(const Client& client, const ResidentSheet& sheet,
                           const std::string& timezone) {
  return SendSheet(client, sheet, timezone, /*preview=*/false);
}

}  // namespace hearth::clients
