#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "absl/strings/str_join.h"
#include "base/csv.h"
#include "base/private_file.h"
#include "clients/cli/output.h"
#include "clients/commands/commands.h"
#include "clients/commands/given_options.h"
#include "clients/people/sheet_job.h"

namespace hearth::clients {
namespace {

void PrintSheetReport(const v1::SheetReport& report) {
  std::vector<std::vector<std::string>> rows;
  int added = 0;
  int changed = 0;
  for (const v1::SetUpResidentResponse& resident : report.residents()) {
    const std::string contacts = absl::StrJoin(
        resident.details().contacts(), "; ", [](std::string* out, const auto& contact) {
          *out += contact.name() + (contact.phones().empty() ? "" : " ") + Listed(contact.phones());
        });
    added += resident.is_new();
    changed += !resident.is_new() && !resident.changes().empty();
    rows.push_back({resident.details().resident(), resident.display_name(),
                    resident.team() + (resident.is_new_team() ? " (new)" : ""),
                    Listed(resident.details().phones()), contacts,
                    !resident.is_new()             ? Listed(resident.changes())
                    : resident.hub_token().empty() ? "new"
                                                   : "new, with a hub's token"});
  }
  if (!rows.empty())
    PrintTable({"Resident", "Name", "Team", "Phones", "Contacts", "Changes"}, rows);
  if (!report.unused_columns().empty()) {
    fmt::print("Columns not used: {}\n", Printable(Listed(report.unused_columns())));
  }
  fmt::print("{} new, {} changed, {} the same.{}\n", added, changed,
             report.residents_size() - added - changed,
             report.stored() ? "" : " Nothing was stored.");
}

std::string HubTokensCsv(const v1::SheetReport& report) {
  std::string csv = "resident,token\n";
  for (const v1::SetUpResidentResponse& resident : report.residents()) {
    if (resident.hub_secret().empty()) continue;
    csv += fmt::format("{},{}\n", CsvCell(resident.details().resident()), resident.hub_secret());
  }
  return csv;
}

// Before any is made, since a secret is shown only once.
absl::Status CheckSecretsCanBeKept(const std::string& path) {
  if (path.empty()) {
    return absl::InvalidArgumentError("hubs' tokens would be made; give --output FILE for them");
  }
  if (std::error_code ignored; std::filesystem::exists(path, ignored)) {
    return absl::AlreadyExistsError(path + " exists, and may hold the only copy of a secret");
  }
  return WritePrivateFile(path, "");
}

absl::Status ImportSheet(const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  ASSIGN_OR_RETURN(const ResidentSheet sheet,
                   ReadResidentSheet(
                       {.name = arguments.Text("FILE"), .encoding = arguments.Text("--encoding")}));
  const std::string timezone = arguments.Text("--timezone");
  v1::SheetReport report = PreviewSheet(*invocation.client, sheet, timezone);
  if (report.faults().empty() && !arguments.Has("--dry-run")) {
    const std::string output = arguments.Text("--output");
    const bool makes_tokens = std::ranges::any_of(
        report.residents(), [](const auto& resident) { return !resident.hub_token().empty(); });
    if (makes_tokens) RETURN_IF_ERROR(CheckSecretsCanBeKept(output));
    report = StoreSheet(*invocation.client, sheet, timezone);
    if (makes_tokens) RETURN_IF_ERROR(WritePrivateFile(output, HubTokensCsv(report)));
    for (auto& resident : *report.mutable_residents()) resident.clear_hub_secret();
  }
  if (!PrintedAsJson(invocation, report)) PrintSheetReport(report);
  if (report.faults().empty()) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrJoin(report.faults(), "\n"));
}

}  // namespace

Command SheetCommand() {
  return {"residents import",
          "Add or update residents, their contacts and their hubs' tokens from a spreadsheet",
          Needs::kServer,
          {{"FILE", "Saved as CSV, with columns such as id, name, team, phone and contact"},
           {"--dry-run", "Show what would change, and store nothing", Option::kFlag},
           {"--timezone", "For new residents whose rows give none"},
           {"--output", "Write the new hubs' tokens to this file, for its owner alone"},
           {"--encoding", "Of the file, such as windows-1252", Option::kText, "UTF-8"}},
          ImportSheet};
}

}  // namespace hearth::clients
