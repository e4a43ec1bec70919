// All staff and teams at one moment.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "hearth/v1/people.pb.h"

namespace hearth::alerting {

struct Staffing {
  // By the name as it is stored, in a rota or in Resident.team. Null if there is no such record.
  const v1::StaffMember* Member(std::string_view name) const {
    const auto found = staff.find(name);
    return found == staff.end() ? nullptr : &found->second;
  }
  const v1::Team* Team(std::string_view name) const {
    const auto found = teams.find(name);
    return found == teams.end() ? nullptr : &found->second;
  }

  std::map<std::string, v1::StaffMember, std::less<>> staff;  // With their ntfy topics.
  std::map<std::string, v1::Team, std::less<>> teams;
};

}  // namespace hearth::alerting
