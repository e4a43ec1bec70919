#include "server/api/services/caseload_service.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <set>

#include "absl/strings/ascii.h"
#include "alerting/episodes/steps.h"
#include "alerting/wording/check_names.h"
#include "alerting/wording/phrases.h"
#include "base/amounts.h"
#include "base/enums.h"
#include "base/spelling.h"
#include "base/times.h"
#include "home/days/history.h"
#include "home/devices/roles.h"
#include "home/interpreter/life_events.h"
#include "server/api/calls/paging.h"
#include "server/api/services/name_search.h"
#include "server/engine/monitor/triage.h"
#include "server/records/alert_scope.h"

namespace hearth::server {
namespace {

// A row has room for this many besides its first.
constexpr int kMostOtherAlerts = 3;

v1::Alert Abridged(v1::Alert alert) {
  alert.clear_evidence();
  std::optional<v1::AlertEntry> worsened;
  for (v1::AlertEntry& entry : *alert.mutable_history()) {
    if (entry.kind() == v1::ALERT_ENTRY_KIND_WORSENED) worsened = std::move(entry);
  }
  alert.clear_history();
  if (worsened) {
    worsened->clear_evidence();
    *alert.add_history() = std::move(*worsened);
  }
  return alert;
}

std::string ReasonWhenAway(const Triaged& resident, absl::Time now) {
  const std::optional<Absence> absence = AbsenceAt(resident.home->resident, now);
  if (!absence) return "Back from being away.";
  std::string reason = absence->in_hospital ? "In hospital" : "Away";
  if (absence->expected_return < absl::InfiniteFuture()) {
    reason +=
        absl::FormatTime(", expected back %a %d %b", absence->expected_return, resident.home->zone);
  }
  return reason + ".";
}

std::string ReasonWhenFine(const v1::Resident& resident) {
  const auto& settings = resident.alert_settings().safety();
  const int64_t off = std::ranges::count_if(settings, &v1::SafetySetting::off);
  const int64_t changed =
      off > 0 ? off : std::ranges::count_if(settings, &v1::SafetySetting::has_limit);
  if (changed == 0) return "Nothing unusual has been seen.";
  return fmt::format("No alert, with {} {}.", FormatCount(changed, "safety check"),
                     off > 0 ? "turned off" : "on a fixed limit");
}

// What was seen, without the advice that follows: someone has dealt with that.
std::string ReasonWhenClosed(const v1::Alert& alert) {
  return fmt::format("Closed as {}, though it goes on: {}",
                     EnumWord(v1::AlertOutcome_descriptor(), alert.outcome()),
                     alerting::FirstSentence(alert.latest_summary()));
}

// `alert` is the resident's worst, active or not, and is empty if they have none.
std::string ReasonFor(const Triaged& resident, const v1::Alert& alert, absl::Time now) {
  const auto local = [&](absl::Time time) {
    return absl::FormatTime("%a %d %b %H:%M", time, resident.home->zone);
  };
  const ResidentStatus& seen = resident.status;
  switch (resident.standing) {
    case Standing::kNotChecked:
      if (seen.trouble.Any()) return seen.trouble.Describe();
      return "Hearth has not been able to check this home since it started.";
    case Standing::kNoData:
      if (seen.last_event == absl::InfinitePast()) return "Nothing has come from this home yet.";
      if (seen.last_sensor < 0) return "No sensor in this home has reported movement yet.";
      return fmt::format("Nothing has come from this home since {}{}.", local(seen.last_event),
                         resident.in_fleet_outage ? ", when many homes fell silent together" : "");
    case Standing::kNoMovement:
      return fmt::format("No movement since {}.", local(seen.last_movement));
    case Standing::kNotEvaluated:
      return "The daily look at the routine has failed or is overdue. Tell whoever runs Hearth.";
    case Standing::kQuietenedAlert:
    case Standing::kQuietenedLesserAlert:
      if (!alerting::IsActive(alert.state())) return ReasonWhenClosed(alert);
      return fmt::format("Snoozed until {}: {}", local(FromProto(alert.snoozed_until())),
                         alert.latest_summary());
    case Standing::kLearning:
      return fmt::format("Learning the routine: {} of {} days seen in the last 12 weeks.",
                         seen.observed_days, kProvisionalDays);
    case Standing::kAway:
      return ReasonWhenAway(resident, now);
    case Standing::kFine:
      return alert.id().empty() ? ReasonWhenFine(resident.home->resident) : ReasonWhenClosed(alert);
    case Standing::kNotMonitored:
      return resident.home->resident.monitoring() == v1::MONITORING_ENDED
                 ? "Monitoring has been ended."
                 : "Not monitored until live events arrive, or someone starts monitoring.";
    default:
      return alert.latest_summary();
  }
}

absl::StatusOr<v1::Case> DescribeCase(StatusBoard& board, const AlertBook& alerts,
                                      const Triaged& resident, absl::Time now) {
  const v1::Resident& person = resident.home->resident;
  v1::Alert alert;
  if (!resident.alerts.empty()) {
    ASSIGN_OR_RETURN(alert, alerts.Get(std::to_string(resident.alerts.front().number)));
  }
  v1::Case row;
  row.set_resident(person.id());
  row.set_display_name(person.display_name());
  row.set_team(person.team());
  row.set_timezone(person.timezone());
  row.set_state(resident.State());
  row.set_reason(ReasonFor(resident, alert, now));
  row.set_caveat(CaveatAt(person, now) + " " + alerting::SayChangedChecks(person.alert_settings()));
  absl::StripAsciiWhitespace(row.mutable_caveat());
  *row.mutable_unplaced_sensors() = UnplacedSensors(person);
  if (const ResidentStatus seen = board.FreshOf(resident.home); seen.last_sensor >= 0) {
    *row.mutable_last_movement_time() = ToProto(seen.last_movement);
    if (seen.last_sensor < person.sensors_size()) {
      row.set_last_room(person.sensors(seen.last_sensor).room());
    }
  }
  row.set_can_wait(resident.CanWait());
  for (const AlertBook::Brief& brief : resident.alerts) {
    const bool is_active = alerting::IsActive(brief.state);
    if (is_active && &brief == resident.LeadingAlert()) {
      row.set_assignee(brief.holder);
      *row.mutable_alert() = Abridged(alert);
    } else if ((is_active || brief.category == v1::ALERT_CATEGORY_SAFETY) &&
               row.other_alerts_size() < kMostOtherAlerts) {
      ASSIGN_OR_RETURN(v1::Alert other, alerts.Get(std::to_string(brief.number)));
      *row.add_other_alerts() = Abridged(std::move(other));
    }
  }
  row.set_active_alerts(static_cast<int>(
      std::ranges::count_if(resident.alerts, alerting::IsActive, &AlertBook::Brief::state)));
  const std::vector<int>& recent = resident.status.recent_activations;
  row.mutable_recent_activations()->Assign(recent.begin(), recent.end());
  return row;
}

bool PassesFilters(const Triaged& resident, const v1::ListCaseloadRequest& request,
                   const NameSearch& search, const std::string& assignee_key) {
  const v1::Resident& person = resident.home->resident;
  const auto is_theirs = [&](const AlertBook::Brief& alert) {
    return alerting::IsActive(alert.state) && NameKey(alert.holder) == assignee_key;
  };
  return (request.team().empty() || request.team() == person.team()) &&
         (request.resident().empty() || request.resident() == person.id()) &&
         search.Finds(person) &&
         (request.assignee().empty() || std::ranges::any_of(resident.alerts, is_theirs));
}

absl::StatusOr<v1::ListCaseloadResponse> ListCaseload(absl::Time now, const Residents& residents,
                                                      const AlertBook& alerts, StatusBoard& board,
                                                      const Caller& caller,
                                                      const v1::ListCaseloadRequest& request) {
  ASSIGN_OR_RETURN(const size_t size, PageSize(request.page_size()));
  ASSIGN_OR_RETURN(const uint64_t offset, ParsePosition(request.page_token(), 0));
  ASSIGN_OR_RETURN(const NameSearch search, NameSearch::For(request.query()));
  ASSIGN_OR_RETURN(Triage triage, TriageOf(residents.ListFor(caller), now, alerts, board));

  v1::ListCaseloadResponse response;
  *response.mutable_time() = ToProto(now);
  for (int state = 1; state <= v1::CaseState_MAX; ++state) {
    response.add_counts()->set_state(static_cast<v1::CaseState>(state));
  }
  std::set<std::string_view> teams;
  std::vector<const Triaged*> chosen;
  const std::string assignee_key = NameKey(request.assignee());
  for (const Triaged& resident : triage.residents) {
    if (!resident.home->resident.team().empty()) teams.insert(resident.home->resident.team());
    if (!PassesFilters(resident, request, search, assignee_key)) continue;
    v1::CaseCount& count = *response.mutable_counts(resident.State() - 1);
    count.set_residents(count.residents() + 1);
    if (request.state() == v1::CASE_STATE_UNSPECIFIED || request.state() == resident.State()) {
      chosen.push_back(&resident);
    }
  }
  for (const std::string_view team : teams) response.add_teams(std::string(team));
  for (v1::Alert& alert : triage.fleet_alerts) {
    if (!alerting::IsActive(alert.state()) || !Concerns(caller, residents, alert)) continue;
    HideOthersHomes(caller, residents, alert);
    *response.add_fleet_alerts() = Abridged(std::move(alert));
  }

  const size_t first = std::min<size_t>(offset, chosen.size());
  const size_t past = std::min(first + size, chosen.size());
  std::partial_sort(chosen.begin(), chosen.begin() + static_cast<ptrdiff_t>(past), chosen.end(),
                    [](const Triaged* a, const Triaged* b) { return IsWorse(*a, *b); });
  for (size_t i = first; i < past; ++i) {
    ASSIGN_OR_RETURN(*response.add_cases(), DescribeCase(board, alerts, *chosen[i], now));
  }
  if (past < chosen.size()) response.set_next_page_token(std::to_string(past));
  return response;
}

}  // namespace

void AddCaseloadService(Api& api, const Clock& clock, const Residents& residents,
                        const AlertBook& alerts, StatusBoard& board, const Directory& directory) {
  api.Unary<v1::ListCaseloadRequest, v1::ListCaseloadResponse>(
      [&](auto& caller,
          v1::ListCaseloadRequest request) -> absl::StatusOr<v1::ListCaseloadResponse> {
        ASSIGN_OR_RETURN(*request.mutable_team(), directory.SpellTeam(caller, request.team()));
        return ListCaseload(clock.Now(), residents, alerts, board, caller, request);
      });
}

}  // namespace hearth::server
