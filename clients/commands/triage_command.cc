#include <fmt/format.h>

#include <algorithm>

#include "base/spelling.h"
#include "base/times.h"
#include "clients/cli/output.h"
#include "clients/commands/commands.h"
#include "clients/commands/residents_view.h"
#include "hearth/v1/caseload.pb.h"

namespace hearth::clients {
namespace {

absl::StatusOr<v1::ListCaseloadResponse> FetchCaseload(const Client& client,
                                                       v1::ListCaseloadRequest request) {
  request.set_page_size(1000);
  v1::ListCaseloadResponse all;
  RETURN_IF_ERROR(client.ForEachPage<v1::ListCaseloadResponse>(request, [&](auto& page) {
    if (all.cases().empty()) {
      all = std::move(page);
    } else {
      all.mutable_cases()->MergeFrom(page.cases());
    }
  }));
  all.clear_next_page_token();
  return all;
}

void PrintCases(const v1::ListCaseloadResponse& caseload) {
  for (const v1::Alert& alert : caseload.fleet_alerts()) {
    fmt::print("Alert {}: {}\n\n", alert.id(), Printable(alert.latest_summary()));
  }
  std::vector<std::vector<std::string>> rows;
  for (const v1::Case& row : caseload.cases()) {
    const std::string moved =
        row.has_last_movement_time()
            ? FormatLocal(FromProto(row.last_movement_time()), ZoneNamed(row.timezone())) + " " +
                  row.last_room()
            : "none";
    rows.push_back({row.resident(), EnumWord(v1::CaseState_descriptor(), row.state()), moved,
                    row.alert().id(), row.assignee(), row.reason() + " " + row.caveat()});
  }
  PrintTable({"Resident", "State", "Last movement", "Alert", "With", "Why"}, rows);
}

absl::Status ShowTriage(const Invocation& invocation) {
  v1::ListCaseloadRequest request;
  request.set_team(invocation.arguments.Text("--team"));
  request.set_assignee(invocation.arguments.Text("--assignee"));
  request.set_query(invocation.arguments.Text("--search"));
  request.set_state(EnumArgument<v1::CaseState>(invocation.arguments, "--state"));
  ASSIGN_OR_RETURN(const auto caseload, FetchCaseload(*invocation.client, request));
  // An empty list would say that nobody needs attention.
  if (!request.team().empty() &&
      std::ranges::count(caseload.teams(), NameKey(request.team()), NameKey) == 0) {
    return absl::NotFoundError(fmt::format("no resident is in team \"{}\"; the teams are: {}",
                                           request.team(), fmt::join(caseload.teams(), ", ")));
  }
  if (!PrintedAsJson(invocation, caseload)) PrintCases(caseload);
  return absl::OkStatus();
}

}  // namespace

absl::Status PrintCaseload(const Client& client) {
  ASSIGN_OR_RETURN(const auto caseload, FetchCaseload(client, {}));
  PrintCases(caseload);
  return absl::OkStatus();
}

Command TriageCommand() {
  return {"triage",
          "List residents, worst first, and say why",
          Needs::kServer,
          {{"--team", "Only this team's"},
           {"--assignee", "Only those with an alert that this person has"},
           {"--search", "Only those whose id or name holds this"},
           {.name = "--state",
            .help = "Only those in this state",
            .choices = EnumChoices(v1::CaseState_descriptor())}},
          ShowTriage};
}

}  // namespace hearth::clients
