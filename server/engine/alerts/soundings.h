// Picks the alarms out of events: those that have just arrived, or those of a replay.
#pragma once

#include <span>
#include <vector>

#include "server/derived/home_writer.h"

namespace hearth::server {

// The times that one home's call buttons and hazard alarms went off, in order.
struct Soundings {
  HomePtr home;
  std::vector<Event> events;
};

bool HasSounding(const Arrival& arrival);

// A hub that does not state its time may have a clock that is slow by any amount.
enum class Timing { kChecked, kMayBeSlow };

// Of the new events of a live batch, which are in order.
std::vector<Soundings> LiveSoundings(std::span<const Arrival> arrivals, absl::Time now,
                                     Timing timing);
// The rest of the alarms in such a batch from a hub that may be slow: those taken for history.
std::vector<StoredEvent> UntoldSoundings(const Arrival& arrival, absl::Time now);

// All that are stored, up to `until`: one entry for each, the earliest first.
absl::StatusOr<std::vector<Soundings>> StoredSoundings(std::span<const HomePtr> homes,
                                                       const EventLog& events, absl::Time until);

}  // namespace hearth::server
