// `hearth imports`: what was imported, and taking it back.
#include <fmt/format.h>

#include "base/amounts.h"
#include "base/times.h"
#include "clients/cli/output.h"
#include "clients/commands/commands.h"
#include "hearth/v1/import.pb.h"

namespace hearth::clients {
namespace {

absl::StatusOr<v1::ListImportsResponse> FetchImports(const Invocation& invocation) {
  v1::ListImportsRequest request;
  request.set_resident(invocation.arguments.Text("--resident"));
  request.set_page_size(1000);
  return invocation.client->AllPages<v1::ListImportsResponse>(request);
}

absl::Status ListImports(const Invocation& invocation) {
  ASSIGN_OR_RETURN(const v1::ListImportsResponse all, FetchImports(invocation));
  if (PrintedAsJson(invocation, all)) return absl::OkStatus();
  std::vector<std::vector<std::string>> rows;
  for (const v1::Import& import : all.imports()) {
    ASSIGN_OR_RETURN(const absl::TimeZone zone, LoadZone(import.timezone()));
    const auto local = [&](const auto& time) { return FormatLocal(FromProto(time), zone); };
    rows.push_back({import.id(), import.resident(), import.name(), local(import.time()),
                    import.author(), std::to_string(import.stored()),
                    local(import.first_event_time()), local(import.last_event_time())});
  }
  if (rows.empty()) {
    fmt::print("Nothing has been imported.\n");
  } else {
    PrintTable({"Import", "Resident", "File", "When", "Who", "New events", "From", "To"}, rows);
  }
  return absl::OkStatus();
}

absl::Status UndoImport(const Invocation& invocation) {
  const std::string id = invocation.arguments.Text("IMPORT");
  ASSIGN_OR_RETURN(const v1::ListImportsResponse all, FetchImports(invocation));
  bool found = false;
  for (const v1::Import& import : all.imports()) {
    if (import.id() != id) continue;
    found = true;
    v1::UndoImportRequest request;
    request.set_resident(import.resident());
    request.set_id(id);
    ASSIGN_OR_RETURN(const auto undone, invocation.client->Call<v1::UndoImportResponse>(request));
    if (PrintedAsJson(invocation, undone)) continue;
    fmt::print("Removed {} from {}.\n", FormatCount(undone.removed(), "event"),
               Printable(import.resident()));
    if (undone.emptied_sensors().empty()) continue;
    fmt::print("These sensors now have no events; retire any that are not this home's: {}.\n",
               Printable(fmt::format("{}", fmt::join(undone.emptied_sensors(), ", "))));
  }
  if (found) return absl::OkStatus();
  return absl::NotFoundError(
      fmt::format("there is no import \"{}\"; `hearth imports list` shows them", id));
}

}  // namespace

std::vector<Command> ImportCommands() {
  const Option resident = {"--resident", "Only this resident's"};
  return {{"imports list", "List what has been imported", Needs::kServer, {resident}, ListImports},
          {"imports undo",
           "Remove the events that an import added",
           Needs::kServer,
           {{"IMPORT", "Its id, from the list"}, resident},
           UndoImport}};
}

}  // namespace hearth::clients
