#include <fmt/format.h>

#include "absl/time/clock.h"
#include "base/times.h"
#include "clients/cli/output.h"
#include "clients/commands/commands.h"
#include "clients/commands/residents_view.h"
#include "hearth/v1/follow_up.pb.h"

namespace hearth::clients {
namespace {

absl::Status LogAttempt(const Invocation& invocation) {
  v1::LogAttemptRequest request;
  request.set_alert(invocation.arguments.Text("ALERT"));
  request.set_result(EnumArgument<v1::AttemptResult>(invocation.arguments, "RESULT"));
  request.set_whom(invocation.arguments.Text("--whom"));
  ASSIGN_OR_RETURN(const auto logged, invocation.client->Call<v1::LogAttemptResponse>(request));
  if (!PrintedAsJson(invocation, logged)) fmt::print("{}\n", Printable(logged.entry().text()));
  return absl::OkStatus();
}

void PrintHandedOver(std::string_view title,
                     const google::protobuf::RepeatedPtrField<v1::AlertOfHome>& items) {
  fmt::print("\n{}: {}\n", title, items.size());
  for (const v1::AlertOfHome& item : items) {
    const v1::Alert& alert = item.alert();
    const std::string who = alert.resident().empty() ? "Several homes"
                            : item.name().empty()    ? alert.resident()
                                                     : item.name();
    fmt::print("\nAlert {}, {}: {}, {}{}\n  {}\n", alert.id(), Printable(who),
               EnumWord(v1::AlertSeverity_descriptor(), alert.severity()),
               EnumWord(v1::AlertState_descriptor(), alert.state()),
               alert.assignee().empty() ? "" : ", with " + Printable(alert.assignee()),
               Printable(alert.latest_summary()));
    for (const v1::AlertEntry& entry : alert.history()) {
      const bool says_more = !entry.text().empty() && entry.kind() != v1::ALERT_ENTRY_KIND_RAISED;
      fmt::print("  {}  {}{}{}\n", FormatLocal(FromProto(entry.time()), ZoneNamed(item.timezone())),
                 EnumWord(v1::AlertEntryKind_descriptor(), entry.kind()),
                 entry.author().empty() ? "" : " by " + Printable(entry.author()),
                 says_more ? ": " + Printable(entry.text()) : "");
    }
  }
}

absl::Status ShowHandover(const Invocation& invocation) {
  v1::GetHandoverRequest request;
  request.set_team(invocation.arguments.Text("--team"));
  if (invocation.arguments.Has("--hours")) {
    constexpr int64_t kMostHours = int64_t{24} * 366;
    const int64_t hours = invocation.arguments.Integer("--hours");
    if (hours < 1 || hours > kMostHours) {
      return absl::InvalidArgumentError(fmt::format("--hours must be from 1 to {}", kMostHours));
    }
    *request.mutable_start_time() = ToProto(absl::Now() - absl::Hours(hours));
  }
  ASSIGN_OR_RETURN(const auto handover, invocation.client->Call<v1::Handover>(request));
  if (PrintedAsJson(invocation, handover)) return absl::OkStatus();
  const absl::TimeZone zone = ZoneNamed(handover.timezone());
  fmt::print("Since {} ({}). The times below are each home's own.\n",
             FormatLocal(FromProto(handover.start_time()), zone), zone.name());
  PrintHandedOver("Still open", handover.open());
  PrintHandedOver("Closed or over", handover.finished());
  if (handover.is_cut_short()) fmt::print("\nThere are more: `hearth alerts list` has them all.\n");
  return absl::OkStatus();
}

}  // namespace

std::vector<Command> FollowUpCommands() {
  return {{"alerts attempt",
           "Log an attempt to reach the resident, and take the alert",
           Needs::kServer,
           {{"ALERT", "The alert's id"},
            {.name = "RESULT",
             .help = "What came of it",
             .choices = EnumChoices(v1::AttemptResult_descriptor())},
            {"--whom", "Who was rung, if not the resident; or who is going, if not you"}},
           LogAttempt},
          {"handover",
           "Show what happened in the shift, and what is still open",
           Needs::kServer,
           {{"--team", "Only this team's residents"},
            {"--hours", "Look back this long, instead of to the shift's start", Option::kInteger}},
           ShowHandover}};
}

}  // namespace hearth::clients
