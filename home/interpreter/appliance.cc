#include "home/interpreter/appliance.h"

#include <algorithm>

namespace hearth {
namespace {

// Above standby. A small television draws this much, and a clock or a microwave's lamp does not.
constexpr float kWattsInUse = 20;
// More than an oven's lamp and its cooling fan, and less than the smallest ring.
constexpr float kWattsCooking = 150;
// What is drawn for this long without a break is standby, as of a set-top box on the same plug.
constexpr absl::Duration kTimeToBeStandby = absl::Hours(24);

}  // namespace

Value Appliance::Read(const Event& event, bool is_cooker) {
  if (event.value == Value::kHeartbeat) return event.value;
  const bool is_metered = event.value == Value::kReading;
  if (!is_metered && has_meter) return Value::kReading;
  // Some sources report only the switching on, so it has been off for an unknown time.
  if (draws && event.value == Value::kActive && stopped == absl::InfinitePast()) {
    use_start = event.time;
    return Value::kActive;
  }
  has_meter = is_metered;

  bool draws_now = event.value == Value::kActive;
  if (is_metered) {
    least_watts = std::min(least_watts, event.number);
    if (draws && !is_cooker && event.time - draw_start >= kTimeToBeStandby) {
      standby_watts = least_watts;
    }
    // Nothing at all is a plug that is off, or a power cut, after which standby resumes.
    if (event.number > 0) standby_watts = std::min(standby_watts, event.number);
    draws_now = event.number - standby_watts >= (is_cooker ? kWattsCooking : kWattsInUse);
  }
  if (draws_now == draws) return event.value == Value::kInactive ? event.value : Value::kReading;
  const bool was_in_use = IsInUse(event.time);
  draws = draws_now;
  if (!draws) {
    stopped = event.time;
    return Value::kInactive;
  }
  draw_start = event.time;
  least_watts = event.number;
  if (was_in_use) return Value::kReading;
  use_start = event.time;
  return Value::kActive;
}

}  // namespace hearth
