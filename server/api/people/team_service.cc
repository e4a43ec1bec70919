#include "server/api/people/team_service.h"

#include <fmt/core.h>

#include <algorithm>

#include "alerting/people/rota.h"
#include "base/spelling.h"
#include "base/times.h"
#include "server/api/calls/updates.h"
#include "server/api/services/page.h"
#include "server/records/people/people_checks.h"
#include "server/records/scope.h"
#include "server/records/validation.h"

namespace hearth::server {
namespace {

constexpr int kMostGapsListed = 20;
constexpr int kMostRotaDays = 92;
// Every edit copies them all.
constexpr size_t kMostTeamRecords = 1000;

v1::Spell SpellMessage(const alerting::RotaSpell& spell) {
  v1::Spell message;
  *message.mutable_start_time() = ToProto(spell.start);
  *message.mutable_end_time() = ToProto(spell.end);
  message.mutable_staff()->Assign(spell.staff.begin(), spell.staff.end());
  return message;
}

// A team that only its residents name has no record yet.
v1::Team RecordOrBlank(const alerting::Staffing& staffing, const Directory& directory,
                       const std::string& name) {
  if (const v1::Team* stored = staffing.Team(name)) return *stored;
  v1::Team team;
  team.set_name(name);
  team.set_timezone(directory.TeamZones()[name]);
  team.set_etag("0");
  return team;
}

void SummarizeRota(const v1::Team& team, absl::Time now, v1::TeamSummary& summary) {
  summary.set_has_rota(alerting::HasRota(team));
  for (const std::string& name : alerting::OnDuty(team, now)) summary.add_on_duty(name);
  for (const alerting::RotaSpell& gap : alerting::GapsAhead(team, now)) {
    if (summary.gaps_size() < kMostGapsListed) *summary.add_gaps() = SpellMessage(gap);
  }
}

absl::StatusOr<v1::ListTeamsResponse> ListTeams(absl::Time now, const Residents& residents,
                                                const Directory& directory, const StaffBook& book,
                                                const Caller& caller,
                                                const v1::ListTeamsRequest& request) {
  ASSIGN_OR_RETURN(const int size, PageSize(request.page_size()));
  const std::set<std::string> names = directory.TeamsOf(caller);
  std::map<std::string, std::vector<std::string>> spellings;
  for (const std::string& name : names) spellings[NameKey(name)].push_back(name);
  std::map<std::string, int> counts = residents.CountByTeam();
  std::map<std::string, std::string> zones = directory.TeamZones();
  const auto staffing = book.Now();
  v1::ListTeamsResponse response;
  Page page(size);
  for (auto name = names.upper_bound(request.page_token()); name != names.end(); ++name) {
    v1::TeamSummary summary;
    summary.set_name(*name);
    summary.set_timezone(zones[*name]);
    summary.set_residents(counts[*name]);
    for (const std::string& other : spellings[NameKey(*name)]) {
      if (other != *name) summary.add_spelt_alike(other);
    }
    if (const v1::Team* team = staffing->Team(*name)) SummarizeRota(*team, now, summary);
    if (!page.Admit(summary)) {
      response.set_next_page_token(response.teams().rbegin()->name());
      break;
    }
    *response.add_teams() = std::move(summary);
  }
  return response;
}

absl::StatusOr<v1::GetRotaResponse> GetRota(absl::Time now, const Directory& directory,
                                            const StaffBook& book, const Caller& caller,
                                            const v1::GetRotaRequest& request) {
  if (request.days() < 0 || request.days() > kMostRotaDays || !IsPlausible(request.start_time())) {
    return absl::InvalidArgumentError(
        fmt::format("ask for up to {} days, starting between 1970 and 2200", kMostRotaDays));
  }
  ASSIGN_OR_RETURN(const std::string name, directory.KnownTeam(caller, request.team()));
  v1::GetRotaResponse response;
  *response.mutable_team() = RecordOrBlank(*book.Now(), directory, name);
  const absl::Time from = request.has_start_time() ? FromProto(request.start_time()) : now;
  const absl::Duration length =
      request.days() == 0 ? alerting::kRotaNotice : request.days() * absl::Hours(24);
  for (const alerting::RotaSpell& spell :
       alerting::SpellsOf(response.team(), from, from + length)) {
    *response.add_spells() = SpellMessage(spell);
  }
  return response;
}

absl::StatusOr<v1::Team> SetTeam(absl::Time now, const Directory& directory, StaffBook& book,
                                 const Caller& caller, const v1::SetTeamRequest& request,
                                 Changes& changes) {
  const v1::Team& given = request.team();
  v1::Team before;
  std::string name;
  const auto change = [&](alerting::Staffing& staffing) -> absl::Status {
    ASSIGN_OR_RETURN(name, directory.SpellTeam(caller, given.name()));
    if (!SeesTeam(caller, name)) return directory.KnownTeam(caller, name).status();
    if (!directory.TeamsOf(caller).contains(name)) RETURN_IF_ERROR(CheckNewTeam(name));
    v1::Team team = RecordOrBlank(staffing, directory, name);
    RETURN_IF_ERROR(CheckEtag("the team", given.etag(), team.etag()));
    if (team.etag() != "0") before = team;
    RETURN_IF_ERROR(CopyMasked(given, request.update_mask(),
                               {"timezone", "shifts", "exceptions", "backups", "manager"}, team));
    if (team.timezone().empty()) {
      return absl::InvalidArgumentError("a team without residents needs a time zone");
    }
    RETURN_IF_ERROR(SettleTeam(staffing, now, team));
    staffing.teams[name] = std::move(team);
    if (staffing.teams.size() <= kMostTeamRecords) return absl::OkStatus();
    return absl::InvalidArgumentError(fmt::format("there are at most {} teams", kMostTeamRecords));
  };
  ASSIGN_OR_RETURN(const auto staffing, book.Edit(change));
  changes = ChangesBetween(before, staffing->teams.at(name));
  NameChanges("teams", name, changes);
  return staffing->teams.at(name);
}

}  // namespace

void AddTeamService(Api& api, const Clock& clock, const Residents& residents,
                    const Directory& directory, StaffBook& book, TeamRemoval& removal) {
  api.Unary<v1::ListTeamsRequest, v1::ListTeamsResponse>([&](auto& caller, auto& request) {
    return ListTeams(clock.Now(), residents, directory, book, caller, request);
  });
  api.Unary<v1::GetRotaRequest, v1::GetRotaResponse>([&](auto& caller, auto& request) {
    return GetRota(clock.Now(), directory, book, caller, request);
  });
  api.Edit<v1::SetTeamRequest, v1::Team>([&](auto& caller, auto& request, Changes& changes) {
    return SetTeam(clock.Now(), directory, book, caller, request, changes);
  });
  api.Edit<v1::DeleteTeamRequest, v1::DeleteTeamResponse>(
      [&](auto& caller, auto& request, Changes& changes) {
        return removal.Run(caller, request, changes);
      });
}

}  // namespace hearth::server
