// The safety and equipment checks, which run on a timer because silence sends no event.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "alerting/episodes/finding.h"
#include "alerting/history/history.h"

namespace hearth::alerting {

// A new watch is fed the events of this long before its history ends, so that a restart loses
// nothing. What it needs of older days, it takes from the history.
inline constexpr absl::Duration kWatchMemory = absl::Hours(48);

// What one home's checks need to know about the others.
struct FleetView {
  // Many homes fell silent together at this time, and still are.
  absl::Time silent_since = absl::InfiniteFuture();
};

// One home. Made anew every morning and whenever the resident is edited. Not thread-safe.
class HomeWatch {
 public:
  // Learns what is usual. The history may be empty, and need not outlive the watch.
  explicit HomeWatch(const History& history);
  ~HomeWatch();

  // Takes events in time order.
  void Observe(const Event& event);
  // Forgets the observed events, so that they can be fed again with a late one among them.
  void Forget();

  // `ongoing` are the resident's safety and equipment alerts that have not ended.
  std::vector<EpisodeStep> Check(absl::Time now, const FleetView& fleet,
                                 std::span<const v1::Alert> ongoing);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

struct FleetCheck {
  FleetView view;
  std::vector<EpisodeStep> steps;
};

// `ongoing` are the alerts about the fleet that have not ended.
FleetCheck CheckFleet(absl::Time now, std::span<const HomeWatch* const> homes,
                      std::span<const v1::Alert> ongoing);

// The kinds that a SafetySetting may name.
std::vector<std::string> SafetyCheckKinds();

}  // namespace hearth::alerting
