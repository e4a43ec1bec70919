#include <fmt/format.h>

#include <algorithm>

#include "base/times.h"
#include "clients/cli/output.h"
#include "clients/cli/weekday_list.h"
#include "clients/commands/about_resident.h"
#include "clients/commands/commands.h"
#include "clients/commands/daily_times.h"
#include "clients/commands/residents_view.h"
#include "hearth/v1/care_plan.pb.h"

namespace hearth::clients {
namespace {

std::string VerdictWord(v1::Verdict verdict) { return EnumWord(v1::Verdict_descriptor(), verdict); }

absl::Status ShowCalls(const Invocation& invocation) {
  auto request = AboutResident<v1::ListCareCallsRequest>(invocation);
  request.set_last_date(invocation.arguments.Text("--to"));
  request.set_days(invocation.arguments.Integer("--days"));
  ASSIGN_OR_RETURN(const auto all, invocation.client->Call<v1::ListCareCallsResponse>(request));
  if (PrintedAsJson(invocation, all)) return absl::OkStatus();
  const absl::TimeZone zone = Zones(*invocation.client).Of(request.resident());
  const auto clock = [&](const google::protobuf::Timestamp& time) {
    return absl::FormatTime("%H:%M", FromProto(time), zone);
  };
  std::vector<std::vector<std::string>> rows;
  for (const v1::CareCall& call : all.calls()) {
    const bool came = call.verdict() == v1::VERDICT_MET;
    rows.push_back(
        {call.date(), clock(call.planned_start_time()) + "-" + clock(call.planned_end_time()),
         !came             ? VerdictWord(call.verdict())
         : call.is_short() ? "came, short"
                           : "came",
         came ? clock(call.arrival_time()) : "",
         came ? fmt::format("{:.0f}", absl::ToDoubleMinutes(FromProto(call.length()))) : "",
         call.evidence()});
  }
  if (!rows.empty()) {
    PrintTable({"Date", "Planned", "Seems", "Arrived", "Minutes", "What was seen"}, rows);
    fmt::print("\n");
  }
  fmt::print("{}\n", all.totals().summary());
  return absl::OkStatus();
}

absl::Status PrintExpectations(const Invocation& invocation,
                               const absl::StatusOr<v1::Resident>& resident) {
  if (!resident.ok() || PrintedAsJson(invocation, *resident)) return resident.status();
  std::vector<std::vector<std::string>> rows;
  for (const v1::Expectation& one : resident->expectations()) {
    rows.push_back({one.id(), one.name(), one.sensor().empty() ? one.room() : one.sensor(),
                    one.should_not() ? "not be in use" : "be used",
                    one.daily_start() + "-" + one.daily_end(),
                    one.weekdays().empty() ? "every day" : FormatWeekdays(one.weekdays())});
  }
  if (rows.empty()) {
    fmt::print("There are no expectations.\n");
  } else {
    PrintTable({"Expectation", "Name", "Sensor or room", "Should", "Hours", "Days"}, rows);
  }
  return absl::OkStatus();
}

absl::Status ListExpectations(const Invocation& invocation) {
  return PrintExpectations(
      invocation, FetchResident(*invocation.client, invocation.arguments.Text("RESIDENT")));
}

// The saved one that EXPECTATION names, if any, with what the options say.
absl::StatusOr<v1::Expectation> ReadExpectation(const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  v1::Expectation expectation;
  if (arguments.Has("EXPECTATION")) {
    ASSIGN_OR_RETURN(const v1::Resident resident,
                     FetchResident(*invocation.client, arguments.Text("RESIDENT")));
    const std::string id = arguments.Text("EXPECTATION");
    const auto saved = std::ranges::find(resident.expectations(), id, &v1::Expectation::id);
    if (saved == resident.expectations().end()) {
      return absl::NotFoundError("the resident has no expectation \"" + id + "\"");
    }
    expectation = *saved;
    expectation.clear_start_time();
  }
  if (arguments.Has("--sensor") || arguments.Has("--room")) {
    expectation.set_sensor(arguments.Text("--sensor"));
    expectation.set_room(arguments.Text("--room"));
  }
  const bool should_not = arguments.Has("--not-used");
  if (should_not ? arguments.Has("--used") : !arguments.Has("--used") && expectation.id().empty()) {
    return absl::InvalidArgumentError("give either --used or --not-used, with hours: 06:00-10:00");
  }
  if (should_not || arguments.Has("--used")) {
    expectation.set_should_not(should_not);
    SplitClockTimes(arguments.Text(should_not ? "--not-used" : "--used"),
                    *expectation.mutable_daily_start(), *expectation.mutable_daily_end());
  }
  if (arguments.Has("--name")) expectation.set_name(arguments.Text("--name"));
  RETURN_IF_ERROR(ReadWeekdays(arguments, *expectation.mutable_weekdays()));
  return expectation;
}

absl::Status PreviewExpectation(const Invocation& invocation) {
  auto request = AboutResident<v1::PreviewExpectationRequest>(invocation);
  ASSIGN_OR_RETURN(*request.mutable_expectation(), ReadExpectation(invocation));
  ASSIGN_OR_RETURN(const auto preview,
                   invocation.client->Call<v1::PreviewExpectationResponse>(request));
  if (PrintedAsJson(invocation, preview)) return absl::OkStatus();
  std::vector<std::vector<std::string>> rows;
  for (const v1::ExpectationDay& day : preview.days()) {
    rows.push_back({day.date(), VerdictWord(day.verdict()), day.evidence()});
  }
  if (!rows.empty()) {
    PrintTable({"Date", "Verdict", "What was seen"}, rows);
    fmt::print("\n");
  }
  fmt::print("{}\n{}\n", Printable(preview.rule()), preview.summary());
  return absl::OkStatus();
}

absl::Status SetExpectation(const Invocation& invocation) {
  auto request = AboutResident<v1::SetExpectationRequest>(invocation);
  ASSIGN_OR_RETURN(*request.mutable_expectation(), ReadExpectation(invocation));
  return PrintExpectations(invocation, invocation.client->Call<v1::Resident>(request));
}

absl::Status RemoveExpectation(const Invocation& invocation) {
  auto request = AboutResident<v1::DeleteExpectationRequest>(invocation);
  request.set_expectation(invocation.arguments.Text("EXPECTATION"));
  return PrintExpectations(invocation, invocation.client->Call<v1::Resident>(request));
}

std::vector<Option> ExpectationOptions(std::vector<Option> first) {
  first.insert(first.end(),
               {{"--sensor", "The sensor that it is about"},
                {"--room", "Or the room"},
                {"--used", "It should be used in these hours: 06:00-10:00"},
                {"--not-used", "Or it should not be used, nor be left open or on: 21:00-06:00"},
                {"--weekdays", "The days on which they start: mon,wed,fri (default: every day)"},
                {"--name", "What to call it in alerts"}});
  return first;
}

}  // namespace

std::vector<Command> CarePlanCommands() {
  const Option saved = {"EXPECTATION", "Its id, from `hearth expect list`"};
  Option perhaps_saved = saved;
  perhaps_saved.optional = true;
  return {
      {"calls",
       "Show whether each planned care call seems to have been made",
       Needs::kServerOrFiles,
       {kResidentArgument,
        {"--to", "The last date (default: today, or that of the last imported event)"},
        {"--days", "How many days, up to 92", Option::kInteger, "14"}},
       ShowCalls},
      {"expect preview", "Show when an expectation would have alerted in the last eight weeks",
       Needs::kServerOrFiles, ExpectationOptions({kResidentArgument, perhaps_saved}),
       PreviewExpectation},
      {"expect add", "Say what should happen in certain hours, or should not", Needs::kServer,
       ExpectationOptions({kResidentArgument}), SetExpectation},
      {"expect set", "Change an expectation", Needs::kServer,
       ExpectationOptions({kResidentArgument, saved}), SetExpectation},
      {"expect list",
       "List a resident's expectations",
       Needs::kServer,
       {kResidentArgument},
       ListExpectations},
      {"expect remove",
       "Remove an expectation",
       Needs::kServer,
       {kResidentArgument, saved},
       RemoveExpectation},
  };
}

}  // namespace hearth::clients
