#include "server/records/alert_scope.h"

#include <algorithm>

#include "server/records/scope.h"

namespace hearth::server {

bool Concerns(const v1::Token& caller, const Residents& residents, const v1::Alert& alert) {
  const auto is_theirs = [&](const std::string& id) { return residents.FindFor(caller, id).ok(); };
  return SeesEveryone(caller) || is_theirs(alert.resident()) ||
         std::ranges::any_of(alert.homes(), is_theirs);
}

bool HideOthersHomes(const v1::Token& caller, const Residents& residents, v1::Alert& alert) {
  if (SeesEveryone(caller)) return false;
  auto& homes = *alert.mutable_homes();
  const auto is_hidden = [&](const std::string& id) { return !residents.FindFor(caller, id).ok(); };
  const auto hidden = std::remove_if(homes.begin(), homes.end(), is_hidden);
  if (hidden == homes.end()) return false;
  homes.erase(hidden, homes.end());
  alert.set_shared(true);
  alert.clear_assignee();
  for (v1::AlertEntry& entry : *alert.mutable_history()) {
    if (entry.author().empty() || entry.author() == caller.name()) continue;
    entry.set_author("someone else");
    entry.clear_text();
  }
  return true;
}

}  // namespace hearth::server
