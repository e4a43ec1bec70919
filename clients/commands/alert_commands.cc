#include <fmt/format.h>

#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/time/clock.h"
#include "base/amounts.h"
#include "base/clock_times.h"
#include "base/json.h"
#include "base/times.h"
#include "base/weekdays.h"
#include "clients/cli/output.h"
#include "clients/commands/commands.h"
#include "clients/commands/residents_view.h"

namespace hearth::clients {
namespace {

std::string DescribeEvidence(const v1::Evidence& evidence) {
  const auto amount = [&](double value) { return FormatAmount(value, evidence.unit()); };
  std::string text = fmt::format("{}: {}", evidence.measure(), amount(evidence.recent()));
  if (evidence.usual_high() > evidence.usual_low()) {
    text += fmt::format(", usually {} ({} to {})", amount(evidence.usual()),
                        amount(evidence.usual_low()), amount(evidence.usual_high()));
  }
  return fmt::format("{} [{}{}]", text, evidence.detector(),
                     evidence.provisional() ? ", provisional baseline" : "");
}

void PrintDeliveries(Zones& zones, const v1::Alert& alert) {
  std::vector<std::vector<std::string>> rows;
  for (const v1::Delivery& delivery : alert.deliveries()) {
    rows.push_back({delivery.recipient(), delivery.channel(), delivery.reason(),
                    EnumWord(v1::DeliveryState_descriptor(), delivery.state()), ""});
    for (const v1::DeliveryAttempt& attempt : delivery.attempts()) {
      if (!rows.back().back().empty()) rows.emplace_back(5);
      rows.back().back() = zones.Format(attempt.time(), alert.resident()) + ": " +
                           (attempt.error().empty() ? "sent" : attempt.error());
    }
  }
  fmt::print("\n");
  PrintTable({"To", "By", "Why", "State", "Attempts"}, rows);
}

absl::Status PrintAlert(const Invocation& invocation, const absl::StatusOr<v1::Alert>& found) {
  if (!found.ok() || PrintedAsJson(invocation, *found)) return found.status();
  const v1::Alert& alert = *found;
  Zones zones(*invocation.client);
  std::vector<std::pair<std::string, std::string>> fields = {
      {"Alert", fmt::format("{} (etag {})", alert.id(), alert.etag())},
      {"Resident", alert.resident()},
      {"Homes", fmt::format("{}", fmt::join(alert.homes(), ", "))},
      {"Kind", fmt::format("{}, {}, {}", alert.kind(),
                           EnumWord(v1::AlertCategory_descriptor(), alert.category()),
                           EnumWord(v1::AlertSeverity_descriptor(), alert.severity()))},
      {"Rooms", fmt::format("{}", fmt::join(alert.rooms(), ", "))},
      {"State", EnumWord(v1::AlertState_descriptor(), alert.state())},
      {"Until",
       alert.has_snoozed_until() ? zones.Format(alert.snoozed_until(), alert.resident()) : ""},
      {"Outcome", EnumWord(v1::AlertOutcome_descriptor(), alert.outcome())},
      {"Reason", EnumWord(v1::OutcomeReason_descriptor(), alert.outcome_reason())},
      {"Assignee", alert.assignee()},
      {"Seen", alert.latest_summary()},
      {"Caution", alert.caveat()}};
  for (const v1::Evidence& evidence : alert.evidence())
    fields.emplace_back("Evidence", DescribeEvidence(evidence));
  PrintFields(fields);

  std::vector<std::vector<std::string>> rows;
  for (const v1::AlertEntry& entry : alert.history()) {
    std::string detail = entry.text();
    if (const auto until = ParseTime(detail, absl::UTCTimeZone());
        entry.kind() == v1::ALERT_ENTRY_KIND_SNOOZED && until.ok()) {
      detail = "until " + zones.Format(ToProto(*until), alert.resident());
    }
    rows.push_back({zones.Format(entry.time(), alert.resident()),
                    EnumWord(v1::AlertEntryKind_descriptor(), entry.kind()),
                    entry.author().empty() ? "Hearth" : entry.author(), detail});
  }
  fmt::print("\n");
  PrintTable({"When", "What", "By", "Detail"}, rows);
  if (!alert.deliveries().empty()) PrintDeliveries(zones, alert);
  if (const v1::LifeEvent& habit = alert.suggested_habit(); !habit.weekdays().empty()) {
    fmt::print(
        "\nIf this is a habit, record it, and Hearth will wait until an hour after it:\n"
        "  hearth life add '{}' habit --daily {}-{} --weekdays {}\n",
        absl::StrReplaceAll(Printable(alert.resident()), {{"'", R"('\'')"}}), habit.daily_start(),
        habit.daily_end(), WeekdayName(habit.weekdays(0)));
  }
  return absl::OkStatus();
}

absl::StatusOr<v1::Alert> FetchAlert(const Invocation& invocation) {
  v1::GetAlertRequest request;
  request.set_alert(invocation.arguments.Text("ALERT"));
  return invocation.client->Call<v1::Alert>(request);
}

absl::Status ListAlerts(const Invocation& invocation) {
  v1::ListAlertsRequest request;
  request.set_resident(invocation.arguments.Text("--resident"));
  request.set_team(invocation.arguments.Text("--team"));
  request.set_start_date(invocation.arguments.Text("--from"));
  request.set_end_date(invocation.arguments.Text("--to"));
  request.set_active_only(invocation.arguments.Has("--active"));
  request.set_category(EnumArgument<v1::AlertCategory>(invocation.arguments, "--category"));
  request.set_page_size(1000);
  v1::ListAlertsResponse all;
  RETURN_IF_ERROR(
      invocation.client->ForEachPage<v1::ListAlertsResponse>(request, [&](const auto& page) {
        all.mutable_alerts()->MergeFrom(page.alerts());
        if (all.cursor().empty()) all.set_cursor(page.cursor());
      }));
  if (PrintedAsJson(invocation, all)) return absl::OkStatus();
  Zones zones(*invocation.client);
  if (all.alerts().empty()) {
    fmt::print("No alerts. `hearth triage` shows whether every home can be seen.\n");
  } else {
    PrintAlerts(zones, all.alerts());
  }
  return absl::OkStatus();
}

absl::Status WatchAlerts(const Invocation& invocation) {
  v1::WatchAlertsRequest request;
  request.set_resident(invocation.arguments.Text("--resident"));
  request.set_cursor(invocation.arguments.Text("--cursor"));
  if (request.cursor().empty()) {
    v1::ListAlertsRequest latest;
    latest.set_page_size(1);
    ASSIGN_OR_RETURN(const auto page, invocation.client->Call<v1::ListAlertsResponse>(latest));
    request.set_cursor(page.cursor());
  }
  Zones zones(*invocation.client);
  v1::WatchAlertsResponse change;
  bool connected = true;
  const auto print = [&] {
    connected = true;
    request.set_cursor(change.cursor());
    const v1::Alert& alert = change.alert();
    if (alert.history().empty()) return true;
    const v1::AlertEntry& entry = *alert.history().rbegin();
    fmt::print("{}\n",
               invocation.arguments.Has("--json")
                   ? ToJson(change)
                   : Printable(fmt::format("{}  alert {}  {}  {}: {}",
                                           zones.Format(entry.time(), alert.resident()), alert.id(),
                                           alert.resident(),
                                           EnumWord(v1::AlertEntryKind_descriptor(), entry.kind()),
                                           alert.latest_summary())));
    return std::fflush(stdout) == 0;
  };
  while (true) {
    absl::Status status = invocation.client->Watch(v1::WatchAlertsRequest(request), change, print);
    if (!absl::IsUnavailable(status)) return status;
    if (std::exchange(connected, false))
      fmt::print(stderr, "The connection is lost; trying again.\n");
    absl::SleepFor(absl::Seconds(1));
  }
}

absl::Status ShowPrecision(const Invocation& invocation) {
  ASSIGN_OR_RETURN(const auto response, invocation.client->Call<v1::GetDetectorPrecisionResponse>(
                                            v1::GetDetectorPrecisionRequest()));
  if (PrintedAsJson(invocation, response)) return absl::OkStatus();
  std::vector<std::vector<std::string>> rows;
  for (const v1::DetectorPrecision& row : response.detectors()) {
    rows.push_back({row.detector(), std::to_string(row.raised()), std::to_string(row.real()),
                    std::to_string(row.expected()), std::to_string(row.false_alarms()),
                    row.has_precision() ? fmt::format("{:.2f}", row.precision()) : "-"});
  }
  PrintTable({"Detector", "Raised", "Real", "Expected", "False alarms", "Precision"}, rows);
  return absl::OkStatus();
}

absl::StatusOr<absl::Time> SnoozeEnd(const Invocation& invocation) {
  const std::string text = invocation.arguments.Text("UNTIL");
  if (absl::Duration length; absl::ParseDuration(text, &length)) return absl::Now() + length;
  if (int days = 0;
      text.ends_with('d') && absl::SimpleAtoi(text.substr(0, text.size() - 1), &days)) {
    return absl::Now() + days * absl::Hours(24);
  }
  ASSIGN_OR_RETURN(const v1::Alert alert, FetchAlert(invocation));
  const absl::TimeZone zone = Zones(*invocation.client).Of(alert.resident());
  if (const auto clock = ParseClockTime(text); clock.ok())
    return NextOnTheClock(*clock, absl::Now(), zone);
  if (const auto time = ParseTime(text, zone); time.ok()) return *time;
  return absl::InvalidArgumentError(fmt::format(
      R"("{}" is not a length or a time; write 45m, 4h, 3d, 18:00 or "2026-03-31 08:00")", text));
}

absl::Status WorkAlert(v1::WorkAlertRequest::ActionCase action, const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  v1::WorkAlertRequest request;
  request.set_alert(arguments.Text("ALERT"));
  request.set_etag(arguments.Text("--etag"));
  request.set_note(arguments.Text(arguments.Has("NOTE") ? "NOTE" : "--note"));
  if (action == v1::WorkAlertRequest::kAcknowledge) request.set_acknowledge(true);
  if (action == v1::WorkAlertRequest::kAcceptAsNormal) request.set_accept_as_normal(true);
  if (action == v1::WorkAlertRequest::kEndSnooze) request.set_end_snooze(true);
  if (action == v1::WorkAlertRequest::kUndoAccept) request.set_undo_accept(true);
  if (action == v1::WorkAlertRequest::kAssign) request.set_assign(arguments.Text("PERSON"));
  if (action == v1::WorkAlertRequest::kClose) {
    request.set_close(EnumArgument<v1::AlertOutcome>(arguments, "OUTCOME"));
    request.set_reason(EnumArgument<v1::OutcomeReason>(arguments, "--reason"));
  }
  if (action == v1::WorkAlertRequest::kSnoozeUntil) {
    ASSIGN_OR_RETURN(const absl::Time until, SnoozeEnd(invocation));
    *request.mutable_snooze_until() = ToProto(until);
  }
  return PrintAlert(invocation, invocation.client->Call<v1::Alert>(request));
}

Command WorkCommand(const char* name, const char* help, v1::WorkAlertRequest::ActionCase action,
                    std::vector<Option> options = {}) {
  options.insert(options.begin(), {"ALERT", "The alert's id"});
  if (action != v1::WorkAlertRequest::ACTION_NOT_SET)
    options.push_back({"--note", "Add a note too"});
  options.push_back({"--etag", "Act only if the alert still has this etag"});
  return {name, help, Needs::kServer, options, std::bind_front(WorkAlert, action)};
}

}  // namespace

std::vector<Command> AlertCommands() {
  using Work = v1::WorkAlertRequest;
  const Option resident = {"--resident", "Only this resident's"};
  return {
      {"alerts list",
       "List alerts, newest first",
       Needs::kServer,
       {resident,
        {"--team", "Only of residents who are in this team now"},
        {"--from", "Only those raised on or after this date in the home, as 2026-03-01"},
        {"--to", "And on or before this one"},
        {"--active", "Only open, acknowledged and snoozed alerts", Option::kFlag},
        {.name = "--category",
         .help = "Only this category",
         .choices = EnumChoices(v1::AlertCategory_descriptor())}},
       ListAlerts},
      {"alerts show",
       "Show an alert, its evidence, history and deliveries",
       Needs::kServer,
       {{"ALERT", "The alert's id"}},
       [](const Invocation& invocation) { return PrintAlert(invocation, FetchAlert(invocation)); }},
      {"alerts watch",
       "Print each change to an alert as it happens",
       Needs::kServer,
       {resident, {"--cursor", "Resume after this cursor; 0 starts with every alert"}},
       WatchAlerts},
      WorkCommand("alerts ack", "Acknowledge an alert", Work::kAcknowledge),
      WorkCommand("alerts assign", "Give an alert to someone", Work::kAssign,
                  {{"PERSON", "Their name, or \"\" for nobody"}}),
      WorkCommand("alerts note", "Add a note to an alert", Work::ACTION_NOT_SET,
                  {{"NOTE", "The note"}}),
      WorkCommand("alerts snooze", "Mute an alert for a while", Work::kSnoozeUntil,
                  {{"UNTIL", "A length (4h, 3d) or a time in the home (18:00, 2026-03-31 08:00)"}}),
      WorkCommand("alerts wake", "End an alert's snooze now", Work::kEndSnooze),
      WorkCommand("alerts close", "Close an alert with an outcome", Work::kClose,
                  {{.name = "OUTCOME",
                    .help = "What it turned out to be",
                    .choices = EnumChoices(v1::AlertOutcome_descriptor())},
                   {.name = "--reason",
                    .help = "What lay behind it",
                    .choices = EnumChoices(v1::OutcomeReason_descriptor())}}),
      WorkCommand("alerts accept", "Accept a change as the new normal", Work::kAcceptAsNormal),
      WorkCommand("alerts unaccept", "Take back the acceptance of a change", Work::kUndoAccept),
      {"alerts precision", "Show each detector's outcomes", Needs::kServer, {}, ShowPrecision},
  };
}

}  // namespace hearth::clients
