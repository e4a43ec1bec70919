// Follows a home's care calls and expectations as its events come, and settles each once its hours
// are over. The live checks, the record of calls and the preview of an expectation all read the
// verdicts from PlanAsOf, so they cannot disagree.
#pragma once

#include <span>
#include <vector>

#include "home/interpreter/home_state.h"
#include "home/interpreter/journal.h"

namespace hearth {

// A call or an expectation can bear on the interpreter this long before its start time.
inline constexpr absl::Duration kLeadOfPlan = absl::Hours(25);

// A time without events.
struct Passage {
  Spell spell;
  bool is_outage = false;
};

// The interpreter's side, in the order in which it calls them for an event.
//
// Adds what begins in the passage, and returns a time before which nothing more does.
absl::Time BeginOccurrences(const Home& home, Spell passage, CarePlanState& plan);
// Settles what is over by the passage's end. `known` has heard any event that ends it, and no more.
void PassTime(const Home& home, const HomeState& known, Passage passage, CarePlanState& plan);
// Comes before a sensor's event changes its state.
void NoteSensorHeard(const Home& home, int sensor, HomeState& known);
// Takes each movement, and each closing of an outside door.
void NoteFootstep(const Home& home, Footstep step, bool is_movement, HomeState& known);
void NoteOuting(Spell outing, CarePlanState& plan);

// The plan as it stands if no event comes until `now`. A call that is not settled is met as soon as
// its carer seems to have left, though a later use of the door may yet change its times.
CarePlanState PlanAsOf(const Home& home, const HomeState& known, absl::Time now, bool in_outage);

// Keeps the last word on each occurrence. `record` is in order of start, and stays so.
void Update(std::vector<Occurrence>& record, const Occurrence& news);

// A sensor's fault often shows only days later. This turns the verdicts that rested on its silence
// meanwhile to "cannot tell". `record` is of the calls, or of one expectation.
void ApplyHindsight(std::span<Occurrence> record);

}  // namespace hearth
