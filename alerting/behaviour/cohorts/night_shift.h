// How far the centroid of a resident's recent nights lies from the centroid of those before. Each
// room is an axis, measured in the resident's own night-to-night scatter there.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "alerting/episodes/finding.h"
#include "home/days/history.h"

namespace hearth::alerting {

struct RoomShift {
  size_t room;  // An index into History::rooms.
  // In the room's usual scatter. Positive for more movement.
  double score;
};

struct NightShift {
  // The first recent night, as an index into History::days.
  size_t first = 0;
  // In standard errors.
  double distance = 0;
  // The room that moved most first. Empty when too few nights were observed.
  std::vector<RoomShift> rooms;
};

// Must not outlive the history.
class Nights {
 public:
  explicit Nights(const History& history);

  // The nights from `first` on, against the 12 weeks before them.
  NightShift ShiftFrom(size_t first) const;

  // A finding with everything but its kind. `shift` has a room.
  Finding Describe(const NightShift& shift, std::string_view detector, double strength) const;

 private:
  v1::Evidence EvidenceFor(size_t room, size_t first) const;

  const History& history_;
  // By room and day: ten minutes for each slot of the night with movement. NaN if unobserved.
  std::vector<std::vector<double>> minutes_;
};

}  // namespace hearth::alerting
