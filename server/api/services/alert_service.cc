#include "server/api/services/alert_service.h"

#include <algorithm>
#include <chrono>

#include "alerting/episodes/casework.h"
#include "alerting/episodes/steps.h"
#include "server/api/calls/paging.h"
#include "server/records/alert_scope.h"
#include "server/records/scope.h"
#include "server/records/text.h"

namespace hearth::server {
namespace {

// How often an idle watch looks whether its caller has gone, and tells them that it is alive.
constexpr absl::Duration kWatchPoll = absl::Milliseconds(250);
constexpr std::chrono::seconds kWatchKeepAlive(15);

absl::Status CheckFilter(const Backend& backend, const std::string& resident) {
  return resident.empty() ? absl::OkStatus() : backend.residents.Find(resident).status();
}

bool MaySee(const Backend& backend, const Caller& caller, const AlertBook::Brief& brief) {
  if (SeesEveryone(caller)) return true;
  if (!brief.resident.empty()) return backend.residents.FindFor(caller, brief.resident).ok();
  const absl::StatusOr<v1::Alert> alert = backend.alerts.Get(std::to_string(brief.number));
  return alert.ok() && Concerns(caller, backend.residents, *alert);
}

absl::StatusOr<v1::Alert> InFull(const Backend& backend, const Caller& caller,
                                 absl::StatusOr<v1::Alert> alert) {
  RETURN_IF_ERROR(alert.status());
  // The messages about the fleet go to other teams' people too.
  if (SeesEveryone(caller) || !alert->resident().empty()) {
    RETURN_IF_ERROR(backend.alerts.AddDeliveries(*alert));
  }
  HideOthersHomes(caller, backend.residents, *alert);
  return alert;
}

absl::StatusOr<v1::ListAlertsResponse> ListAlerts(const Backend& backend, const Caller& caller,
                                                  const v1::ListAlertsRequest& request) {
  RETURN_IF_ERROR(CheckFilter(backend, request.resident()));
  ASSIGN_OR_RETURN(const int size, PageSize(request.page_size()));
  ASSIGN_OR_RETURN(const uint64_t from, ParsePosition(request.page_token(), UINT64_MAX));
  std::vector<uint64_t> numbers;
  const uint64_t revision = backend.alerts.VisitBriefs([&](const AlertBook::Brief& brief) {
    if (brief.number <= from &&
        (request.resident().empty() || brief.resident == request.resident()) &&
        (!request.active_only() || alerting::IsActive(brief.state)) &&
        (request.category() == v1::ALERT_CATEGORY_UNSPECIFIED ||
         request.category() == brief.category) &&
        MaySee(backend, caller, brief)) {
      numbers.push_back(brief.number);
    }
    return std::ssize(numbers) <= size;
  });

  v1::ListAlertsResponse response;
  response.set_cursor(std::to_string(revision));
  size_t bytes = 0;
  for (const uint64_t number : numbers) {
    ASSIGN_OR_RETURN(v1::Alert alert, backend.alerts.Get(std::to_string(number)));
    HideOthersHomes(caller, backend.residents, alert);
    bytes += alert.ByteSizeLong();
    if (response.alerts_size() == size || (response.alerts_size() > 0 && bytes > kMostPageBytes)) {
      response.set_next_page_token(alert.id());
      break;
    }
    *response.add_alerts() = std::move(alert);
  }
  return response;
}

absl::Status WatchAlerts(const Backend& backend, const Caller& caller, Exchange& exchange) {
  v1::WatchAlertsRequest request;
  RETURN_IF_ERROR(exchange.Read(request).status());
  RETURN_IF_ERROR(CheckFilter(backend, request.resident()));
  ASSIGN_OR_RETURN(uint64_t cursor, ParsePosition(request.cursor(), 0));
  if (cursor > backend.alerts.revision()) {
    return absl::OutOfRangeError("the cursor is ahead of this store; watch again without one");
  }

  std::optional<std::chrono::steady_clock::time_point> caught_up;
  while (!exchange.IsCancelled()) {
    const auto changed =
        backend.alerts.ChangedAfter(cursor, 100, caught_up ? kWatchPoll : absl::ZeroDuration());
    for (const AlertBook::Brief& brief : changed) {
      cursor = brief.revision;
      if (!request.resident().empty() && brief.resident != request.resident()) continue;
      if (!MaySee(backend, caller, brief)) continue;
      absl::StatusOr<v1::Alert> alert = backend.alerts.Get(std::to_string(brief.number));
      if (absl::IsNotFound(alert.status())) continue;  // Just erased.
      v1::WatchAlertsResponse response;
      response.set_cursor(std::to_string(cursor));
      ASSIGN_OR_RETURN(*response.mutable_alert(), std::move(alert));
      HideOthersHomes(caller, backend.residents, *response.mutable_alert());
      // If it has changed again, it comes later in the order.
      if (response.alert().etag() != response.cursor()) continue;
      if (!exchange.Write(response)) return absl::CancelledError();
    }
    const auto now = std::chrono::steady_clock::now();
    if (changed.empty() && (!caught_up || now - *caught_up >= kWatchKeepAlive)) {
      caught_up = now;
      v1::WatchAlertsResponse response;
      response.set_cursor(std::to_string(cursor));
      if (!exchange.Write(response)) break;
    }
  }
  return absl::CancelledError();
}

absl::StatusOr<v1::Alert> WorkAlert(Backend& backend, const Caller& caller,
                                    const v1::WorkAlertRequest& request) {
  RETURN_IF_ERROR(CheckNote(request.note()));
  RETURN_IF_ERROR(CheckName("the assignee", request.assign()));
  return InFull(backend, caller, backend.alerts.Edit(request.alert(), [&](v1::Alert& alert) {
    if (v1::Alert seen = alert; request.action_case() != v1::WorkAlertRequest::ACTION_NOT_SET &&
                                HideOthersHomes(caller, backend.residents, seen)) {
      return absl::PermissionDeniedError(
          "this alert covers other teams' homes too, so you can only add a note");
    }
    return alerting::Work(request, caller.name(), backend.clock.Now(), alert);
  }));
}

}  // namespace

v1::GetDetectorPrecisionResponse CountOutcomes(
    const AlertBook& alerts, const std::function<bool(const AlertBook::Brief&)>& counts_in) {
  std::map<std::string, v1::DetectorPrecision> detectors;
  alerts.VisitBriefs([&](const AlertBook::Brief& brief) {
    if (!counts_in(brief)) return true;
    v1::DetectorPrecision& counts = detectors[brief.detector];
    counts.set_raised(counts.raised() + 1);
    counts.set_real(counts.real() + (brief.outcome == v1::ALERT_OUTCOME_REAL));
    counts.set_expected(counts.expected() + (brief.outcome == v1::ALERT_OUTCOME_EXPECTED));
    counts.set_false_alarms(counts.false_alarms() +
                            (brief.outcome == v1::ALERT_OUTCOME_FALSE_ALARM));
    return true;
  });
  v1::GetDetectorPrecisionResponse response;
  for (auto& [name, counts] : detectors) {
    counts.set_detector(name);
    const double right = counts.real() + counts.expected();
    if (const double judged = right + counts.false_alarms(); judged > 0) {
      counts.set_precision(right / judged);
    }
    *response.add_detectors() = std::move(counts);
  }
  return response;
}

void AddAlertService(Api& api, Backend& backend) {
  api.Unary<v1::GetAlertRequest, v1::Alert>([&](auto& caller, auto& request) {
    return InFull(backend, caller, backend.alerts.Get(request.alert()));
  });
  api.Unary<v1::ListAlertsRequest, v1::ListAlertsResponse>(
      [&](auto& caller, auto& request) { return ListAlerts(backend, caller, request); });
  api.Add(*v1::WatchAlertsRequest::descriptor(), [&](const Caller& caller, Exchange& exchange) {
    return WatchAlerts(backend, caller, exchange);
  });
  api.Unary<v1::WorkAlertRequest, v1::Alert>(
      [&](auto& caller, auto& request) { return WorkAlert(backend, caller, request); });
  api.Unary<v1::GetDetectorPrecisionRequest, v1::GetDetectorPrecisionResponse>(
      [&](auto& caller, auto&) {
        return CountOutcomes(backend.alerts,
                             [&](auto& brief) { return MaySee(backend, caller, brief); });
      });
}

}  // namespace hearth::server
