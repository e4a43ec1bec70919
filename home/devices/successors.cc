#include "home/devices/successors.h"

#include <algorithm>
#include <set>
#include <string_view>
#include <tuple>

namespace hearth {
namespace {

// An installer may try the new one before taking the old one down.
constexpr absl::Duration kLongestOverlap = absl::Hours(2);
// A broken sensor may wait this long for a visit.
constexpr absl::Duration kLongestChangeover = absl::Hours(21 * 24);
// A sensor has stopped when it has been silent for a night and a morning, and for several times its
// usual gap. One that was heard for less than that has no usual gap.
constexpr absl::Duration kShortestStop = absl::Hours(12);
constexpr int kGapsInStop = 5;

bool HasStopped(const TimeHeard& heard, absl::Time latest) {
  const absl::Duration life = heard.last - heard.first;
  return life >= kShortestStop &&
         latest - heard.last >= std::max(kShortestStop, kGapsInStop * life / heard.events);
}

bool IsSameSort(const v1::Sensor& old, const v1::Sensor& sensor) {
  const bool same_kind =
      sensor.kind() == v1::SENSOR_KIND_UNSPECIFIED || sensor.kind() == old.kind() ||
      // A hub cannot know that a door leads outside.
      (sensor.kind() == v1::SENSOR_KIND_CONTACT && old.kind() == v1::SENSOR_KIND_OUTSIDE_DOOR);
  return same_kind && (sensor.room().empty() || sensor.room() == old.room());
}

}  // namespace

std::vector<std::optional<int>> LikelyPredecessors(const v1::Resident& resident,
                                                   std::span<const TimeHeard> heard) {
  absl::Time latest = absl::InfinitePast();
  for (const TimeHeard& each : heard) {
    if (each.events > 0) latest = std::max(latest, each.last);
  }
  std::set<std::string_view> replaced;
  for (const v1::Sensor& sensor : resident.sensors()) replaced.insert(sensor.replaces());

  std::vector<std::tuple<absl::Duration, int, int>> pairs;
  for (int old = 0; old < resident.sensors_size(); ++old) {
    if (heard[old].events == 0 || !HasStopped(heard[old], latest) ||
        replaced.contains(resident.sensors(old).name())) {
      continue;
    }
    for (int place = 0; place < resident.sensors_size(); ++place) {
      const v1::Sensor& sensor = resident.sensors(place);
      const absl::Duration gap = heard[place].first - heard[old].last;
      if (heard[place].events > 0 && heard[place].last > heard[old].last && !sensor.retired() &&
          sensor.replaces().empty() && gap >= -kLongestOverlap && gap <= kLongestChangeover &&
          IsSameSort(resident.sensors(old), sensor)) {
        pairs.emplace_back(absl::AbsDuration(gap), old, place);
      }
    }
  }
  // The closest in time are paired first.
  std::ranges::sort(pairs);
  std::vector<std::optional<int>> predecessors(heard.size());
  std::set<int> taken;
  for (const auto& [gap, old, place] : pairs) {
    if (!predecessors[place] && taken.insert(old).second) predecessors[place] = old;
  }
  return predecessors;
}

}  // namespace hearth
