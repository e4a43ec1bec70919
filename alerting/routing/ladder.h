// Whom an urgent alert is taken to, in order. Stateless.
#pragma once

#include <string>
#include <vector>

#include "alerting/people/staffing.h"
#include "alerting/routing/config.h"
#include "hearth/v1/outbox.pb.h"

namespace hearth::alerting {

// A member of staff or a contact, with the ways to them that the config has servers for.
struct Responder {
  std::string name;
  std::vector<v1::Address> ways;
};
// Those who are tried together.
using Rung = std::vector<Responder>;
using Ladder = std::vector<Rung>;

// Those on duty at `time`, each backup, the manager, the rest of the team's staff together, and
// then each of the contacts in `details` who is in the chain. Whoever cannot be reached is left
// out, and no rung is empty. Staff of no team serve the residents of none.
Ladder LadderOf(const DeliveryConfig& config, const Staffing& staffing, const std::string& team,
                const v1::Details& details, absl::Time time);

// None if the config has no server for any of their addresses.
std::vector<v1::Address> WaysTo(const DeliveryConfig& config, const v1::StaffMember& member);

}  // namespace hearth::alerting
