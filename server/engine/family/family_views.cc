#include "server/engine/family/family_views.h"

#include <algorithm>

#include "alerting/episodes/steps.h"
#include "alerting/family/family_view.h"
#include "server/engine/monitor/triage.h"

namespace hearth::server {
namespace {

using alerting::Oversight;

// Two full rounds may be late.
constexpr absl::Duration kLongestUnchecked = absl::Minutes(15);

Oversight::Sight SightOf(const Triaged& resident, bool is_checked) {
  if (resident.home->resident.monitoring() != v1::MONITORING_ON) return Oversight::kNotMonitored;
  if (!is_checked || resident.standing == Standing::kNotChecked ||
      resident.standing == Standing::kNotEvaluated) {
    return Oversight::kNotChecked;
  }
  return resident.State() == v1::CASE_STATE_CANNOT_SEE ? Oversight::kNotHeard : Oversight::kInView;
}

Oversight OversightOf(const Triage& triage, bool is_checked) {
  const Triaged& resident = triage.residents.front();
  Oversight oversight{.sight = SightOf(resident, is_checked),
                      .team = Oversight::kNothingOpen,
                      .is_concern = resident.standing == Standing::kNoMovement};
  const auto note = [&](v1::AlertState state, v1::AlertCategory category) {
    oversight.team = state == v1::ALERT_STATE_OPEN ? Oversight::kTold : Oversight::kDealing;
    oversight.is_about_sensors = category == v1::ALERT_CATEGORY_EQUIPMENT;
  };
  for (const v1::Alert& alert : triage.fleet_alerts) {
    if (alerting::IsActive(alert.state()) &&
        std::ranges::count(alert.homes(), resident.home->resident.id()) > 0) {
      note(alert.state(), alert.category());
    }
  }
  const auto worst =
      std::ranges::find_if(resident.alerts, alerting::IsActive, &AlertBook::Brief::state);
  if (worst != resident.alerts.end()) note(worst->state, worst->category);
  for (const AlertBook::Brief& alert : resident.alerts) {
    if (alert.severity != v1::ALERT_SEVERITY_URGENT) continue;
    if (alert.category == v1::ALERT_CATEGORY_SAFETY) {
      oversight.is_concern |=
          alerting::IsActive(alert.state) || alert.outcome == v1::ALERT_OUTCOME_REAL;
    } else if (alert.category == v1::ALERT_CATEGORY_EQUIPMENT) {
      oversight.sight = std::max(oversight.sight, Oversight::kNotHeard);
    }
  }
  // Triage shows a lesser safety alert in place of this.
  if (resident.in_fleet_outage) oversight.sight = std::max(oversight.sight, Oversight::kNotHeard);
  return oversight;
}

}  // namespace

bool FamilyViews::IsChecked(const std::string& resident) const {
  const ResidentStatus status = board_.Of(resident);
  return !status.trouble.Any() &&
         absl::AbsDuration(clock_.Now() - status.last_checked) <= kLongestUnchecked;
}

v1::FamilyView FamilyViews::Of(const HomePtr& home) const {
  const absl::Time now = clock_.Now();
  const absl::StatusOr<Triage> triage = TriageOf({home}, now, alerts_, board_);
  if (!triage.ok()) return alerting::ViewUnread(*home, {}, now);
  Oversight oversight = OversightOf(*triage, IsChecked(home->resident.id()));
  if (oversight.sight == Oversight::kNotMonitored) {
    return alerting::ViewUnread(*home, oversight, now);
  }
  const auto present = summaries_.InterpreterAt(home, now + absl::Milliseconds(1));
  const auto week = summaries_.Lived(home, home->DateOf(now), alerting::kFamilyDays);
  if (present.ok() && week.ok()) return alerting::ViewForFamily(*present, *week, oversight, now);
  oversight.sight = Oversight::kNotChecked;
  return alerting::ViewUnread(*home, oversight, now);
}

}  // namespace hearth::server
