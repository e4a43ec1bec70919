// Whether a carer seems to have come. No sensor can say who came: a visit is one door opening
// twice, with the home busy in between and quieter on either side.
#pragma once

#include <algorithm>

#include "home/interpreter/home_state.h"
#include "home/interpreter/journal.h"

namespace hearth {

// A visit is compared with this long before it and after it.
inline constexpr absl::Duration kAroundCall = absl::Minutes(20);

// The last arrival that leaves time for the call within its window.
inline absl::Time LastDueArrival(const Occurrence& call) {
  return std::max(call.start, call.end - call.planned_length);
}

// When nobody can still arrive, and whoever may have arrived has had time to leave.
absl::Time TimeToJudgeCall(const HomeState& known, const CarePlanState& plan,
                           const Occurrence& call);

// Whether the outing kept the resident from the call. One that began as a carer left was none.
bool IsOutFor(const CarePlanState& plan, const Occurrence& call, Spell outing);

struct CallSigns {
  // False if nobody came, or there is no sign that anybody did although there could have been.
  bool may_have_come = false;
  // The sensor of the door, for a call that was met.
  int door = -1;
};

// Gives the call its verdict and evidence, as of its `decided`.
CallSigns JudgeCall(const Home& home, const HomeState& known, const CarePlanState& plan,
                    Occurrence& call);

}  // namespace hearth
