// The safety and equipment checks, which run on a timer because silence sends no event.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "alerting/episodes/finding.h"
#include "alerting/watch/habits.h"
#include "home/interpreter/interpreter.h"

namespace hearth::alerting {

class PackedWatch;
struct WatchState;

// What one home's checks need to know about the others.
struct FleetView {
  // By resident, when the latest alert about the fleet that lists their home was raised and ended.
  // Null when there has lately been no such alert.
  std::shared_ptr<const std::unordered_map<std::string, Spell>> outages;
  // Every home has been silent since this time, but not yet for long enough to call it an outage.
  absl::Time in_doubt_since = absl::InfiniteFuture();
};

// One home. Made anew every morning and whenever the resident is edited. Not thread-safe.
class HomeWatch {
 public:
  // `present` has seen the events before `morning`.
  HomeWatch(Habits habits, Interpreter present, absl::Time morning);
  ~HomeWatch();

  // Takes events in time order.
  void Observe(const Event& event);
  // See WatchState::answered.
  void NoteAnswer(absl::Time time);

  // `ongoing` are the resident's safety and equipment alerts that have not ended.
  std::vector<EpisodeStep> Check(absl::Time now, const FleetView& fleet,
                                 std::span<const v1::Alert> ongoing);

  // Packs the watch away until it is next used, which changes nothing that it finds.
  void Rest();

  // These three leave it at rest. The state is then unpacked for each call.
  const Home& home() const;
  const Contact& contact() const;
  std::shared_ptr<const WatchState> state() const;

 private:
  WatchState& Wake();

  std::shared_ptr<WatchState> awake_;  // Null at rest.
  std::unique_ptr<PackedWatch> packed_;
  bool has_seen_events_ = false;  // Since it was packed.
};

struct FleetCheck {
  FleetView view;
  std::vector<EpisodeStep> steps;
};

// An outage of the fleet is still allowed for this long after its alert has ended.
inline constexpr absl::Duration kFleetMemory = absl::Hours(48);

// `homes` are all that are monitored. `alerts` are those about the fleet that last, or ended within
// kFleetMemory, oldest first.
FleetCheck CheckFleet(absl::Time now, std::span<const HomeWatch* const> homes,
                      std::span<const v1::Alert> alerts);

// The kinds that a SafetySetting may name.
std::vector<std::string> SafetyCheckKinds();

}  // namespace hearth::alerting
