#include "server/api/services/delivery_service.h"

#include <fmt/format.h>

#include <chrono>
#include <future>
#include <vector>

#include "base/amounts.h"
#include "base/enums.h"
#include "base/times.h"
#include "hearth/v1/delivery.pb.h"
#include "server/api/services/page.h"

namespace hearth::server {
namespace {

std::string ClockText(absl::Duration time) { return FormatClock(absl::ToInt64Minutes(time)); }

v1::Route DescribeRoute(const DeliveryHealth& health, const alerting::Route& route) {
  v1::Route shown;
  shown.set_name(route.name);
  shown.mutable_teams()->Add(route.teams.begin(), route.teams.end());
  shown.mutable_residents()->Add(route.residents.begin(), route.residents.end());
  for (const v1::AlertCategory category : route.categories) {
    shown.add_categories(EnumWord(v1::AlertCategory_descriptor(), category));
  }
  shown.set_min_severity(EnumWord(v1::AlertSeverity_descriptor(), route.min_severity));
  const auto describe = [&](const std::string& name) {
    return health.Describe(health.config().recipients.at(name));
  };
  for (const std::string& name : route.to) *shown.add_recipients() = describe(name);
  for (const std::string& name : route.escalate_to) *shown.add_second_contacts() = describe(name);
  if (!route.escalate_to.empty()) *shown.mutable_escalate_after() = ToProto(route.escalate_after);
  if (route.quiet_hours) {
    shown.set_quiet_hours(ClockText(route.quiet_hours->start) + "-" +
                          ClockText(route.quiet_hours->end));
  }
  if (route.digest) shown.set_digest_time(ClockText(*route.digest));
  if (route.zone) shown.set_timezone(route.zone->name());
  return shown;
}

absl::StatusOr<v1::ListRoutesResponse> ListRoutes(const DeliveryHealth& health,
                                                  const v1::ListRoutesRequest& request) {
  ASSIGN_OR_RETURN(const int size, PageSize(request.page_size()));
  v1::ListRoutesResponse response;
  if (request.page_token().empty()) {
    *response.mutable_problems() = health.Summary().problems();
  }
  const auto& routes = health.config().routes;
  Page page(size);
  for (auto next = routes.lower_bound(request.page_token()); next != routes.end(); ++next) {
    v1::Route route = DescribeRoute(health, next->second);
    if (!page.Admit(route)) {
      response.set_next_page_token(next->first);
      break;
    }
    *response.add_routes() = std::move(route);
  }
  return response;
}

absl::StatusOr<const alerting::Route*> FindRoute(const DeliveryHealth& health,
                                                 const std::string& name) {
  const auto& routes = health.config().routes;
  if (routes.empty()) return absl::FailedPreconditionError(health.Summary().problems(0));
  const auto found = routes.find(name);
  if (found != routes.end()) return &found->second;
  return absl::NotFoundError(fmt::format("there is no route \"{:.200}\"", name));
}

absl::StatusOr<v1::ConfirmRouteResponse> ConfirmRoute(Outbox& outbox,
                                                      const v1::ConfirmRouteRequest& request,
                                                      Changes& changes) {
  const auto health = outbox.health();
  ASSIGN_OR_RETURN(const alerting::Route* const route, FindRoute(*health, request.route()));
  if (!route->residents.contains(request.resident())) {
    return absl::FailedPreconditionError(
        fmt::format("the route \"{}\" does not list the resident \"{:.200}\"", route->name,
                    request.resident()));
  }
  ASSIGN_OR_RETURN(const alerting::Names freed, outbox.ConfirmRoute(*route, request.resident()));
  v1::ConfirmRouteResponse response;
  for (const std::string& name : freed) {
    response.add_recipients(name);
    changes.push_back({fmt::format("recipients[{}].told", name), "false", "true"});
  }
  return response;
}

absl::StatusOr<std::vector<alerting::Recipient>> WaysToStaff(const alerting::DeliveryConfig& config,
                                                             const alerting::Staffing& staffing,
                                                             const std::string& name) {
  const v1::StaffMember* const member = staffing.Member(name);
  if (member == nullptr) {
    return absl::NotFoundError(fmt::format("there is no member of staff \"{:.200}\"", name));
  }
  std::vector<alerting::Recipient> ways;
  for (const v1::Address& way : alerting::WaysTo(config, *member)) {
    if (auto to = RecipientAt(config, name, way)) ways.push_back(*std::move(to));
  }
  if (!ways.empty()) return ways;
  return absl::FailedPreconditionError(
      fmt::format("{} has no address that the config file has a server for", name));
}

absl::Status TestRoute(Outbox& outbox, const StaffBook& staff, Exchange& exchange) {
  v1::TestRouteRequest request;
  RETURN_IF_ERROR(exchange.Read(request).status());
  if (!request.staff().empty() && !request.route().empty()) {
    return absl::InvalidArgumentError("test a route or a member of staff, not both");
  }
  const auto health = outbox.health();
  std::vector<alerting::Recipient> of_staff;
  std::vector<const alerting::Recipient*> recipients;
  if (!request.staff().empty()) {
    ASSIGN_OR_RETURN(of_staff, WaysToStaff(health->config(), *staff.Now(), request.staff()));
    for (const alerting::Recipient& to : of_staff) recipients.push_back(&to);
  } else {
    ASSIGN_OR_RETURN(const alerting::Route* const route, FindRoute(*health, request.route()));
    for (const std::string& name : route->Recipients()) {
      recipients.push_back(&health->config().recipients.at(name));
    }
  }

  std::stop_source caller_gone;
  std::vector<std::future<std::string>> errors;
  errors.reserve(recipients.size());
  for (const alerting::Recipient* to : recipients) {
    errors.push_back(std::async(std::launch::async, [&, to] {
      return outbox.SendTest(*health, *to, request.route(), caller_gone.get_token());
    }));
  }
  v1::TestRouteResponse response;
  for (size_t i = 0; i < recipients.size(); ++i) {
    while (errors[i].wait_for(std::chrono::milliseconds(200)) != std::future_status::ready) {
      if (exchange.IsCancelled()) caller_gone.request_stop();
    }
    v1::RouteTest& test = *response.add_tests();
    test.set_route(request.route());
    test.set_error(errors[i].get());
    *test.mutable_recipient() = health->Describe(*recipients[i]);
  }
  exchange.Write(response);
  return absl::OkStatus();
}

}  // namespace

void AddDeliveryService(Api& api, Outbox& outbox, const StaffBook& staff) {
  api.Unary<v1::GetDeliveryHealthRequest, v1::DeliveryHealth>(
      [&](const Caller& caller, const v1::GetDeliveryHealthRequest&) {
        v1::DeliveryHealth health = outbox.health()->Summary();
        if (caller.role() == v1::ROLE_ADMINISTRATOR) return health;
        // The details name other teams' people.
        v1::DeliveryHealth told;
        told.set_routes(health.routes());
        told.set_reaches_staff(health.reaches_staff());
        const bool is_urgent_only = health.routes() == 0 && health.reaches_staff();
        if (is_urgent_only) told.add_problems("Only urgent alerts are sent to anyone.");
        // A route that names nobody keeps no alert from anyone.
        if (health.problems_size() >
            (is_urgent_only || health.routes_with_unknown_names() > 0 ? 1 : 0)) {
          told.add_problems("Some alerts are not being sent to anyone. Tell whoever runs Hearth.");
        }
        return told;
      });
  api.Unary<v1::ListRoutesRequest, v1::ListRoutesResponse>(
      [&](const Caller&, const v1::ListRoutesRequest& request) {
        return ListRoutes(*outbox.health(), request);
      });
  api.Edit<v1::ConfirmRouteRequest, v1::ConfirmRouteResponse>(
      [&](const Caller&, const v1::ConfirmRouteRequest& request, Changes& changes) {
        return ConfirmRoute(outbox, request, changes);
      });
  api.Add(*v1::TestRouteRequest::descriptor(),
          [&](const Caller&, Exchange& exchange) { return TestRoute(outbox, staff, exchange); });
}

}  // namespace hearth::server
