#include "clients/commands/delivery_commands.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/times.h"
#include "clients/cli/output.h"
#include "hearth/v1/delivery.pb.h"

namespace hearth::clients {
namespace {

absl::StatusOr<v1::ListRoutesResponse> AllRoutes(const Client& client) {
  v1::ListRoutesResponse all;
  v1::ListRoutesRequest request;
  request.set_page_size(1000);
  RETURN_IF_ERROR(client.ForEachPage<v1::ListRoutesResponse>(
      request, [&](const v1::ListRoutesResponse& page) { all.MergeFrom(page); }));
  all.clear_next_page_token();
  return all;
}

std::string RouteInWords(const v1::Route& route) {
  std::string text = route.categories().empty()
                         ? "all alerts"
                         : fmt::format("{} alerts", fmt::join(route.categories(), " and "));
  if (route.min_severity() != "notice") text += fmt::format(" from {} up", route.min_severity());
  std::vector<std::string> whose;
  for (const std::string& team : route.teams()) whose.push_back("team " + team);
  whose.insert(whose.end(), route.residents().begin(), route.residents().end());
  text += whose.empty() ? " about everyone" : fmt::format(" about {}", fmt::join(whose, ", "));
  if (!route.quiet_hours().empty()) text += "; quiet " + route.quiet_hours();
  if (!route.digest_time().empty()) text += "; digest at " + route.digest_time();
  if (!route.timezone().empty()) text += " (" + route.timezone() + ")";
  return text;
}

std::string RecipientState(const v1::Recipient& recipient) {
  if (recipient.failing()) return "FAILING";
  if (!recipient.has_last_success_time()) return "not tried since the start";
  return "reached " + FormatLocal(FromProto(recipient.last_success_time()), absl::LocalTimeZone());
}

void PrintRoutes(const v1::ListRoutesResponse& all) {
  std::vector<std::vector<std::string>> rows;
  for (const v1::Route& route : all.routes()) {
    fmt::print("{}\n", Printable(route.name() + ": " + RouteInWords(route)));
    const auto add = [&](const v1::Recipient& to, const std::string& when) {
      rows.push_back({route.name(), to.name(), when, to.channel(), to.address(),
                      std::to_string(to.waiting() + to.retrying()), RecipientState(to)});
    };
    for (const v1::Recipient& to : route.recipients()) add(to, "first");
    for (const v1::Recipient& to : route.second_contacts()) {
      add(to, fmt::format("after {} min", route.escalate_after().seconds() / 60));
    }
  }
  fmt::print("\n");
  PrintTable({"Route", "Recipient", "Told", "Channel", "Address", "Unsent", "State"}, rows);
  if (!all.problems().empty()) fmt::print("\n");
}

absl::Status ListRoutes(const Invocation& invocation) {
  ASSIGN_OR_RETURN(const v1::ListRoutesResponse all, AllRoutes(*invocation.client));
  if (PrintedAsJson(invocation, all)) return absl::OkStatus();
  if (!all.routes().empty()) PrintRoutes(all);
  for (const std::string& problem : all.problems()) fmt::print("{}\n", Printable(problem));
  return absl::OkStatus();
}

absl::Status TestRoutes(const Invocation& invocation) {
  std::vector<std::string> names = invocation.arguments.List("ROUTE");
  const std::string staff = invocation.arguments.Text("--staff");
  if (names.empty() && !staff.empty()) names.emplace_back();
  if (names.empty()) {
    ASSIGN_OR_RETURN(const v1::ListRoutesResponse all, AllRoutes(*invocation.client));
    if (all.routes().empty()) return absl::FailedPreconditionError(all.problems(0));
    for (const v1::Route& route : all.routes()) names.push_back(route.name());
  }
  v1::TestRouteResponse all;
  {
    ProgressBar progress("Testing");
    for (size_t i = 0; i < names.size(); ++i) {
      progress.Set(static_cast<double>(i) / static_cast<double>(names.size()));
      v1::TestRouteRequest request;
      request.set_route(names[i]);
      request.set_staff(staff);
      ASSIGN_OR_RETURN(const auto tested, invocation.client->Call<v1::TestRouteResponse>(request));
      all.MergeFrom(tested);
    }
  }
  if (!PrintedAsJson(invocation, all)) {
    std::vector<std::vector<std::string>> rows;
    for (const v1::RouteTest& test : all.tests()) {
      const v1::Recipient& to = test.recipient();
      rows.push_back({test.route(), to.name(), to.channel(), to.address(),
                      test.error().empty() ? "sent" : "FAILED: " + test.error()});
    }
    PrintTable({"Route", "Recipient", "Channel", "Address", "Result"}, rows);
  }
  const auto failed = std::ranges::count_if(
      all.tests(), [](const v1::RouteTest& test) { return !test.error().empty(); });
  if (failed == 0) return absl::OkStatus();
  return absl::UnavailableError(
      fmt::format("{} of {} test messages could not be sent", failed, all.tests_size()));
}

absl::Status ConfirmRoute(const Invocation& invocation) {
  v1::ConfirmRouteRequest request;
  request.set_route(invocation.arguments.Text("ROUTE"));
  request.set_resident(invocation.arguments.Text("RESIDENT"));
  ASSIGN_OR_RETURN(const auto done, invocation.client->Call<v1::ConfirmRouteResponse>(request));
  if (PrintedAsJson(invocation, done)) return absl::OkStatus();
  fmt::print("{}\n",
             done.recipients().empty()
                 ? "The route needed no confirming."
                 : Printable(fmt::format("Alerts about {} now go to {}.", request.resident(),
                                         fmt::join(done.recipients(), ", "))));
  return absl::OkStatus();
}

}  // namespace

std::vector<Command> DeliveryCommands() {
  return {
      {.name = "routes list",
       .help = "Show who is told about which alerts, and whether messages reach them",
       .run = ListRoutes},
      {.name = "routes test",
       .help = "Send a test message down each route",
       .options =
           {{.name = "ROUTE", .help = "Only these routes", .kind = Option::kList, .optional = true},
            {"--staff", "Instead, ring and write to this member of staff"}},
       .run = TestRoutes},
      {.name = "routes confirm",
       .help = "Say that a family's route is meant for the person who has this id now",
       .options = {{"ROUTE", "The route's name"}, {"RESIDENT", "The resident's id"}},
       .run = ConfirmRoute}};
}

}  // namespace hearth::clients
