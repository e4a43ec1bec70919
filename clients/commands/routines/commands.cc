#include "clients/commands/routines/commands.h"

#include "absl/strings/match.h"
#include "base/weekdays.h"
#include "clients/cli/output.h"
#include "clients/commands/routines/experiment.h"
#include "clients/commands/routines/routine_tables.h"

namespace hearth::clients {
namespace {

// To the API, 0 means the default. A 0 that was typed must be refused instead.
int CountOption(const Arguments& arguments, std::string_view option) {
  const int number = arguments.Integer(option);
  return number == 0 && arguments.Has(option) ? -1 : number;
}

v1::PeriodChoice ChosenPeriods(const Arguments& arguments) {
  v1::PeriodChoice choice;
  choice.set_step_weeks(CountOption(arguments, "--step"));
  choice.set_count(CountOption(arguments, "--count"));
  choice.set_date(arguments.Text("--date"));
  for (const std::string& text : arguments.List("--period")) {
    v1::Period& period = *choice.add_periods();
    const size_t dots = text.find("..");
    if (dots != std::string::npos) period.set_start_date(text.substr(0, dots));
    period.set_end_date(dots == std::string::npos ? text : text.substr(dots + 2));
  }
  return choice;
}

template <typename Request>
Request RoutineRequest(const Arguments& arguments) {
  Request request;
  request.set_resident(arguments.Text("RESIDENT"));
  request.set_room(arguments.Text("--room"));
  if constexpr (requires { request.choice(); }) {
    *request.mutable_choice() = ChosenPeriods(arguments);
  }
  if constexpr (requires { request.weekday(); }) {
    request.set_tsne(arguments.Has("--tsne"));
    for (int weekday = 1; weekday <= 7; ++weekday) {
      if (absl::EqualsIgnoreCase(arguments.Text("--weekday"), WeekdayName(weekday))) {
        request.set_weekday(weekday);
      }
    }
  }
  return request;
}

template <typename Response>
absl::Status ShowRoutine(const Invocation& invocation, const google::protobuf::Message& request,
                         void (*print)(const Response&)) {
  ASSIGN_OR_RETURN(const Response response, invocation.client->Call<Response>(request));
  if (!PrintedAsJson(invocation, response)) print(response);
  return absl::OkStatus();
}

absl::Status ListClusters(const Invocation& invocation) {
  auto request = RoutineRequest<v1::ListTemporalClustersRequest>(invocation.arguments);
  request.set_start_date(invocation.arguments.Text("--from"));
  request.set_end_date(invocation.arguments.Text("--date"));
  ASSIGN_OR_RETURN(const auto all,
                   invocation.client->AllPages<v1::ListTemporalClustersResponse>(request));
  return PrintedAsJson(invocation, all) ? absl::OkStatus() : PrintTemporalClusters(all);
}

absl::Status ShowRoutineMap(const Invocation& invocation) {
  auto request = RoutineRequest<v1::GetRoutineMapRequest>(invocation.arguments);
  request.set_date(invocation.arguments.Text("--date"));
  request.set_recent_days(CountOption(invocation.arguments, "--recent-days"));
  return ShowRoutine(invocation, request, PrintRoutineMap);
}

absl::Status CompareRoutines(const Invocation& invocation) {
  return ShowRoutine(invocation, RoutineRequest<v1::CompareRoutinesRequest>(invocation.arguments),
                     PrintRoutineMap);
}

absl::Status ShowRoutineProfile(const Invocation& invocation) {
  return ShowRoutine(invocation, RoutineRequest<v1::GetRoutineProfileRequest>(invocation.arguments),
                     PrintRoutineProfile);
}

}  // namespace

std::vector<Command> RoutineCommands() {
  const Option resident = {"RESIDENT", "The resident's id"};
  const Option room = {"--room", "Which room (default: the kitchen, or else the busiest)"};
  const Option date = {"--date", "The last day (default: the last whole one)"};
  const Option tsne = {"--tsne", "Also lay the map out by t-SNE", Option::kFlag};
  Option weekday = {"--weekday", "Map this day of the week alone"};
  for (int day = 1; day <= 7; ++day) weekday.choices.push_back(WeekdayName(day));
  const Option period = {"--period", "START..END, or END for 12 weeks; repeat for more",
                         Option::kList};
  const Option step = {"--step", "Weeks between the 12-week periods of a series (default: 3)",
                       Option::kInteger};
  const Option count = {"--count", "Periods in the series (default: 4)", Option::kInteger};
  return {
      {"routines clusters",
       "List the bursts of activity in each room",
       Needs::kServerOrFiles,
       {resident,
        {"--room", "Only this room"},
        {"--from", "The first day (default: the last day)"},
        {"--date", "The last day (default: that of the latest event)"}},
       ListClusters},
      {"routines map",
       "Map a room's newest days beside the 12 weeks before, and say what changed",
       Needs::kServerOrFiles,
       {resident,
        room,
        weekday,
        date,
        {"--recent-days", "How many days are new (default: 14; 42 for a weekday)",
         Option::kInteger},
        tsne},
       ShowRoutineMap},
      {"routines compare",
       "Map several periods in one frame, and compare each with the first",
       Needs::kServerOrFiles,
       {resident, room, weekday, period, step, count, date, tsne},
       CompareRoutines},
      {"routines profile",
       "Show counts, regularity and times of day, by period and weekday",
       Needs::kServerOrFiles,
       {resident, room, period, step, count, date},
       ShowRoutineProfile},
      ArubaExperimentCommand(),
  };
}

}  // namespace hearth::clients
