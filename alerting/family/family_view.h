// What a relative is told of a resident. It names no room, sensor, alert or other person.
#pragma once

#include <cstdint>
#include <string>

#include "hearth/v1/family.pb.h"
#include "home/days/history.h"
#include "home/interpreter/interpreter.h"

namespace hearth::alerting {

inline constexpr int kFamilyDays = 7;

// Where the service stands with a home, which its events cannot say.
struct Oversight {
  enum Sight : uint8_t { kInView, kNotHeard, kNotChecked, kNotMonitored };
  enum Team : uint8_t { kUnknown, kNothingOpen, kTold, kDealing };

  Sight sight = kNotChecked;
  // With the worst of the active alerts.
  Team team = kUnknown;
  bool is_about_sensors = false;
  // An urgent safety alert is active, or was real and goes on, or the silence is longer than any
  // night.
  bool is_concern = false;
};

// All that can be said without reading the home's events.
v1::FamilyView ViewUnread(const Home& home, const Oversight& oversight, absl::Time now);

// `present` has seen the events up to `now`, and `week` holds the days up to today.
v1::FamilyView ViewForFamily(const Interpreter& present, const History& week,
                             const Oversight& oversight, absl::Time now);

// The view as the text of a message, which says when it was true.
std::string SayFamilyView(const Home& home, const v1::FamilyView& view);

}  // namespace hearth::alerting
