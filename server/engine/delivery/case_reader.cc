#include "server/engine/delivery/case_reader.h"

#include <algorithm>
#include <utility>

namespace hearth::server {

alerting::Case CaseReader::CaseOf(v1::Alert alert) const {
  alerting::Case about{std::move(alert)};
  const std::string& resident = about.alert.resident();
  const auto add = [&](const std::string& id) {
    if (HomePtr home = residents_.FindListed(id)) about.homes.push_back(std::move(home));
  };
  if (resident.empty()) {
    std::ranges::for_each(about.alert.homes(), add);
  } else {
    add(resident);
  }
  for (const auto& home : about.homes) {
    const std::string& id = home->resident.id();
    for (const std::string& recipient : ties_.BarredFrom(id)) about.barred[recipient].insert(id);
  }
  if (about.alert.severity() != v1::ALERT_SEVERITY_URGENT) return about;

  // Contacts that cannot be read must not keep the alert from the staff.
  const v1::Details details =
      resident.empty() ? v1::Details() : details_.Get(resident).value_or(v1::Details());
  const auto staffing = staff_.Now();
  for (const std::string& team : about.Teams()) {
    alerting::Ladder ladder = alerting::LadderOf(config_, *staffing, team, details, clock_.Now());
    if (!ladder.empty()) about.ladders.push_back(std::move(ladder));
  }
  return about;
}

}  // namespace hearth::server
