#include <fmt/format.h>

#include "base/times.h"
#include "base/weekdays.h"
#include "clients/cli/output.h"
#include "clients/commands/commands.h"
#include "clients/commands/daily_times.h"
#include "clients/commands/given_options.h"
#include "clients/commands/residents_view.h"
#include "hearth/v1/people.pb.h"

namespace hearth::clients {
namespace {

// "Sat 2026-10-24 20:00 BST"
std::string RotaTime(const google::protobuf::Timestamp& time, const std::string& timezone) {
  return absl::FormatTime("%a %F %R %Z", FromProto(time), ZoneNamed(timezone));
}

// Of a spell or an exception.
std::string SpanOf(const auto& span, const std::string& timezone) {
  return RotaTime(span.start_time(), timezone) + " to " + RotaTime(span.end_time(), timezone);
}

absl::Status ListTeams(const Invocation& invocation) {
  ASSIGN_OR_RETURN(const auto all,
                   invocation.client->AllPages<v1::ListTeamsResponse>(v1::ListTeamsRequest()));
  if (PrintedAsJson(invocation, all)) return absl::OkStatus();
  std::vector<std::vector<std::string>> rows;
  for (const v1::TeamSummary& team : all.teams()) {
    rows.push_back({team.name(), std::to_string(team.residents()),
                    !team.on_duty().empty() ? Listed(team.on_duty())
                    : team.has_rota()       ? "NOBODY"
                                            : "no rota",
                    team.gaps().empty() ? "" : SpanOf(team.gaps(0), team.timezone())});
  }
  PrintTable({"Team", "Residents", "On duty", "Next gap"}, rows);
  for (const v1::TeamSummary& team : all.teams()) {
    if (team.spelt_alike().empty() || team.spelt_alike(0) > team.name()) continue;
    fmt::print("\"{}\" and \"{}\" are separate teams. To join them, see `hearth teams merge`.\n",
               Printable(team.name()), Printable(team.spelt_alike(0)));
  }
  return absl::OkStatus();
}

absl::StatusOr<v1::GetRotaResponse> FetchRota(const Invocation& invocation) {
  v1::GetRotaRequest request;
  request.set_team(invocation.arguments.Text("TEAM"));
  request.set_days(invocation.arguments.Integer("--days"));
  return invocation.client->Call<v1::GetRotaResponse>(request);
}

// Shifts and exceptions are numbered through, for `rota remove`.
void PrintEntries(const v1::Team& team) {
  std::vector<std::vector<std::string>> rows;
  for (const v1::Shift& shift : team.shifts()) {
    std::vector<std::string> days;
    for (const int day : shift.weekdays()) days.push_back(WeekdayName(day).substr(0, 3));
    rows.push_back(
        {std::to_string(rows.size() + 1), shift.staff(),
         fmt::format("{} {}-{}", days.empty() ? "every day" : fmt::to_string(fmt::join(days, ",")),
                     shift.start(), shift.end()),
         ""});
  }
  for (const v1::RotaException& exception : team.exceptions()) {
    rows.push_back({std::to_string(rows.size() + 1),
                    exception.on().empty()    ? exception.off() + " is off"
                    : exception.off().empty() ? exception.on() + " as well"
                                              : exception.on() + " for " + exception.off(),
                    SpanOf(exception, team.timezone()), exception.note()});
  }
  fmt::print("\n{}", rows.empty() ? "It has no rota.\n" : "");
  if (!rows.empty()) PrintTable({"Entry", "Who", "When", "Note"}, rows);
}

absl::Status ShowRota(const Invocation& invocation, bool every_spell) {
  ASSIGN_OR_RETURN(const v1::GetRotaResponse rota, FetchRota(invocation));
  if (PrintedAsJson(invocation, rota)) return absl::OkStatus();
  const v1::Team& team = rota.team();
  PrintFields({{"Team", team.name()},
               {"Time zone", team.timezone()},
               {"Backups", Listed(team.backups())},
               {"Manager", team.manager()}});
  PrintEntries(team);
  if (team.shifts().empty()) return absl::OkStatus();
  std::vector<std::vector<std::string>> rows;
  for (const v1::Spell& spell : rota.spells()) {
    if (!every_spell && !spell.staff().empty()) continue;
    rows.push_back(
        {SpanOf(spell, team.timezone()), spell.staff().empty() ? "NOBODY" : Listed(spell.staff())});
  }
  fmt::print("\n");
  if (rows.empty()) {
    fmt::print("There is no gap until {} at least.\n",
               RotaTime(rota.spells().rbegin()->end_time(), team.timezone()));
  } else {
    PrintTable({every_spell ? "When" : "Gaps", "On duty"}, rows);
  }
  return absl::OkStatus();
}

absl::Status SetTeamOptions(const Arguments& arguments, v1::Team& team) {
  TakeOption(arguments, "--timezone", team.mutable_timezone());
  TakeOption(arguments, "--backup", team.mutable_backups());
  TakeOption(arguments, "--manager", team.mutable_manager());
  return absl::OkStatus();
}

absl::Status AddShift(const Arguments& arguments, v1::Team& team) {
  v1::Shift& shift = *team.add_shifts();
  shift.set_staff(arguments.Text("NAME"));
  SplitClockTimes(arguments.Text("TIMES"), *shift.mutable_start(), *shift.mutable_end());
  return ReadWeekdays(arguments, *shift.mutable_weekdays());
}

absl::Status AddException(const Arguments& arguments, v1::Team& team) {
  v1::RotaException& exception = *team.add_exceptions();
  const absl::TimeZone zone = ZoneNamed(team.timezone());
  ASSIGN_OR_RETURN(const absl::Time start, ParseTime(arguments.Text("--from"), zone));
  ASSIGN_OR_RETURN(absl::Time end, ParseTime(arguments.Text("--until"), zone));
  if (const auto date = ParseDate(arguments.Text("--until")); date.ok()) {
    end = absl::FromCivil(*date + 1, zone);
  }
  *exception.mutable_start_time() = ToProto(start);
  *exception.mutable_end_time() = ToProto(end);
  exception.set_off(arguments.Text("--off"));
  exception.set_on(arguments.Text("--on"));
  exception.set_note(arguments.Text("--note"));
  return absl::OkStatus();
}

absl::Status RemoveEntry(const Arguments& arguments, v1::Team& team) {
  const int place = arguments.Integer("ENTRY") - 1;
  if (place < 0 || place >= team.shifts_size() + team.exceptions_size()) {
    return absl::NotFoundError("the rota has no such entry; see `hearth rota show`");
  }
  if (place < team.shifts_size()) {
    team.mutable_shifts()->DeleteSubrange(place, 1);
  } else {
    team.mutable_exceptions()->DeleteSubrange(place - team.shifts_size(), 1);
  }
  return absl::OkStatus();
}

// Reads the team, edits it, writes it back under its etag, and points out the gaps that are left.
auto EditingTeam(absl::Status (*edit)(const Arguments&, v1::Team&)) {
  return [edit](const Invocation& invocation) -> absl::Status {
    ASSIGN_OR_RETURN(const v1::GetRotaResponse rota, FetchRota(invocation));
    v1::SetTeamRequest request;
    RETURN_IF_ERROR(edit(invocation.arguments, *request.mutable_team() = rota.team()));
    for (const char* field : {"timezone", "shifts", "exceptions", "backups", "manager"}) {
      request.mutable_update_mask()->add_paths(field);
    }
    RETURN_IF_ERROR(invocation.client->Call<v1::Team>(request).status());
    return ShowRota(invocation, /*every_spell=*/false);
  };
}

absl::Status AddTeam(const Invocation& invocation) {
  if (const auto rota = FetchRota(invocation); rota.ok()) {
    return absl::AlreadyExistsError(
        fmt::format("there is a team \"{}\" already", rota->team().name()));
  }
  v1::SetTeamRequest request;
  request.mutable_team()->set_name(invocation.arguments.Text("TEAM"));
  request.mutable_team()->set_timezone(invocation.arguments.Text("--timezone"));
  RETURN_IF_ERROR(invocation.client->Call<v1::Team>(request).status());
  return ShowRota(invocation, /*every_spell=*/false);
}

absl::Status RemoveTeam(const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  v1::DeleteTeamRequest request;
  request.set_name(arguments.Text("TEAM"));
  request.set_merge_into(arguments.Text("INTO"));
  request.set_preview(arguments.Has("INTO") && !arguments.Has("--yes"));
  ASSIGN_OR_RETURN(const auto moved, invocation.client->Call<v1::DeleteTeamResponse>(request));
  if (PrintedAsJson(invocation, moved)) return absl::OkStatus();
  PrintFields({{"Residents who move", Listed(moved.residents())},
               {"Staff who move", Listed(moved.staff())},
               {"Tokens that see more", Listed(moved.tokens_that_see_more())}});
  fmt::print("{}\n", request.preview() ? "Nothing was changed. To do this, add --yes." : "Done.");
  return absl::OkStatus();
}

}  // namespace

std::vector<Command> RotaCommands() {
  const Option team = {"TEAM", "The team's name"};
  return {
      {"teams list",
       "List teams, who is on duty, and each rota's next gap",
       Needs::kServer,
       {},
       ListTeams},
      {"teams add",
       "Add a team",
       Needs::kServer,
       {team, {.name = "--timezone", .help = "The zone of its shifts", .required = true}},
       AddTeam},
      {"teams set",
       "Set who is tried after those on duty",
       Needs::kServer,
       {team,
        {"--backup", "Staff, in order", Option::kList},
        {"--manager", "Tried after the backups"},
        {"--timezone", "The zone of its shifts"}},
       EditingTeam(SetTeamOptions)},
      {"teams merge",
       "Move a team's residents, staff and tokens to another, or rename it",
       Needs::kServer,
       {team,
        {"INTO", "The team that stays, or a new name"},
        {"--yes", "Do it; without this, it only shows what would change", Option::kFlag}},
       RemoveTeam},
      {"teams remove", "Remove a team that nobody is in", Needs::kServer, {team}, RemoveTeam},
      {"rota show",
       "Show a team's rota, and who is on duty when",
       Needs::kServer,
       {team, {"--days", "How far ahead (default: 14)", Option::kInteger}},
       [](const Invocation& invocation) { return ShowRota(invocation, /*every_spell=*/true); }},
      {"rota add",
       "Add a weekly shift",
       Needs::kServer,
       {team,
        {"NAME", "A member of its staff"},
        {"TIMES", "Such as 08:00-20:00, or 20:00-08:00 for a night"},
        {"--weekdays", "The days on which it starts: mon,wed,fri or mon-fri (default: every day)"}},
       EditingTeam(AddShift)},
      {"rota except",
       "Record leave, a swap or extra cover",
       Needs::kServer,
       {team,
        {.name = "--from", .help = "In the team's time: 2026-03-31 20:00", .required = true},
        {.name = "--until", .help = "The same; a date alone takes in that day", .required = true},
        {"--off", "Who is off"},
        {"--on", "Who takes their shifts, or without --off is on duty throughout"},
        {"--note", "Why"}},
       EditingTeam(AddException)},
      {"rota remove",
       "Remove a shift or an exception",
       Needs::kServer,
       {team, {"ENTRY", "Its number, from `hearth rota show`", Option::kInteger}},
       EditingTeam(RemoveEntry)},
  };
}

}  // namespace hearth::clients
