// The lists from which teams and assignees are chosen. Thread-safe.
//
// Sight of a resident, routes and rotas all compare teams' names exactly. What keeps "north" and
// "North" one team is that a name is spelt here before it is stored. So a store that holds both
// keeps them apart, and nobody sees more until an administrator merges them.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "server/records/people/staff_book.h"
#include "server/records/residents.h"
#include "server/records/tokens.h"

namespace hearth::server {

class Directory {
 public:
  Directory(const Residents& residents, const Tokens& tokens, const StaffBook& staff)
      : residents_(residents), tokens_(tokens), staff_(staff) {}

  // The caller's own, or else all that have a record, a resident or staff.
  std::set<std::string> TeamsOf(const v1::Token& caller) const;
  // As one of those is spelt. NOT_FOUND if it is none of them.
  absl::StatusOr<std::string> KnownTeam(const v1::Token& caller, const std::string& typed) const;
  // The same for a filter, which may name none.
  absl::StatusOr<std::string> TeamAsked(const v1::Token& caller, const std::string& typed) const {
    return typed.empty() ? typed : KnownTeam(caller, typed);
  }
  // The same, but a new name passes, and so does none.
  absl::StatusOr<std::string> SpellTeam(const v1::Token& caller, const std::string& typed) const;

  // Of each team, the zone of its record, or else of most of its residents.
  std::map<std::string, std::string> TeamZones() const;

  // For an alert about `resident`, or with none, about the fleet.
  v1::ListAssigneesResponse Assignees(const v1::Token& caller, const std::string& resident) const;
  absl::StatusOr<std::string> SpellAssignee(const v1::Token& caller, const std::string& resident,
                                            const std::string& typed) const;

 private:
  const Residents& residents_;
  const Tokens& tokens_;
  const StaffBook& staff_;
};

}  // namespace hearth::server
