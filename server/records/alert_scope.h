// Which alerts, and how much of each, a caller may see.
#pragma once

#include <optional>

#include "alerting/episodes/casework.h"
#include "hearth/v1/access.pb.h"
#include "hearth/v1/alert.pb.h"
#include "server/records/residents.h"

namespace hearth::server {

// Whether it is about a resident of the caller's, or lists the home of one.
bool Concerns(const v1::Token& caller, const Residents& residents, const v1::Alert& alert);

// For an alert that lists other teams' homes too: the caller's teams among them all.
std::optional<alerting::TeamsPart> PartOf(const v1::Token& caller, const Residents& residents,
                                          const v1::Alert& alert);

// Takes other teams' homes out of an alert about the fleet, and then what other people wrote on it.
// Once it is taken for the caller's teams, it is acknowledged as far as they are concerned.
void HideOthersHomes(const v1::Token& caller, const Residents& residents, v1::Alert& alert);

}  // namespace hearth::server
