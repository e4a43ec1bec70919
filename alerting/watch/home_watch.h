// The safety and equipment checks, which run on a timer because silence sends no event.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "alerting/episodes/finding.h"
#include "home/days/history.h"

namespace hearth::alerting {

// A new watch is fed the events of this long before its history ends, so that a restart loses
// nothing. What it needs of older days, it takes from the history.
inline constexpr absl::Duration kWatchMemory = absl::Hours(48);

struct HomeState;

// What one home's checks need to know about the others.
struct FleetView {
  // The residents whose homes an alert about the fleet stands for, each with the time it was
  // raised. Null when there is no such alert.
  std::shared_ptr<const std::unordered_map<std::string, absl::Time>> unseen;
  // Every home has been silent since this time, but not yet for long enough to call it an outage.
  absl::Time in_doubt_since = absl::InfiniteFuture();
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

  const HomeState& state() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

struct FleetCheck {
  FleetView view;
  std::vector<EpisodeStep> steps;
};

// `homes` are all that are monitored. `ongoing` are the alerts about the fleet that have not ended,
// with their lists of homes.
FleetCheck CheckFleet(absl::Time now, std::span<const HomeWatch* const> homes,
                      std::span<const v1::Alert> ongoing);

// The kinds that a SafetySetting may name.
std::vector<std::string> SafetyCheckKinds();

}  // namespace hearth::alerting
