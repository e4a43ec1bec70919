#include "home/interpreter/doubt.h"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>

#include "base/times.h"
#include "home/interpreter/daily_times.h"
#include "home/interpreter/life_events.h"
#include "home/interpreter/silent_sensors.h"

namespace hearth {
namespace {

// One heartbeat may be lost on the radio.
constexpr double kBeatsOfDoubt = 2.5;
constexpr absl::Duration kShortestSilenceOfDoubt = absl::Hours(1);
// Nobody keeps moving in front of one sensor for so long.
constexpr absl::Duration kLongestMotion = absl::Hours(6);

}  // namespace

std::optional<Doubt> DoubtAbout(const Home& home, const HomeState& known,
                                const SensorState& sensor) {
  const v1::Sensor& device = *sensor.device;
  const auto doubt = [&](std::string_view what) {
    return Doubt{fmt::format("The sensor \"{}\" {}.", device.name(), what)};
  };
  const auto doubt_since = [&](std::string_view what, absl::Time since) {
    Doubt lasting = doubt(fmt::format("{} since {} on {}", what, ClockAt(home, since),
                                      FormatDate(home.DateOf(since))));
    lasting.since = since;
    return lasting;
  };
  const absl::Time now = known.contact.last_heard;
  if (!sensor.sees_resident) return doubt("is not one that shows the resident");
  if (sensor.last_heard == absl::InfinitePast()) return doubt("had not been heard yet");
  if (sensor.FiresByItself(now)) return doubt("was firing by itself");
  if (device.device().has_unreachable_time()) {
    const absl::Time since = FromProto(device.device().unreachable_time());
    if (sensor.last_heard <= since && since <= now) {
      return doubt_since("had been out of the hub's reach", since);
    }
  }
  if (now - std::max(sensor.last_heard, known.contact.resumed) >
      std::max(kShortestSilenceOfDoubt, kBeatsOfDoubt * sensor.pulse.interval)) {
    return doubt_since("had sent no heartbeat", sensor.last_heard);
  }
  if (sensor.witness.shows == Shows::kMovement && device.kind() == v1::SENSOR_KIND_MOTION &&
      sensor.IsOn() && now - sensor.last_activation > kLongestMotion) {
    return doubt_since("had been stuck", sensor.last_activation);
  }
  if (DisuseOf(known, sensor).IsDead() && !IsOnline(known, sensor)) {
    return doubt_since("may be dead: it had been silent", sensor.last_heard);
  }
  return std::nullopt;
}

std::optional<std::string> SayAway(const v1::Resident& resident, Spell hours) {
  std::optional<Absence> absence = AbsenceAt(resident, hours.start);
  if (!absence) absence = AbsenceAt(resident, hours.end - absl::Seconds(1));
  if (!absence) return std::nullopt;
  return absence->in_hospital ? "The resident was in hospital." : "The resident was away.";
}

}  // namespace hearth
