#include "server/engine/monitor/triage.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "alerting/episodes/steps.h"
#include "alerting/watch/check.h"
#include "base/status_macros.h"
#include "base/times.h"
#include "home/days/history.h"
#include "home/interpreter/life_events.h"

namespace hearth::server {
namespace {

using Brief = AlertBook::Brief;

// A backstop for when checks are turned off or their alerts closed: longer than any night, so that
// such a silence is never shown as fine.
constexpr absl::Duration kLongestUnremarkedSilence = absl::Hours(14);

// Just after a start, a large fleet's safety checks take a while to reach every home. Triage does
// not do their work for more than this many.
constexpr int kMostFreshened = 500;
// Counting a home's days may mean summarising 12 weeks. The rest wait for the next triage.
constexpr int kMostCounted = 10;

// Such an alert lasts for weeks, and asks only to be known of.
bool IsOfHabit(const Brief& alert) {
  const std::string kind = absl::AsciiStrToUpper(alert.detector);
  return kind == alerting::kNightOutHabit.kind || kind == alerting::kOutOfBedHabit.kind;
}

// The count comes from the last evaluation, which may not have known of a move.
int DaysObservedInThisHome(const Triaged& resident, absl::Time now) {
  const Home& home = *resident.home;
  int64_t days = resident.status.observed_days;
  for (const v1::LifeEvent& event : home.resident.life_events()) {
    const absl::Time start = FromProto(event.start_time());
    if (event.kind() == v1::LIFE_EVENT_KIND_MOVE && start <= now) {
      days = std::min<int64_t>(days, home.DateOf(now) - home.DateOf(start));
    }
  }
  return static_cast<int>(days);
}

bool IsHubUnseen(const Triaged& resident) {
  return std::ranges::any_of(resident.alerts, [](const Brief& alert) {
    return alert.category == v1::ALERT_CATEGORY_EQUIPMENT &&
           alert.severity == v1::ALERT_SEVERITY_URGENT;
  });
}

Standing StandingWithoutAlerts(const Triaged& resident, absl::Time now) {
  const ResidentStatus& seen = resident.status;
  const v1::Resident& person = resident.home->resident;
  // Even for someone who is away, since their return would not be noticed.
  if (resident.in_fleet_outage || IsHubUnseen(resident)) return Standing::kNoData;
  if (AbsenceAt(person, now)) return Standing::kAway;
  if (seen.interpreted_etag.empty()) return Standing::kNotChecked;
  if (seen.last_sensor < 0 || now - seen.last_event > kLongestUnremarkedSilence) {
    return Standing::kNoData;
  }
  if (now - seen.last_movement > kLongestUnremarkedSilence) return Standing::kNoMovement;
  const absl::CivilDay since =
      std::max(seen.evaluated_date.value_or(absl::CivilDay()),
               resident.home->DateOf(FromProto(person.monitoring_start_time())));
  if (seen.evaluation_failed || resident.home->DateOf(now) - since > 1) {
    return Standing::kNotEvaluated;
  }
  return seen.observed_days < kProvisionalDays ? Standing::kLearning : Standing::kFine;
}

}  // namespace

Standing StandingOfAlert(const Brief& alert) {
  const bool is_safety = alert.category == v1::ALERT_CATEGORY_SAFETY;
  const bool is_urgent = alert.severity == v1::ALERT_SEVERITY_URGENT;
  if (!alerting::IsActive(alert.state)) {
    if (!is_safety || alert.outcome != v1::ALERT_OUTCOME_REAL) return Standing::kFine;
    if (is_urgent) return Standing::kQuietenedAlert;
    return IsOfHabit(alert) ? Standing::kFine : Standing::kQuietenedLesserAlert;
  }
  if (alert.category == v1::ALERT_CATEGORY_EQUIPMENT && is_urgent) return Standing::kUnseenAlert;
  if (alert.state == v1::ALERT_STATE_SNOOZED) {
    return is_safety ? Standing::kQuietenedAlert : Standing::kQuietenedLesserAlert;
  }
  if (alert.is_alarm) return Standing::kAlarm;
  if (!is_safety) return Standing::kLesserAlert;
  return is_urgent ? Standing::kUrgentSafetyAlert : Standing::kSafetyWarning;
}

bool IsWorseAlert(const Brief& a, const Brief& b) {
  const auto place = [](const Brief& alert) {
    return std::tuple(StandingOfAlert(alert), alert.state != v1::ALERT_STATE_OPEN, -alert.severity,
                      alert.category == v1::ALERT_CATEGORY_EQUIPMENT, alert.number);
  };
  return place(a) < place(b);
}

v1::CaseState Triaged::State() const {
  switch (standing) {
    case Standing::kUnseenAlert:
    case Standing::kNotChecked:
    case Standing::kNoData:
    case Standing::kNotEvaluated:
      return v1::CASE_STATE_CANNOT_SEE;
    case Standing::kLearning:
      return v1::CASE_STATE_LEARNING;
    case Standing::kAway:
      return v1::CASE_STATE_AWAY;
    case Standing::kFine:
      return v1::CASE_STATE_FINE;
    case Standing::kNotMonitored:
      return v1::CASE_STATE_NOT_MONITORED;
    default:
      return v1::CASE_STATE_NEEDS_ATTENTION;
  }
}

bool Triaged::CanWait() const {
  return standing == Standing::kLesserAlert || standing == Standing::kQuietenedLesserAlert;
}

const Brief* Triaged::LeadingAlert() const {
  return !alerts.empty() && standing != Standing::kFine &&
                 StandingOfAlert(alerts.front()) == standing
             ? &alerts.front()
             : nullptr;
}

absl::StatusOr<Triage> TriageOf(std::vector<HomePtr> homes, absl::Time now, const AlertBook& book,
                                StatusBoard& board) {
  Triage triage;
  ASSIGN_OR_RETURN(triage.fleet_alerts, book.Episodes("", absl::InfiniteFuture()));
  absl::flat_hash_map<std::string, absl::Time> outage_raised;
  for (const v1::Alert& alert : triage.fleet_alerts) {
    for (const std::string& home : alert.homes())
      outage_raised[home] = FromProto(alert.raised_at());
  }
  absl::flat_hash_map<std::string, std::vector<Brief>> alerts;
  book.VisitCurrent([&](const Brief& brief) { alerts[brief.resident].push_back(brief); });

  int freshened = 0;
  int counted = 0;
  triage.residents.reserve(homes.size());
  for (HomePtr& home : homes) {
    const std::string& id = home->resident.id();
    Triaged& resident = triage.residents.emplace_back(Triaged{std::move(home), board.Of(id)});
    if (const auto found = alerts.find(id); found != alerts.end()) {
      resident.alerts = std::move(found->second);
      std::ranges::sort(resident.alerts, IsWorseAlert);
    }
    if (const auto monitoring = resident.home->resident.monitoring();
        monitoring != v1::MONITORING_ON) {
      if (!resident.alerts.empty() && resident.alerts.front().is_alarm) {
        resident.standing = StandingOfAlert(resident.alerts.front());
        continue;
      }
      // The only other alert before monitoring starts is that the hub has never connected.
      if (monitoring != v1::MONITORING_NOT_STARTED || !IsHubUnseen(resident))
        resident.alerts.clear();
      resident.standing =
          resident.alerts.empty()
              ? Standing::kNotMonitored
              : std::min(StandingOfAlert(resident.alerts.front()), Standing::kNoData);
      continue;
    }
    if (now - resident.status.last_movement > kLongestUnremarkedSilence &&
        (resident.status.has_news || resident.status.interpreted_etag.empty()) &&
        ++freshened <= kMostFreshened) {
      resident.status = board.FreshOf(resident.home);
    }
    if (!resident.status.days_are_counted && ++counted <= kMostCounted &&
        board.CountDays(resident.home).ok()) {
      resident.status = board.Of(id);
    }
    const auto outage = outage_raised.find(id);
    resident.in_fleet_outage =
        outage != outage_raised.end() && resident.status.last_event < outage->second;
    resident.status.observed_days = DaysObservedInThisHome(resident, now);
    resident.standing = StandingWithoutAlerts(resident, now);
    if (!resident.alerts.empty()) {
      resident.standing = std::min(resident.standing, StandingOfAlert(resident.alerts.front()));
    }
  }
  return triage;
}

bool IsWorse(const Triaged& a, const Triaged& b) {
  if (a.standing != b.standing) return a.standing < b.standing;
  const Brief* first = a.LeadingAlert();
  const Brief* second = b.LeadingAlert();
  if (first != nullptr && second != nullptr) return IsWorseAlert(*first, *second);
  if (first != second) return first != nullptr;
  return a.home->resident.id() < b.home->resident.id();
}

}  // namespace hearth::server
