#include "alerting/behaviour/blobs.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "alerting/behaviour/routines/room_history.h"
#include "alerting/behaviour/routines/routine_words.h"
#include "analytics/routines/routine_map.h"

namespace hearth::alerting {
namespace {

// A short baseline and few epochs keep a map to milliseconds. Blobs settle before its fine detail.
constexpr int kMappedBaselineDays = 42;
constexpr int kDetectionEpochs = 100;
// UMAP distorts density, so the kind of visit must also have shifted by this much among the
// clusters themselves, as a normal deviate.
constexpr double kLeastKindShift = 4;
constexpr std::array<float, 5> kLongVisitSeconds = {120, 180, 360, 720, 1440};

std::vector<analytics::ClusterKind> KindsOf(const RoomHistory& room, const Scope& scope) {
  analytics::ClusterKind kind{60 * scope.hours.first, 60 * scope.hours.Length()};
  std::vector<analytics::ClusterKind> kinds;
  if (const auto sensor = std::ranges::find(room.sensors, scope.sensor);
      sensor != room.sensors.end()) {
    kind.sensor = sensor - room.sensors.begin();
    return {kind};
  }
  for (const float seconds : kLongVisitSeconds) {
    kind.min_seconds = seconds;
    if (scope.sensor.empty()) kinds.push_back(kind);
  }
  return kinds;
}

}  // namespace

std::optional<std::string> ChangeInBlobs(const History& history, const Shift& shift) {
  const Scope& scope = shift.change.scope;
  const int index = history.FindRoom(scope.room);
  if (index < 0 || scope.weekday) return std::nullopt;
  const DateSpan recent{history.days[shift.first].date,
                        std::min(history.days.back().date, history.home->DateOf(history.now) - 1)};
  const DateSpan baseline{recent.first - kMappedBaselineDays, recent.first - 1};
  const RoomHistory room = ReadRoom(history, index, [&](absl::CivilDay date) {
    return baseline.Holds(date) || recent.Holds(date);
  });
  analytics::Comparison days = CompareDays(room.room, room.DaysIn(baseline), room.DaysIn(recent));
  if (days.baseline.size() < 2 || days.recent.size() < 2) return std::nullopt;

  const double way = shift.change.rises ? 1 : -1;
  analytics::KindChange clearest;
  for (const analytics::ClusterKind& kind : KindsOf(room, scope)) {
    analytics::CountShift counts =
        ShiftOf(room.room, days, [&](size_t cluster) { return kind.Holds(room.room, cluster); });
    if (way * counts.z > way * clearest.shift.z) clearest = {kind, std::move(counts)};
  }
  if (way * clearest.shift.z < kLeastKindShift ||
      room.room.clusters.size() < analytics::kFewestMapPoints) {
    return std::nullopt;
  }
  const analytics::RoutineMap map = FitRoutineMap(room.room, {.epochs = kDetectionEpochs});
  if (BlobsShowing(room.room, map, days, clearest).empty()) return std::nullopt;
  return ChangeSentence(room, clearest, static_cast<int>(recent.last - recent.first) + 1);
}

}  // namespace hearth::alerting
