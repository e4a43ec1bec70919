#include "server/api/services/alert_service.h"

#include <algorithm>
#include <chrono>

#include "alerting/episodes/casework.h"
#include "alerting/safety/habit_offer.h"
#include "base/times.h"
#include "server/api/services/page.h"
#include "server/records/alert_filter.h"
#include "server/records/alert_scope.h"
#include "server/records/scope.h"
#include "server/records/text.h"

namespace hearth::server {
namespace {

// How often an idle watch looks whether its caller has gone, and tells them that it is alive.
constexpr absl::Duration kWatchPoll = absl::Milliseconds(250);
constexpr std::chrono::seconds kWatchKeepAlive(15);

bool IsMonitored(const Residents& residents, const v1::Alert& alert) {
  const auto home = residents.Find(alert.resident());
  return home.ok() && (*home)->resident.monitoring() == v1::MONITORING_ON;
}

absl::StatusOr<v1::Alert> InFull(absl::Time now, const Residents& residents,
                                 const AlertBook& alerts, const Caller& caller,
                                 absl::StatusOr<v1::Alert> alert) {
  RETURN_IF_ERROR(alert.status());
  RETURN_IF_ERROR(alerts.AddDeliveries(*alert));
  // The messages about the fleet go to other teams' people too.
  if (!SeesEveryone(caller) && alert->resident().empty()) {
    alert->set_delivered_count(static_cast<int>(
        std::ranges::count_if(alert->deliveries(), [](const v1::Delivery& delivery) {
          return delivery.state() == v1::DELIVERY_STATE_DELIVERED && !delivery.recipient().empty();
        })));
    alert->clear_deliveries();
  }
  *alert->mutable_longest_snooze() = ToProto(alerting::LongestSnooze(*alert));
  if (const auto home = residents.Find(alert->resident()); home.ok()) {
    alerting::OfferHabit(**home, now, *alert);
    alert->set_can_undo_accept(IsMonitored(residents, *alert) &&
                               alerting::CanUndoAccept(*alert, now));
  }
  HideOthersHomes(caller, residents, *alert);
  return alert;
}

absl::StatusOr<v1::ListAlertsResponse> ListAlerts(const Residents& residents,
                                                  const AlertBook& alerts,
                                                  const Directory& directory, const Caller& caller,
                                                  v1::ListAlertsRequest request) {
  ASSIGN_OR_RETURN(*request.mutable_team(), directory.TeamAsked(caller, request.team()));
  ASSIGN_OR_RETURN(const auto filter, AlertFilter::For(residents, alerts, caller, request));
  ASSIGN_OR_RETURN(const int size, PageSize(request.page_size()));
  ASSIGN_OR_RETURN(const uint64_t from, ParsePosition(request.page_token(), UINT64_MAX));
  std::vector<uint64_t> numbers;
  const uint64_t revision = alerts.VisitBriefs([&](const AlertBook::Brief& brief) {
    if (brief.number <= from && filter.Passes(brief)) numbers.push_back(brief.number);
    return std::ssize(numbers) <= size;
  });

  v1::ListAlertsResponse response;
  response.set_cursor(std::to_string(revision));
  Page page(size);
  for (const uint64_t number : numbers) {
    ASSIGN_OR_RETURN(v1::Alert alert, alerts.Get(std::to_string(number)));
    HideOthersHomes(caller, residents, alert);
    if (!page.Admit(alert)) {
      response.set_next_page_token(alert.id());
      break;
    }
    *response.add_alerts() = std::move(alert);
  }
  return response;
}

absl::Status WatchAlerts(const Residents& residents, const AlertBook& alerts, const Caller& caller,
                         Exchange& exchange) {
  v1::WatchAlertsRequest request;
  RETURN_IF_ERROR(exchange.Read(request).status());
  v1::ListAlertsRequest watched;
  watched.set_resident(request.resident());
  ASSIGN_OR_RETURN(const auto filter, AlertFilter::For(residents, alerts, caller, watched));
  ASSIGN_OR_RETURN(uint64_t cursor, ParsePosition(request.cursor(), 0));
  if (cursor > alerts.revision()) {
    return absl::OutOfRangeError("the cursor is ahead of this store; watch again without one");
  }

  std::optional<std::chrono::steady_clock::time_point> caught_up;
  while (!exchange.IsCancelled()) {
    const auto changed =
        alerts.ChangedAfter(cursor, 100, caught_up ? kWatchPoll : absl::ZeroDuration());
    for (const AlertBook::Brief& brief : changed) {
      cursor = brief.revision;
      if (!filter.Passes(brief)) continue;
      absl::StatusOr<v1::Alert> alert = alerts.Get(std::to_string(brief.number));
      if (absl::IsNotFound(alert.status())) continue;  // Just erased.
      v1::WatchAlertsResponse response;
      response.set_cursor(std::to_string(cursor));
      ASSIGN_OR_RETURN(*response.mutable_alert(), std::move(alert));
      HideOthersHomes(caller, residents, *response.mutable_alert());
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

absl::StatusOr<v1::Alert> WorkAlert(const Clock& clock, const Residents& residents,
                                    const AlertBook& alerts, AlertDesk& desk,
                                    const Directory& directory, const Caller& caller,
                                    v1::WorkAlertRequest request, Changes& changes) {
  RETURN_IF_ERROR(CheckNote(request.note()));
  RETURN_IF_ERROR(CheckName("the assignee", request.assign()));
  if (request.has_assign()) {
    ASSIGN_OR_RETURN(const v1::Alert alert, alerts.Get(request.alert()));
    ASSIGN_OR_RETURN(*request.mutable_assign(),
                     directory.SpellAssignee(caller, alert.resident(), request.assign()));
  }
  v1::Alert before;
  const auto work = [&](v1::Alert& alert) {
    before = alert;
    const std::optional<alerting::TeamsPart> part = PartOf(caller, residents, alert);
    if (part && !request.has_acknowledge() &&
        request.action_case() != v1::WorkAlertRequest::ACTION_NOT_SET) {
      return absl::PermissionDeniedError(
          "this alert covers other teams' homes too, so you can only acknowledge it for your "
          "own, or add a note");
    }
    if (request.has_undo_accept() && !IsMonitored(residents, alert)) {
      return absl::FailedPreconditionError("the resident is not monitored");
    }
    return alerting::Work(request, caller.name(), clock.Now(), alert, part);
  };
  ASSIGN_OR_RETURN(v1::Alert after, desk.Edit(request.alert(), work));
  // The history would say the same again, but for the note.
  *before.mutable_history() = after.history();
  changes = ChangesBetween(before, after);
  if (!request.note().empty()) changes.push_back({"note", "", request.note()});
  return InFull(clock.Now(), residents, alerts, caller, std::move(after));
}

}  // namespace

void AddAlertService(Api& api, const Clock& clock, const Residents& residents,
                     const AlertBook& alerts, AlertDesk& desk, const Directory& directory) {
  api.Unary<v1::GetAlertRequest, v1::Alert>([&](auto& caller, auto& request) {
    return InFull(clock.Now(), residents, alerts, caller, alerts.Get(request.alert()));
  });
  api.Unary<v1::ListAlertsRequest, v1::ListAlertsResponse>([&](auto& caller, auto& request) {
    return ListAlerts(residents, alerts, directory, caller, request);
  });
  api.Add(*v1::WatchAlertsRequest::descriptor(), [&](const Caller& caller, Exchange& exchange) {
    return WatchAlerts(residents, alerts, caller, exchange);
  });
  api.Edit<v1::WorkAlertRequest, v1::Alert>([&](auto& caller, auto& request, Changes& changes) {
    return WorkAlert(clock, residents, alerts, desk, directory, caller, request, changes);
  });
  api.Unary<v1::GetDetectorPrecisionRequest, v1::GetDetectorPrecisionResponse>(
      [&](auto& caller, auto&) -> absl::StatusOr<v1::GetDetectorPrecisionResponse> {
        ASSIGN_OR_RETURN(const auto filter, AlertFilter::For(residents, alerts, caller, {}));
        return alerts.CountOutcomes([&](auto& brief) { return filter.Passes(brief); });
      });
}

}  // namespace hearth::server
