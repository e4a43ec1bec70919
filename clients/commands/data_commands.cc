#include <fmt/core.h>

#include "clients/commands/about_resident.h"
#include "clients/commands/commands.h"
#include "clients/commands/residents_view.h"
#include "hearth/v1/export.pb.h"

namespace hearth::clients {
namespace {

template <typename Request>
absl::Status PrintExport(const Invocation& invocation, Request request) {
  request.set_start_date(invocation.arguments.Text("--from"));
  request.set_end_date(invocation.arguments.Text("--to"));
  v1::FilePart part;
  return invocation.client->Watch(request, part, [&] {
    fmt::print("{}", part.text());
    return true;
  });
}

template <typename Request>
absl::Status PrintCsv(const Invocation& invocation) {
  if (invocation.arguments.Has("--json")) {
    return absl::InvalidArgumentError(
        "this prints CSV; for JSON, use `hearth history measures` or `hearth alerts list`");
  }
  Request request;
  for (const std::string& id : invocation.arguments.List("--resident")) request.add_residents(id);
  request.set_team(invocation.arguments.Text("--team"));
  return PrintExport(invocation, std::move(request));
}

absl::Status PrintFhirBundle(const Invocation& invocation) {
  return PrintExport(invocation, AboutResident<v1::ExportFhirBundleRequest>(invocation));
}

}  // namespace

std::vector<Command> DataCommands() {
  const Option from = {"--from", "The first date, as 2026-03-31"};
  const Option to = {"--to", "The last date"};
  const std::vector<Option> choice = {{"--resident", "Only these residents", Option::kList},
                                      {"--team", "Only this team's residents"},
                                      from,
                                      to};
  return {
      {"data measures", "Print daily measures as CSV, a row for each resident and day",
       Needs::kServerOrFiles, choice, PrintCsv<v1::ExportMeasuresRequest>},
      {"data alerts", "Print alerts as CSV, with their response times and outcomes", Needs::kServer,
       choice, PrintCsv<v1::ExportAlertsRequest>},
      {"data fhir",
       "Print a resident's alerts and daily measures as a FHIR R4 bundle",
       Needs::kServer,
       {kResidentArgument, from, to},
       PrintFhirBundle},
  };
}

}  // namespace hearth::clients
