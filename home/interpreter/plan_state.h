// What the interpreter remembers of a home's care calls and expectations. It is all empty in a home
// that has none. care_plan.h keeps it up to date.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "hearth/v1/care_call.pb.h"

namespace hearth {

// One care call or expectation on one date, and what is known of it.
struct Occurrence {
  // Of its life event or expectation.
  std::string id;
  bool is_call = false;
  absl::Time start = absl::InfinitePast();
  absl::Time end = absl::InfinitePast();
  // For a call: how long it should last, and the times at which a carer's arrival belongs to it.
  // For an expectation those are its own hours.
  absl::Duration planned_length;
  absl::Time earliest = absl::InfinitePast();
  absl::Time latest = absl::InfinitePast();
  // Whether the home, or one of the sensors that it needs, was out of view for a part of its hours.
  bool had_outage = false;
  bool had_fault = false;
  // For a call: whether an outing took in its start.
  bool was_out = false;

  v1::Verdict verdict = v1::VERDICT_PENDING;
  std::string evidence;
  // The carer's arrival and stay, or the first use of what is expected.
  absl::Time seen = absl::InfinitePast();
  absl::Duration length;
  // From when the verdict could be given.
  absl::Time decided = absl::InfinitePast();
  // Since when its sensor has been silent, if that is why nothing can be told.
  absl::Time unseen_since = absl::InfiniteFuture();
};

// The latest occurrence that was met or missed: of one expectation, or of all the calls.
struct PlanStanding {
  Occurrence latest;
  int missed_in_a_row = 0;
};

// A sensor's first movement in one minute. An outside door's closing counts too.
struct Footstep {
  absl::Time time;
  int sensor = 0;
};

struct CarePlanState {
  // Those that have begun, by their start, until two days after they are settled.
  std::vector<Occurrence> recent;
  std::vector<PlanStanding> standings;
  // Since shortly before the first call that is not settled.
  std::vector<Footstep> footsteps;
  // When the last carer who was seen left, and by which sensor's door.
  absl::Time carer_left = absl::InfinitePast();
  int carers_door = -1;
  // Whether, of the calls that were settled today, any may have been made and any was missed.
  bool attended_today = false;
  bool missed_today = false;
  // Counts the days on which carers may have come, and missed no call.
  int attended_days = 0;
};

}  // namespace hearth
