#include "server/api/services/follow_up_service.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "alerting/episodes/casework.h"
#include "alerting/episodes/follow_up.h"
#include "alerting/episodes/steps.h"
#include "alerting/people/rota.h"
#include "alerting/wording/check_names.h"
#include "base/times.h"
#include "server/api/services/page.h"
#include "server/engine/monitor/triage.h"
#include "server/records/alert_scope.h"
#include "server/records/scope.h"
#include "server/records/text.h"

namespace hearth::server {
namespace {

constexpr int kMostWaitingListed = 50;
constexpr int kMostHandedOver = 200;
constexpr int kMostEntriesHandedOver = 30;
constexpr absl::Duration kUsualShift = absl::Hours(12);
// Whoever has just come on duty wants the shift before their own.
constexpr absl::Duration kJustOnDuty = absl::Hours(2);
constexpr absl::Duration kShiftsAround = absl::Hours(48);

// The alerts that one caller asks about.
class Caseload {
 public:
  Caseload(const Residents& residents, const AlertBook& alerts, const Caller& caller,
           std::string team = "")
      : residents_(residents), alerts_(alerts), caller_(caller), team_(std::move(team)) {}

  // Nothing if it is not one of them, or has just been erased.
  absl::StatusOr<std::optional<v1::AlertOfHome>> Read(const AlertBook::Brief& brief) const {
    if (!brief.resident.empty() && !Holds(brief.resident)) return std::nullopt;
    absl::StatusOr<v1::Alert> read = alerts_.Get(std::to_string(brief.number));
    if (absl::IsNotFound(read.status())) return std::nullopt;
    v1::AlertOfHome item;
    ASSIGN_OR_RETURN(*item.mutable_alert(), std::move(read));
    v1::Alert& alert = *item.mutable_alert();
    if (const HomePtr home = residents_.FindListed(brief.resident)) {
      item.set_name(home->resident.display_name());
      item.set_timezone(home->resident.timezone());
    } else if (!Concerns(caller_, residents_, alert) ||
               !(team_.empty() ||
                 std::ranges::any_of(alert.homes(), [&](const auto& id) { return Holds(id); }))) {
      return std::nullopt;
    }
    item.set_title(alerting::TitleOfKind(alert.kind()));
    alert.set_assignee(alerting::WhoHas(alert));
    HideOthersHomes(caller_, residents_, alert);
    alert.clear_evidence();
    for (v1::AlertEntry& entry : *alert.mutable_history()) entry.clear_evidence();
    return item;
  }

 private:
  bool Holds(const std::string& resident) const {
    const HomePtr home = residents_.FindListed(resident);
    return home && Sees(caller_, home->resident) &&
           (team_.empty() || home->resident.team() == team_);
  }

  const Residents& residents_;
  const AlertBook& alerts_;
  const Caller& caller_;
  const std::string team_;
};

absl::StatusOr<v1::ListWaitingAlertsResponse> ListWaiting(const AlertBook& alerts,
                                                          const Caseload& caseload) {
  std::vector<AlertBook::Brief> waiting;
  alerts.VisitCurrent([&](const AlertBook::Brief& brief) {
    if (brief.WaitsForSomeone()) waiting.push_back(brief);
  });
  // The newest of each standing lead, since only the first are announced.
  std::ranges::sort(waiting, [](const AlertBook::Brief& a, const AlertBook::Brief& b) {
    return std::pair(StandingOfAlert(a), b.changed_at) <
           std::pair(StandingOfAlert(b), a.changed_at);
  });
  v1::ListWaitingAlertsResponse response;
  for (const AlertBook::Brief& brief : waiting) {
    ASSIGN_OR_RETURN(std::optional<v1::AlertOfHome> item, caseload.Read(brief));
    if (!item || item->alert().state() != v1::ALERT_STATE_OPEN) continue;  // Taken for their teams.
    response.set_total(response.total() + 1);
    if (response.total() > kMostWaitingListed) continue;
    v1::Alert& alert = *item->mutable_alert();
    const v1::AlertEntry news = alert.history(alerting::LatestNews(alert));
    alert.clear_history();
    *alert.add_history() = news;
    *response.add_alerts() = *std::move(item);
  }
  return response;
}

// Fills in the shifts, and returns when the one to hand over began.
absl::Time AddShifts(const v1::Team* team, absl::Time now, v1::Handover& handover) {
  absl::Time start = now - kUsualShift;
  if (team == nullptr || !alerting::HasRota(*team)) return start;
  handover.set_timezone(team->timezone());
  for (const alerting::RotaSpell& spell :
       alerting::SpellsOf(*team, now - kShiftsAround, now + kShiftsAround)) {
    v1::Spell& shift = *handover.add_shifts();
    *shift.mutable_start_time() = ToProto(spell.start);
    *shift.mutable_end_time() = ToProto(spell.end);
    shift.mutable_staff()->Assign(spell.staff.begin(), spell.staff.end());
    if (spell.start <= now - kJustOnDuty) start = spell.start;
    if (spell.start > now) break;
  }
  return start;
}

absl::Status AddAlerts(const AlertBook& alerts, const Caseload& caseload, v1::Handover& handover) {
  std::vector<AlertBook::Brief> briefs;
  const absl::Time start = FromProto(handover.start_time());
  alerts.VisitBriefs([&](const AlertBook::Brief& brief) {
    if (alerting::IsActive(brief.state) || brief.changed_at >= start) briefs.push_back(brief);
    return true;
  });
  const auto finished =
      std::ranges::partition(briefs, alerting::IsActive, &AlertBook::Brief::state);
  std::sort(briefs.begin(), finished.begin(), IsWorseAlert);
  std::ranges::sort(finished, std::greater(), &AlertBook::Brief::changed_at);
  Page page(2 * kMostHandedOver);
  for (const AlertBook::Brief& brief : briefs) {
    auto& list =
        alerting::IsActive(brief.state) ? *handover.mutable_open() : *handover.mutable_finished();
    if (list.size() == kMostHandedOver && handover.is_cut_short()) continue;
    ASSIGN_OR_RETURN(std::optional<v1::AlertOfHome> item, caseload.Read(brief));
    if (!item) continue;
    auto& history = *item->mutable_alert()->mutable_history();
    const auto first = std::find_if(
        history.begin() + std::max(history.size() - kMostEntriesHandedOver, 0), history.end(),
        [&](const v1::AlertEntry& entry) { return FromProto(entry.time()) >= start; });
    history.erase(history.begin(), first);
    if (list.size() < kMostHandedOver && page.Admit(*item)) {
      list.Add(*std::move(item));
    } else {
      handover.set_is_cut_short(true);
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<v1::Handover> GetHandover(absl::Time now, const Residents& residents,
                                         const alerting::Staffing& staffing,
                                         const AlertBook& alerts, const Caller& caller,
                                         const v1::GetHandoverRequest& request) {
  std::set<std::string> teams;
  for (const HomePtr& home : residents.List()) {
    if (Sees(caller, home->resident)) teams.insert(home->resident.team());
  }
  if (!request.team().empty() && !teams.contains(request.team())) {
    return absl::NotFoundError(
        fmt::format("you see no resident of a team \"{:.200}\"", request.team()));
  }
  if (FromProto(request.start_time()) > now) {
    return absl::InvalidArgumentError("the handover's start lies ahead");
  }
  v1::Handover handover;
  const std::string team =
      request.team().empty() && teams.size() == 1 ? *teams.begin() : request.team();
  const absl::Time shift_start = AddShifts(staffing.Team(team), now, handover);
  *handover.mutable_start_time() =
      request.has_start_time() ? request.start_time() : ToProto(shift_start);
  *handover.mutable_end_time() = ToProto(now);
  teams.erase("");
  handover.mutable_teams()->Assign(teams.begin(), teams.end());
  RETURN_IF_ERROR(AddAlerts(alerts, {residents, alerts, caller, request.team()}, handover));
  return handover;
}

absl::StatusOr<v1::LogAttemptResponse> LogAttempt(const Clock& clock, AlertDesk& desk,
                                                  const Caller& caller,
                                                  const v1::LogAttemptRequest& request,
                                                  Changes& changes) {
  RETURN_IF_ERROR(CheckName("the person", request.whom()));
  const auto log = [&](v1::Alert& alert) {
    if (alert.resident().empty()) {
      return absl::FailedPreconditionError(
          "this alert is about no one resident; add a note instead");
    }
    return alerting::LogAttempt(request, caller.name(), clock.Now(), alert);
  };
  ASSIGN_OR_RETURN(const v1::Alert alert, desk.Edit(request.alert(), log));
  v1::LogAttemptResponse response;
  *response.mutable_entry() = *alert.history().rbegin();
  changes.push_back({"attempt", "", response.entry().text()});
  return response;
}

}  // namespace

void AddFollowUpService(Api& api, const Clock& clock, const Residents& residents,
                        const StaffBook& staff, const AlertBook& alerts, AlertDesk& desk) {
  api.Unary<v1::ListWaitingAlertsRequest, v1::ListWaitingAlertsResponse>(
      [&](const Caller& caller, const auto&) {
        return ListWaiting(alerts, {residents, alerts, caller});
      });
  api.Edit<v1::LogAttemptRequest, v1::LogAttemptResponse>(
      [&](const Caller& caller, const auto& request, Changes& changes) {
        return LogAttempt(clock, desk, caller, request, changes);
      });
  api.Unary<v1::GetHandoverRequest, v1::Handover>([&](const Caller& caller, const auto& request) {
    return GetHandover(clock.Now(), residents, *staff.Now(), alerts, caller, request);
  });
}

}  // namespace hearth::server
