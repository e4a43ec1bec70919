#include <fmt/format.h>

#include <algorithm>

#include "base/json.h"
#include "base/times.h"
#include "clients/cli/output.h"
#include "clients/commands/commands.h"
#include "clients/commands/residents_view.h"
#include "hearth/v1/privacy.pb.h"

namespace hearth::clients {
namespace {

absl::Status RecordConsent(const Invocation& invocation) {
  v1::RecordConsentRequest request;
  request.set_resident(invocation.arguments.Text("RESIDENT"));
  request.mutable_consent()->set_state(
      EnumArgument<v1::ConsentState>(invocation.arguments, "STATE"));
  request.mutable_consent()->set_note(invocation.arguments.Text("--note"));
  return PrintResident(invocation, invocation.client->Call<v1::Resident>(request));
}

absl::Status ShowAudit(const Invocation& invocation) {
  v1::ListAuditEntriesRequest request;
  request.set_resident(invocation.arguments.Text("--resident"));
  request.set_caller(invocation.arguments.Text("--caller"));
  request.set_team(invocation.arguments.Text("--team"));
  request.set_start_date(invocation.arguments.Text("--from"));
  request.set_end_date(invocation.arguments.Text("--to"));
  v1::ListAuditEntriesResponse all;
  const int64_t limit = invocation.arguments.Integer("--limit");
  if (limit < 1) return absl::InvalidArgumentError("--limit is at least 1");
  do {
    request.set_page_size(static_cast<int>(limit - all.entries_size()));
    ASSIGN_OR_RETURN(const auto page,
                     invocation.client->Call<v1::ListAuditEntriesResponse>(request));
    all.mutable_entries()->MergeFrom(page.entries());
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty() && all.entries_size() < limit);
  if (PrintedAsJson(invocation, all)) return absl::OkStatus();

  constexpr int kMostNamed = 4;
  std::vector<std::vector<std::string>> rows;
  for (const v1::AuditEntry& entry : all.entries()) {
    rows.push_back({FormatLocal(FromProto(entry.time()), absl::UTCTimeZone()), entry.caller(),
                    entry.method(),
                    entry.residents_size() > kMostNamed
                        ? fmt::format("{} residents", entry.residents_size())
                        : fmt::format("{}", fmt::join(entry.residents(), ", ")),
                    entry.subject(), entry.failure(), ""});
    for (const v1::AuditChange& change : entry.changes()) {
      if (!rows.back().back().empty()) rows.emplace_back(rows.back().size());
      const auto shown = [](const std::string& value) { return value.empty() ? "(none)" : value; };
      rows.back().back() = fmt::format("{}: {} → {}", change.field(), shown(change.old_value()),
                                       shown(change.new_value()));
    }
  }
  PrintTable({"Time (UTC)", "Who", "Did", "Resident", "Alert or token", "Failed", "Changed"}, rows);
  return absl::OkStatus();
}

absl::Status ExportEverything(const Invocation& invocation) {
  v1::ExportResidentRequest request;
  request.set_resident(invocation.arguments.Text("RESIDENT"));
  v1::ExportResidentResponse record;
  return invocation.client->Watch(request, record, [&] {
    fmt::print("{}\n", ToJson(record));
    return true;
  });
}

absl::Status EraseResident(const Invocation& invocation) {
  v1::EraseResidentRequest request;
  request.set_resident(invocation.arguments.Text("RESIDENT"));
  if (!invocation.arguments.Has("--yes")) {
    RETURN_IF_ERROR(FetchResident(*invocation.client, request.resident()).status());
    return absl::FailedPreconditionError("erasure cannot be undone; add --yes to go ahead");
  }
  ASSIGN_OR_RETURN(const auto erased, invocation.client->Call<v1::EraseResidentResponse>(request));
  if (!PrintedAsJson(invocation, erased)) {
    fmt::print(
        "Erased {}, with {} days of events and {} alerts. Earlier backups still hold them.\n",
        Printable(request.resident()), erased.days(), erased.alerts());
  }
  return absl::OkStatus();
}

}  // namespace

std::vector<Command> PrivacyCommands() {
  return {
      {"privacy consent",
       "Record a resident's consent; a withdrawal ends monitoring",
       Needs::kServer,
       {kResidentArgument,
        {.name = "STATE",
         .help = "What was decided",
         .choices = EnumChoices(v1::ConsentState_descriptor())},
        {"--note", "Who decided, how, and where the form is kept"}},
       RecordConsent},
      {"privacy audit",
       "Show who viewed or changed what, newest first",
       Needs::kServer,
       {{"--resident", "Only about this resident"},
        {"--team", "Only about residents who are in this team now"},
        {"--from", "Only on or after this date in UTC, as 2026-03-01"},
        {"--to", "And on or before this one"},
        {"--caller", "Only by this token"},
        {"--limit", "The most entries to show", Option::kInteger, "100"}},
       ShowAudit},
      {"privacy export",
       "Print everything that is held on a resident, as JSON Lines",
       Needs::kServer,
       {kResidentArgument},
       ExportEverything},
      {"privacy erase",
       "Remove a resident and everything that is held on them",
       Needs::kServer,
       {kResidentArgument, {"--yes", "Confirm it", Option::kFlag}},
       EraseResident},
  };
}

}  // namespace hearth::clients
