#include "home/interpreter/contact.h"

#include <algorithm>
#include <utility>

#include "home/interpreter/local_clock.h"
#include "home/interpreter/night.h"

namespace hearth {
namespace {

// Reports closer together than this are one beat: a device sends several when it wakes.
constexpr absl::Duration kShortestBeatGap = absl::Minutes(1);
constexpr int kGapsOfAPulse = 3;
// Some devices beat only in daylight, so a whole day's gaps are always remembered.
constexpr absl::Duration kPulseMemory = absl::Hours(24);
// Two heartbeats may be lost, and a hub may restart or update itself.
constexpr int kMissedBeats = 3;
constexpr absl::Duration kShortestHubOutage = absl::Minutes(30);
// Before a pulse is known, a heartbeat that ends a gap this long is a hub coming back.
constexpr absl::Duration kOutageBeforeHeartbeat = absl::Hours(3);
// A long night alone is no outage: it must also take half of the hours when anyone is up.
constexpr absl::Duration kShortestSilentOutage = absl::Hours(12);
constexpr DailyHours kAnyonesDay{.start = 9, .length = 12};

}  // namespace

void Pulse::Beat(absl::Time time) {
  const absl::Duration gap = time - last;
  if (gap < kShortestBeatGap) return;
  last = time;
  if (gap == absl::InfiniteDuration()) return;
  if (time - newer_since >= kPulseMemory) {
    newer_since = time;
    older = std::exchange(newer, {});
  }
  ++newer.count;
  newer.second_longest = std::max(newer.second_longest, std::min(gap, newer.longest));
  newer.longest = std::max(newer.longest, gap);
  if (newer.count + older.count < kGapsOfAPulse) return;
  // The longest gap of all may have been an outage.
  interval = std::max(
      {newer.second_longest, older.second_longest, std::min(newer.longest, older.longest)});
}

bool Contact::IsOutageUntil(absl::Time time, absl::TimeZone zone, bool may_be_out) const {
  const absl::Duration gap = time - last_heard;
  if (HasPulse()) return gap > offline_after;
  if (gap >= kLongestNight) return true;
  if (gap < kShortestSilentOutage || may_be_out) return false;
  const LocalClock clock(zone, last_heard);
  return 2 * kAnyonesDay.Between(clock.Hours(last_heard), clock.Hours(time)) >= kAnyonesDay.length;
}

bool Contact::Hear(const Event& event, absl::TimeZone zone, bool may_be_out) {
  const bool was_outage = IsOutageUntil(event.time, zone, may_be_out) ||
                          (!HasPulse() && event.value == Value::kHeartbeat &&
                           event.time - last_heard >= kOutageBeforeHeartbeat);
  if (was_outage) {
    resumed = lifeline_beat = event.time;
    if (HasPulse()) hub_pulse.Interrupt();
  } else if (HasPulse() && event.time - lifeline_beat > offline_after) {
    // The home is heard, but that pulse has stopped.
    offline_after = absl::InfiniteDuration();
  }
  if (first_heard == absl::InfinitePast()) first_heard = event.time;
  last_heard = event.time;
  return was_outage;
}

void Contact::Beat(const Event& event, Pulse& pulse) {
  pulse.Beat(event.time);
  const absl::Duration limit = std::max(kShortestHubOutage, kMissedBeats * pulse.interval);
  if (event.sensor != lifeline && limit >= offline_after) return;
  lifeline = event.sensor;
  lifeline_beat = event.time;
  offline_after = limit;
}

}  // namespace hearth
