#include "server/api/people/team_removal.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <vector>

#include "alerting/people/rota.h"
#include "server/records/people/people_checks.h"
#include "server/records/scope.h"
#include "server/records/validation.h"

namespace hearth::server {
namespace {

std::vector<v1::Token> TokensOfTeam(const Tokens& tokens, const std::string& team) {
  std::vector<v1::Token> all = tokens.List();
  std::erase_if(all, [&](auto& token) { return std::ranges::count(token.teams(), team) == 0; });
  return all;
}

using TeamNames = google::protobuf::RepeatedPtrField<std::string>;

TeamNames TeamsAfter(const TeamNames& teams, const std::string& dropped, const std::string& added) {
  std::set<std::string> after(teams.begin(), teams.end());
  after.erase(dropped);
  after.insert(added);
  return TeamNames(after.begin(), after.end());
}

}  // namespace

v1::DeleteTeamResponse TeamRemoval::WhatMoves(const std::string& team,
                                              const std::string& into) const {
  v1::DeleteTeamResponse moving;
  for (const HomePtr& home : residents_.List()) {
    if (home->resident.team() == team) moving.add_residents(home->resident.id());
  }
  const auto staffing = book_.Now();
  for (const auto& [name, member] : staffing->staff) {
    if (IsInTeam(member, team)) moving.add_staff(name);
  }
  const std::map<std::string, int> counts = residents_.CountByTeam();
  for (const v1::Token& token : tokens_.List()) {
    const bool sees_old = SeesTeam(token, team);
    if (sees_old != SeesTeam(token, into) && counts.contains(sees_old ? into : team)) {
      moving.add_tokens_that_see_more(token.name());
    }
  }
  return moving;
}

absl::Status TeamRemoval::CheckRoutes(const std::string& team, const std::string& into) const {
  const auto config = outbox_.config();
  for (const auto& [name, route] : config->routes) {
    if (route.teams.contains(team) && !route.teams.contains(into)) {
      return absl::FailedPreconditionError(fmt::format(
          "the config file's route \"{}\" would lose these residents; first add \"{}\" to its "
          "teams, and reload",
          name, into));
    }
  }
  return absl::OkStatus();
}

// It takes many writes. In this order nobody loses sight of a resident or goes without a rota on
// the way, and after a failure the same request finishes it.
absl::Status TeamRemoval::Move(const std::string& team, const std::string& into,
                               const v1::DeleteTeamResponse& moving) {
  const auto edit_tokens = [&](const std::string& dropped) -> absl::Status {
    for (const v1::Token& token : TokensOfTeam(tokens_, team)) {
      v1::SetTokenTeamsRequest request;
      request.set_name(token.name());
      *request.mutable_teams() = TeamsAfter(token.teams(), dropped, into);
      RETURN_IF_ERROR(tokens_.SetTeams(request).status());
    }
    return absl::OkStatus();
  };
  const auto edit_staff = [&](alerting::Staffing& staffing, const std::string& dropped) {
    for (auto& [name, member] : staffing.staff) {
      if (IsInTeam(member, team))
        *member.mutable_teams() = TeamsAfter(member.teams(), dropped, into);
    }
  };
  const auto join_new = [&](alerting::Staffing& staffing) {
    edit_staff(staffing, "");
    const v1::Team* old = staffing.Team(team);
    const v1::Team* kept = staffing.Team(into);
    if (old != nullptr &&
        (kept == nullptr || (!alerting::HasRota(*kept) && alerting::HasRota(*old)))) {
      (staffing.teams[into] = *old).set_name(into);
    }
    return absl::OkStatus();
  };
  const auto move_resident = [&](v1::Resident& resident) {
    if (resident.team() == team) resident.set_team(into);
    return absl::OkStatus();
  };
  const auto leave_old = [&](alerting::Staffing& staffing) {
    edit_staff(staffing, team);
    staffing.teams.erase(team);
    return absl::OkStatus();
  };
  if (!into.empty()) {
    RETURN_IF_ERROR(edit_tokens(""));
    RETURN_IF_ERROR(book_.Edit(join_new).status());
    for (const std::string& id : moving.residents()) {
      RETURN_IF_ERROR(writer_.Edit(id, move_resident).status());
    }
    RETURN_IF_ERROR(edit_tokens(team));
  }
  return book_.Edit(leave_old).status();
}

absl::StatusOr<v1::DeleteTeamResponse> TeamRemoval::Run(const Caller& caller,
                                                        const v1::DeleteTeamRequest& request,
                                                        Changes& changes) {
  ASSIGN_OR_RETURN(const std::string team, directory_.KnownTeam(caller, request.name()));
  ASSIGN_OR_RETURN(std::string into, directory_.SpellTeam(caller, request.merge_into()));
  if (into == team) into = request.merge_into();  // It is to be spelt another way.
  if (into == team) return absl::InvalidArgumentError("a team cannot be merged into itself");
  v1::DeleteTeamResponse moving = WhatMoves(team, into);
  if (!into.empty()) {
    if (!directory_.TeamsOf(caller).contains(into)) RETURN_IF_ERROR(CheckNewTeam(into));
    RETURN_IF_ERROR(CheckRoutes(team, into));
  } else if (const size_t tokens = TokensOfTeam(tokens_, team).size();
             tokens > 0 || !moving.residents().empty() || !moving.staff().empty()) {
    return absl::FailedPreconditionError(
        fmt::format("{} has {} residents, {} staff and {} tokens; merge it into another team", team,
                    moving.residents_size(), moving.staff_size(), tokens));
  }
  if (request.preview()) return moving;
  changes = {{"team", team, into}};
  RETURN_IF_ERROR(Move(team, into, moving));
  return moving;
}

}  // namespace hearth::server
