#include "home/interpreter/walks.h"

#include <algorithm>
#include <utility>

namespace hearth {
namespace {

// Two sensors that see one movement report it within this time of each other.
constexpr absl::Duration kQuickestWalk = absl::Seconds(5);
// A sensor rests for a minute or two after it fires, and so may be late to report.
constexpr absl::Duration kSlowestWalk = absl::Minutes(5);
// Someone who walked this lately is still about, and one change of place shows it.
constexpr absl::Duration kStillAbout = absl::Minutes(30);

}  // namespace

bool Walks::Step(int place, bool by_hand, absl::Time time) {
  const auto slot =
      std::ranges::find_if(known, [&](int seen) { return seen == place || seen < 0; });
  if (!by_hand && slot != known.end()) *slot = place;

  const bool is_about = time - last_walk <= kStillAbout;
  const bool is_burst =
      time - std::exchange(movement_before_last, here.last_movement) <= kSlowestWalk;
  if (!is_about && here.last_movement <= last_walk + kStillAbout) places_since_walk = 0;
  const bool has_moved = place != here.place;
  const bool is_new = has_moved && place != before.place;
  if (places_since_walk == 0 || (places_since_walk == 1 ? has_moved : is_new)) ++places_since_walk;
  // A contact that bounces, or reads closed for a moment after a restart, does not open twice.
  const absl::Duration again = time - here.last_movement;
  const bool has_opened =
      by_hand && (has_moved ? is_about : kQuickestWalk <= again && again <= kSlowestWalk);
  if (has_moved) before = here;
  here = {place, by_hand, time};

  const absl::Duration gap = time - before.last_movement;
  overlap = (overlap && !is_new) || (has_moved && gap < kQuickestWalk);
  const bool has_pace =
      gap <= kSlowestWalk &&
      (by_hand != before.by_hand || (!overlap && (is_burst || (has_moved && is_about))));
  const bool is_all_it_can_show = known[1] < 0 || (known[2] < 0 && has_moved && !overlap);
  if (places_since_walk < std::ssize(known) && !has_pace && !has_opened && !is_all_it_can_show)
    return false;
  last_walk = time;
  places_since_walk = 1;
  return true;
}

}  // namespace hearth
