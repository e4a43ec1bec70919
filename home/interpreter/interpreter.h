// The one place that says what a home's events mean: which are the resident's movement, where they
// are, when they went out and rose, which sensor is at fault, and when the home could not be seen.
//
//   Interpreter interpreter(home);
//   for (const Event& event : events) interpreter.Observe(event, &journal);
//   interpreter.state().resident.last_movement
//
// It works forward from the home's first event, and reads no clock. So its state follows from the
// events alone, and a checkpoint only saves reading them again. Not thread-safe.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "home/interpreter/home_state.h"
#include "home/interpreter/journal.h"

namespace hearth {

class Interpreter {
 public:
  explicit Interpreter(std::shared_ptr<const Home> home);
  // The home may have gained sensors since. Nothing comes back if the bytes are not a checkpoint.
  static std::optional<Interpreter> Resume(std::shared_ptr<const Home> home,
                                           std::string_view checkpoint);
  std::string Checkpoint() const;

  // Takes events in time order. One from a sensor that was added to the home later is passed over,
  // so make a new interpreter for the new home. `journal` may be null.
  void Observe(Event event, Journal* journal = nullptr);

  const Home& home() const { return *home_; }
  const std::shared_ptr<const Home>& shared_home() const { return home_; }
  const HomeState& state() const { return state_; }
  // Whether to have heard nothing more by `now` is an outage.
  bool IsInOutage(absl::Time now) const {
    return state_.contact.IsOutageUntil(now, home_->zone, state_.resident.MayBeOut());
  }
  // By the bed's own sensor, whatever else moves in the home.
  bool IsBedOccupied() const;

 private:
  void StartDay(absl::Time time);
  // Returns whether the activation is a movement.
  bool Activate(int index, absl::Time time, Journal* journal);
  void NoteRevival(SensorState& sensor, absl::Time time, Journal* journal);
  void TakeBack(int index, absl::Time from, Journal* journal);
  void Move(int index, absl::Time time, Journal* journal);
  void UseDoor(absl::Time time, Journal* journal);

  std::shared_ptr<const Home> home_;
  HomeState state_;
  std::vector<int> beds_;  // Places in HomeState::sensors.
  // No care call or expectation begins before this. It is never, in a home that has none.
  absl::Time next_occurrence_ = absl::InfinitePast();
};

}  // namespace hearth
