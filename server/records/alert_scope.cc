#include "server/records/alert_scope.h"

#include <algorithm>

#include "server/records/scope.h"

namespace hearth::server {

bool Concerns(const v1::Token& caller, const Residents& residents, const v1::Alert& alert) {
  const auto is_theirs = [&](const std::string& id) { return residents.FindFor(caller, id).ok(); };
  return SeesEveryone(caller) || is_theirs(alert.resident()) ||
         std::ranges::any_of(alert.homes(), is_theirs);
}

std::optional<alerting::TeamsPart> PartOf(const v1::Token& caller, const Residents& residents,
                                          const v1::Alert& alert) {
  if (SeesEveryone(caller)) return std::nullopt;
  alerting::TeamsPart part;
  for (const std::string& id : alert.homes()) {
    const HomePtr home = residents.FindListed(id);
    if (!home) continue;
    part.all.insert(home->resident.team());
    if (Sees(caller, home->resident)) part.own.insert(home->resident.team());
  }
  return part.own == part.all ? std::nullopt : std::optional(part);
}

void HideOthersHomes(const v1::Token& caller, const Residents& residents, v1::Alert& alert) {
  const std::optional<alerting::TeamsPart> part = PartOf(caller, residents, alert);
  if (!part) return;
  if (alert.state() == v1::ALERT_STATE_OPEN && alerting::IsTakenFor(part->own, alert)) {
    alert.set_state(v1::ALERT_STATE_ACKNOWLEDGED);
  }
  auto& homes = *alert.mutable_homes();
  const auto is_hidden = [&](const std::string& id) { return !residents.FindFor(caller, id).ok(); };
  homes.erase(std::remove_if(homes.begin(), homes.end(), is_hidden), homes.end());
  alert.set_shared(true);
  alert.clear_assignee();
  for (v1::AlertEntry& entry : *alert.mutable_history()) {
    if (entry.kind() == v1::ALERT_ENTRY_KIND_TAKEN) {
      const auto is_own = [&](const std::string& team) { return part->own.contains(team); };
      if (std::ranges::all_of(entry.teams(), is_own)) continue;
      entry.clear_teams();
      entry.clear_text();
    }
    if (entry.author().empty() || entry.author() == caller.name()) continue;
    entry.set_author("someone else");
    entry.clear_text();
  }
}

}  // namespace hearth::server
