// Who is on duty when, by a team's weekly rota and its exceptions.
//
// Shifts follow the team's clocks. One that starts or ends at a time which the clocks skip does so
// as they jump, and at a time which they show twice, the first time. So shifts that meet on paper
// meet on those nights too.
#pragma once

#include <string>
#include <vector>

#include "absl/time/time.h"
#include "hearth/v1/people.pb.h"

namespace hearth::alerting {

// How far ahead gaps are pointed out: time enough to find cover.
inline constexpr absl::Duration kRotaNotice = absl::Hours(14 * 24);

// From `start` until just before `end`.
struct RotaSpell {
  absl::Time start;
  absl::Time end;
  std::vector<std::string> staff;  // In the order of the team's shifts. None, in a gap.
};

inline bool HasRota(const v1::Team& team) { return !team.shifts().empty(); }

// Cuts the time from `from` to `to` wherever those on duty change.
std::vector<RotaSpell> SpellsOf(const v1::Team& team, absl::Time from, absl::Time to);

// The spells with nobody on duty, from `now` until kRotaNotice later. None without a rota.
std::vector<RotaSpell> GapsAhead(const v1::Team& team, absl::Time now);

std::vector<std::string> OnDuty(const v1::Team& team, absl::Time time);

// Who is tried after those on duty: the backups in order and then the manager, each once, less
// those who are off at that time.
std::vector<std::string> NextUp(const v1::Team& team, absl::Time time);

}  // namespace hearth::alerting
