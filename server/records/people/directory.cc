#include "server/records/people/directory.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/spelling.h"
#include "base/status_macros.h"
#include "server/records/scope.h"
#include "server/records/text.h"

namespace hearth::server {
namespace {

// NOT_FOUND lists what there is to choose from.
absl::StatusOr<std::string> ChooseName(std::string_view what, const std::set<std::string>& names,
                                       const std::string& typed) {
  if (names.contains(typed)) return typed;
  RETURN_IF_ERROR(CheckLine("the name", typed));
  const std::string key = NameKey(typed);
  std::vector<std::string> alike;
  std::ranges::copy_if(names, std::back_inserter(alike),
                       [&](const std::string& name) { return NameKey(name) == key; });
  if (alike.size() == 1) return alike.front();
  if (!alike.empty()) {
    return absl::InvalidArgumentError(fmt::format(
        "\"{}\" could be \"{}\"; spell it as one of those", typed, fmt::join(alike, "\" or \"")));
  }
  const std::string all = fmt::format("{}", fmt::join(names, ", "));
  return absl::NotFoundError(fmt::format("\"{}\" is not one of {}: {:.500}", typed, what,
                                         all.empty() ? "there are none yet" : all));
}

}  // namespace

std::set<std::string> Directory::TeamsOf(const v1::Token& caller) const {
  if (!SeesEveryone(caller)) return {caller.teams().begin(), caller.teams().end()};
  std::set<std::string> teams;
  for (const auto& [team, count] : residents_.CountByTeam()) teams.insert(team);
  const auto staffing = staff_.Now();
  for (const auto& [team, record] : staffing->teams) teams.insert(team);
  for (const auto& [name, member] : staffing->staff) {
    teams.insert(member.teams().begin(), member.teams().end());
  }
  teams.erase("");
  return teams;
}

absl::StatusOr<std::string> Directory::KnownTeam(const v1::Token& caller,
                                                 const std::string& typed) const {
  return ChooseName("the teams", TeamsOf(caller), typed);
}

absl::StatusOr<std::string> Directory::SpellTeam(const v1::Token& caller,
                                                 const std::string& typed) const {
  if (typed.empty()) return typed;
  absl::StatusOr<std::string> team = KnownTeam(caller, typed);
  if (absl::IsNotFound(team.status()) && SeesEveryone(caller)) {
    // A team's tokens may be made before its first resident.
    std::set<std::string> awaited;
    for (const v1::Token& token : tokens_.List()) {
      awaited.insert(token.teams().begin(), token.teams().end());
    }
    team = ChooseName("the teams", awaited, typed);
  }
  return absl::IsNotFound(team.status()) ? typed : team;
}

std::map<std::string, std::string> Directory::TeamZones() const {
  std::map<std::string, std::string> zones = residents_.CommonestZones();
  const auto staffing = staff_.Now();
  for (const auto& [team, record] : staffing->teams) zones[team] = record.timezone();
  return zones;
}

v1::ListAssigneesResponse Directory::Assignees(const v1::Token& caller,
                                               const std::string& resident) const {
  const HomePtr home = residents_.FindListed(resident);
  const auto is_concerned = [&](const std::string& team) {
    // Any member of staff may look after someone who is in no team.
    return home && !home->resident.team().empty() ? team == home->resident.team()
                                                  : SeesTeam(caller, team);
  };
  const auto staffing = staff_.Now();
  std::map<std::string, std::string> by_key;
  for (const auto& [name, member] : staffing->staff) {
    if (member.teams().empty() ? is_concerned("")
                               : std::ranges::any_of(member.teams(), is_concerned)) {
      by_key[NameKey(name)] = name;
    }
  }
  std::set<std::string> names;
  for (const v1::Token& token : tokens_.List()) {
    if (token.role() != v1::ROLE_COORDINATOR && token.role() != v1::ROLE_ADMINISTRATOR) continue;
    if (!tokens_.CheckWorks(token).ok()) continue;
    if (home ? Sees(token, home->resident)
             : SeesEveryone(token) || std::ranges::any_of(token.teams(), is_concerned)) {
      // The token's spelling, by which its holder finds what is theirs.
      names.insert(token.name());
      by_key.erase(NameKey(token.name()));
    }
  }
  for (const auto& [key, name] : by_key) names.insert(name);
  v1::ListAssigneesResponse assignees;
  assignees.mutable_names()->Assign(names.begin(), names.end());
  assignees.set_takes_any_name(staffing->staff.empty());
  return assignees;
}

absl::StatusOr<std::string> Directory::SpellAssignee(const v1::Token& caller,
                                                     const std::string& resident,
                                                     const std::string& typed) const {
  if (typed.empty()) return typed;
  const v1::ListAssigneesResponse assignees = Assignees(caller, resident);
  absl::StatusOr<std::string> name = ChooseName(
      "the staff who can take it", {assignees.names().begin(), assignees.names().end()}, typed);
  if (!absl::IsNotFound(name.status())) return name;
  if (assignees.takes_any_name()) return typed;
  return absl::InvalidArgumentError(name.status().message());
}

}  // namespace hearth::server
