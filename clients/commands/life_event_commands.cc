#include <algorithm>

#include "absl/time/clock.h"
#include "base/times.h"
#include "clients/cli/output.h"
#include "clients/commands/commands.h"
#include "clients/commands/daily_times.h"
#include "clients/commands/residents_view.h"

namespace hearth::clients {
namespace {

// Someone who is due back on a date is not overdue until it is over, and a visit takes in its last
// day. But an absence ends as its last date begins, so that the safety checks are on in time.
bool DateMeansItsEnd(std::string_view option, v1::LifeEventKind kind) {
  return option == "--back" || (option == "--until" && kind != v1::LIFE_EVENT_KIND_AWAY &&
                                kind != v1::LIFE_EVENT_KIND_HOSPITAL);
}

absl::Status ReadLifeEvent(const Arguments& arguments, absl::TimeZone zone, v1::LifeEvent& event) {
  for (const auto& [option, field] :
       {std::pair("--from", &v1::LifeEvent::mutable_start_time),
        std::pair("--until", &v1::LifeEvent::mutable_end_time),
        std::pair("--back", &v1::LifeEvent::mutable_expected_return_time)}) {
    if (!arguments.Has(option)) continue;
    const std::string text = arguments.Text(option);
    ASSIGN_OR_RETURN(absl::Time time, text == "now" ? absl::Now() : ParseTime(text, zone));
    if (const auto date = ParseDate(text); date.ok() && DateMeansItsEnd(option, event.kind())) {
      time = absl::FromCivil(*date + 1, zone) - absl::Minutes(1);
    }
    *(event.*field)() = ToProto(time);
  }
  if (arguments.Has("--note")) event.set_note(arguments.Text("--note"));
  if (arguments.Has("--daily")) {
    SplitClockTimes(arguments.Text("--daily"), *event.mutable_daily_start(),
                    *event.mutable_daily_end());
  }
  if (arguments.Has("--minutes")) {
    *event.mutable_planned_length() = ToProto(absl::Minutes(arguments.Integer("--minutes")));
    if (arguments.Integer("--minutes") == 0) event.clear_planned_length();
  }
  return ReadWeekdays(arguments, *event.mutable_weekdays());
}

absl::Status SetLifeEvent(const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  ASSIGN_OR_RETURN(const v1::Resident resident,
                   FetchResident(*invocation.client, arguments.Text("RESIDENT")));
  v1::SetLifeEventRequest request;
  request.set_resident(resident.id());
  v1::LifeEvent& event = *request.mutable_life_event();
  event.set_kind(EnumArgument<v1::LifeEventKind>(arguments, "KIND"));
  event.set_id(arguments.Text("EVENT"));
  for (const v1::LifeEvent& known : resident.life_events()) {
    if (known.id() == event.id()) event = known;
  }
  if (arguments.Text("--until") == "now" && event.has_end_time() &&
      FromProto(event.end_time()) < absl::Now()) {
    return absl::FailedPreconditionError(
        "it has ended already; to move its end, give --until TIME");
  }
  RETURN_IF_ERROR(ReadLifeEvent(arguments, ZoneNamed(resident.timezone()), event));
  return PrintResident(invocation, invocation.client->Call<v1::Resident>(request));
}

absl::Status RemoveLifeEvent(const Invocation& invocation) {
  v1::DeleteLifeEventRequest request;
  request.set_resident(invocation.arguments.Text("RESIDENT"));
  request.set_life_event(invocation.arguments.Text("EVENT"));
  return PrintResident(invocation, invocation.client->Call<v1::Resident>(request));
}

std::vector<Option> LifeEventOptions(Option which) {
  return {
      kResidentArgument,
      std::move(which),
      {"--from", "When it began, in the home's time: 2026-03-31 08:30 (default: now)"},
      {"--until", "When it ended or will end"},
      {"--back", "When the resident is expected home"},
      {"--note", "A note; for an intervention, its name"},
      {"--daily", "A care call's or a habit's times: 08:30-09:00"},
      {"--minutes", "How long a care call lasts within those times (default, or 0: all of them)",
       Option::kInteger},
      {"--weekdays", "Its days: mon,wed,fri or mon-fri (default: every day)"}};
}

}  // namespace

std::vector<Command> LifeEventCommands() {
  const Option event = {"EVENT", "The life event's id, from `hearth residents show`"};
  return {
      {"life add",
       "Record a stay away, visitors, a care call, a habit, a pet, a move or an intervention",
       Needs::kServer,
       LifeEventOptions({.name = "KIND",
                         .help = "What it is",
                         .choices = EnumChoices(v1::LifeEventKind_descriptor())}),
       SetLifeEvent},
      {"life set", "Change a life event", Needs::kServer, LifeEventOptions(event), SetLifeEvent},
      {"life end",
       "End a life event: the resident is back, say",
       Needs::kServer,
       {kResidentArgument, event, {"--until", "When it ended", Option::kText, "now"}},
       SetLifeEvent},
      {"life remove",
       "Remove a life event that was a mistake",
       Needs::kServer,
       {kResidentArgument, event},
       RemoveLifeEvent},
  };
}

}  // namespace hearth::clients
