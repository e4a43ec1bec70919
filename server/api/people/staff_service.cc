#include "server/api/people/staff_service.h"

#include <fmt/core.h>

#include <algorithm>

#include "server/api/calls/updates.h"
#include "server/api/services/page.h"
#include "server/records/people/people_checks.h"
#include "server/records/scope.h"
#include "server/records/text.h"
#include "server/records/validation.h"

namespace hearth::server {
namespace {

// Every edit copies them all.
constexpr size_t kMostStaff = 10'000;

v1::StaffMember ShownTo(const Caller& caller, v1::StaffMember member) {
  member.clear_ntfy_topic();
  auto& teams = *member.mutable_teams();
  const auto is_others = [&](const std::string& team) { return !SeesTeam(caller, team); };
  teams.erase(std::remove_if(teams.begin(), teams.end(), is_others), teams.end());
  return member;
}

bool SeesMember(const Caller& caller, const v1::StaffMember& member) {
  return SeesEveryone(caller) ||
         std::ranges::any_of(member.teams(), [&](auto& team) { return SeesTeam(caller, team); });
}

// Whoever changes a number decides where the alerts of all that person's teams go.
absl::Status CheckMayChange(const Caller& caller, const v1::StaffMember& member) {
  const auto is_own = [&](const std::string& team) { return SeesTeam(caller, team); };
  if (SeesMember(caller, member) && std::ranges::all_of(member.teams(), is_own)) {
    return absl::OkStatus();
  }
  return absl::PermissionDeniedError(
      "you can only change staff who are in your teams and no other");
}

absl::StatusOr<v1::ListStaffResponse> ListStaff(const Directory& directory, const StaffBook& book,
                                                const Caller& caller,
                                                const v1::ListStaffRequest& request) {
  ASSIGN_OR_RETURN(const int size, PageSize(request.page_size()));
  std::string team;
  if (!request.team().empty()) {
    ASSIGN_OR_RETURN(team, directory.KnownTeam(caller, request.team()));
  }
  const auto staffing = book.Now();
  v1::ListStaffResponse response;
  Page page(size);
  for (auto it = staffing->staff.upper_bound(request.page_token()); it != staffing->staff.end();
       ++it) {
    const v1::StaffMember& member = it->second;
    if (team.empty() ? !SeesMember(caller, member) : !IsInTeam(member, team)) continue;
    if (!page.Admit(member)) {
      response.set_next_page_token(response.staff().rbegin()->name());
      break;
    }
    *response.add_staff() = ShownTo(caller, member);
  }
  return response;
}

// The record as it is, or a new one.
absl::StatusOr<v1::StaffMember> MemberToSet(const alerting::Staffing& staffing,
                                            const Caller& caller, const v1::StaffMember& given) {
  RETURN_IF_ERROR(CheckLine("the name", given.name()));
  if (const v1::StaffMember* stored = MemberNamed(staffing, given.name())) {
    RETURN_IF_ERROR(CheckMayChange(caller, *stored));
    if (given.etag() != "0") return *stored;
    return absl::AlreadyExistsError(fmt::format("{} is on the staff already", stored->name()));
  }
  if (staffing.staff.size() >= kMostStaff) {
    return absl::InvalidArgumentError(fmt::format("there are at most {} staff", kMostStaff));
  }
  v1::StaffMember member;
  member.set_name(given.name());
  member.set_etag("0");
  if (caller.teams_size() == 1) member.add_teams(caller.teams(0));
  return member;
}

absl::StatusOr<v1::StaffMember> SetStaffMember(absl::Time now, const Directory& directory,
                                               StaffBook& book, const Caller& caller,
                                               const v1::SetStaffMemberRequest& request,
                                               Changes& changes) {
  const v1::StaffMember& given = request.member();
  v1::StaffMember before;
  v1::StaffMember member;
  const auto change = [&](alerting::Staffing& staffing) -> absl::Status {
    ASSIGN_OR_RETURN(member, MemberToSet(staffing, caller, given));
    if (member.etag() != "0") before = member;
    RETURN_IF_ERROR(CheckEtag("this member of staff", given.etag(), member.etag()));
    RETURN_IF_ERROR(CopyMasked(given, request.update_mask(),
                               {"teams", "mobile", "email", "ntfy_topic"}, member));
    RETURN_IF_ERROR(CheckTeamCount(member.teams_size()));
    for (std::string& team : *member.mutable_teams()) {
      ASSIGN_OR_RETURN(team, directory.KnownTeam(caller, team));
    }
    const std::string zone = member.teams().empty() ? "" : directory.TeamZones()[member.teams(0)];
    RETURN_IF_ERROR(SettleMember(zone, member));
    RETURN_IF_ERROR(CheckMayChange(caller, member));
    staffing.staff[member.name()] = member;
    return CheckNotMissed(staffing, member.name(), now);
  };
  ASSIGN_OR_RETURN(const auto staffing, book.Edit(change));
  changes = ChangesBetween(ShownTo(caller, before), ShownTo(caller, member));
  if (before.ntfy_topic() != member.ntfy_topic()) {
    changes.push_back(
        ChangeOfSecret("ntfy_topic", before.has_ntfy_topic(), member.has_ntfy_topic()));
  }
  NameChanges("staff", member.name(), changes);
  return ShownTo(caller, staffing->staff.at(member.name()));
}

absl::StatusOr<v1::StaffMember> DeleteStaffMember(absl::Time now, StaffBook& book,
                                                  const Caller& caller, const std::string& name,
                                                  Changes& changes) {
  RETURN_IF_ERROR(CheckLine("the name", name));
  v1::StaffMember gone;
  RETURN_IF_ERROR(book.Edit([&](alerting::Staffing& staffing) -> absl::Status {
                        const v1::StaffMember* member = MemberNamed(staffing, name);
                        if (member == nullptr || !SeesMember(caller, *member)) {
                          return absl::NotFoundError(
                              fmt::format("\"{}\" is not on the staff", name));
                        }
                        RETURN_IF_ERROR(CheckMayChange(caller, *member));
                        gone = ShownTo(caller, *member);
                        staffing.staff.erase(gone.name());
                        return CheckNotMissed(staffing, gone.name(), now);
                      })
                      .status());
  changes = ChangesBetween(gone, v1::StaffMember());
  NameChanges("staff", gone.name(), changes);
  return gone;
}

}  // namespace

void AddStaffService(Api& api, const Clock& clock, const Residents& residents,
                     const Directory& directory, StaffBook& book) {
  api.Unary<v1::ListStaffRequest, v1::ListStaffResponse>(
      [&](auto& caller, auto& request) { return ListStaff(directory, book, caller, request); });
  api.Edit<v1::SetStaffMemberRequest, v1::StaffMember>(
      [&](auto& caller, auto& request, Changes& changes) {
        return SetStaffMember(clock.Now(), directory, book, caller, request, changes);
      });
  api.Edit<v1::DeleteStaffMemberRequest, v1::StaffMember>(
      [&](auto& caller, auto& request, Changes& changes) {
        return DeleteStaffMember(clock.Now(), book, caller, request.name(), changes);
      });
  api.Unary<v1::ListAssigneesRequest, v1::ListAssigneesResponse>(
      [&](auto& caller, auto& request) -> absl::StatusOr<v1::ListAssigneesResponse> {
        if (!request.resident().empty())
          RETURN_IF_ERROR(residents.Find(request.resident()).status());
        return directory.Assignees(caller, request.resident());
      });
}

}  // namespace hearth::server
