#include "alerting/watch/sensor_track.h"

#include <algorithm>
#include <string_view>

namespace hearth::alerting {
namespace {

// Reports closer together than this are one beat: a device sends several when it wakes.
constexpr absl::Duration kShortestBeatGap = absl::Minutes(1);
constexpr int kGapsOfAPulse = 3;

// Activations closer together than this are one burst of movement.
constexpr absl::Duration kBurstGap = absl::Minutes(5);
// Chatter is over only after a longer pause, so that a lull does not pass for a repair.
constexpr absl::Duration kPauseAfterChatter = absl::Minutes(30);
// A status report that repeats "motion" comes like clockwork, about hourly.
constexpr absl::Duration kSlowestClockwork = absl::Minutes(65);
constexpr double kClockworkTolerance = 0.03;
constexpr int kClockworkActivations = 6;
// Nobody keeps one sensor firing for four hours, or every three seconds for one.
constexpr absl::Duration kLongestRun = absl::Hours(4);
constexpr absl::Duration kLongestFastRun = absl::Hours(1);
constexpr absl::Duration kFastGap = absl::Seconds(3);

Place PlaceOf(std::string_view room) {
  if (room == "Bedroom") return Place::kBedroom;
  if (room == "Bathroom") return Place::kBathroom;
  if (room == "Garden") return Place::kGarden;
  return room == "Lounge" ? Place::kLounge : Place::kOther;
}

bool ContinuesRun(const ActivationRun& run, absl::Duration gap) {
  if (gap < (run.chatter ? kPauseAfterChatter : kBurstGap)) return true;
  return gap < kSlowestClockwork &&
         absl::AbsDuration(gap - run.last_gap) < gap * kClockworkTolerance;
}

bool IsChatter(const ActivationRun& run, absl::Duration length) {
  return length >= kLongestFastRun && run.activations >= kClockworkActivations &&
         (length >= kLongestRun || length <= run.activations * kFastGap);
}

}  // namespace

void Pulse::Beat(absl::Time time) {
  const absl::Duration gap = time - last_;
  if (gap < kShortestBeatGap) return;
  last_ = time;
  if (gap == absl::InfiniteDuration()) return;
  // The longest gap of all may have been an outage.
  second_longest_ = std::max(second_longest_, std::min(gap, longest_));
  longest_ = std::max(longest_, gap);
  if (++gaps_ >= kGapsOfAPulse) interval_ = second_longest_;
}

SensorTrack::SensorTrack(const v1::Sensor& sensor)
    : sensor(&sensor),
      place(PlaceOf(sensor.room())),
      outside_door(sensor.kind() == v1::SENSOR_KIND_OUTSIDE_DOOR) {}

void SensorTrack::Activate(absl::Time time, absl::Time known_from) {
  const absl::Duration gap = time - last_activation;
  if (gap >= kBurstGap || !on) ++unended_bursts;
  on = true;
  if (!ContinuesRun(run, gap)) {
    // The activation before may be the first tick of clockwork.
    const bool may_be_clockwork = gap < kSlowestClockwork && run.activations == 1;
    run = may_be_clockwork && gap >= kPauseAfterChatter
              ? ActivationRun{.start = last_activation, .activations = 1}
              : ActivationRun{.start = time};
  }
  ++run.activations;
  run.last_gap = gap;
  last_activation = time;

  if (!run.chatter && IsChatter(run, time - run.start)) {
    run.chatter = true;
    last_movement = run.start - known_from > kSlowestClockwork ? run.start : absl::InfinitePast();
  }
  if (!run.chatter) last_movement = time;
}

void SensorTrack::End(absl::Time time) {
  on = false;
  unended_bursts = 0;
  last_end = time;
}

bool SensorTrack::IsChattering(absl::Time now) const {
  return run.chatter && now - last_activation < std::max(kPauseAfterChatter, 2 * run.last_gap);
}

}  // namespace hearth::alerting
