#include "alerting/watch/sensor_history.h"

#include <algorithm>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "base/times.h"
#include "home/days/masks.h"

namespace hearth::alerting {
namespace {

// One sensor's entry in each day, or null.
using SensorDays = std::vector<const v1::SensorDay*>;

SensorHabits LearnSensor(const HabitDays& days, const SensorDays& entries) {
  SensorHabits habits;
  std::vector<float> longest_on;
  int unused_days = 0;
  for (int day = 0; day < days.size(); ++day) {
    if (!days.observed[day]) continue;
    const v1::SensorDay* entry = entries[day];
    if (entry == nullptr || entry->activations() == 0) {
      if (habits.days > 0) ++unused_days;
      continue;
    }
    habits.days += 1 + std::exchange(unused_days, 0);
    ++habits.days_used;
    habits.activations += entry->activations();
    if (entry->ends() == 0) continue;
    if (longest_on.empty()) longest_on = days.Blank();
    longest_on[day] = static_cast<float>(entry->longest_on_seconds()) / 3600;
  }
  habits.longest_on = {days.first(), longest_on};
  return habits;
}

int UpSlotsBetween(const History& history, const HabitDays& days, absl::Time from, absl::Time to) {
  const int64_t skipped = (std::ssize(history.days) - days.size()) * kSlotsPerDay;
  const int64_t first = SlotInHistory(history, from) + 1 - skipped;
  const int64_t end = SlotInHistory(history, to) - skipped;
  size_t slots = 0;
  for (int64_t day = std::max<int64_t>(first, 0) / kSlotsPerDay;
       day < days.size() && day * kSlotsPerDay < end; ++day) {
    const int64_t midnight = day * kSlotsPerDay;
    slots += (days.views[day].up & SlotRange(first - midnight, end - midnight)).count();
  }
  return static_cast<int>(slots);
}

void RecallTrack(const History& history, const HabitDays& days, const SensorDays& entries,
                 absl::Time before, SensorTrack& track) {
  for (int day = days.size() - 1; day >= 0; --day) {
    const v1::SensorDay* entry = entries[day];
    if (entry == nullptr) continue;
    const absl::Time heard = FromProto(entry->last_event_time());
    if (entry->has_battery_percent() && track.battery_percent == Event::kNoBattery) {
      track.battery_percent = entry->battery_percent();
    }
    if (heard < before) track.last_heard = std::max(track.last_heard, heard);
    if (entry->ends() > 0 && track.last_end == absl::InfinitePast()) {
      // The earliest that it can have been, so that no alert is ended on a guess.
      track.last_end = history.home->StartOf(days.days[day].date);
    }
    const absl::Time activated = FromProto(entry->last_activation_time());
    if (entry->activations() == 0 || activated >= before ||
        track.last_activation > absl::InfinitePast()) {
      continue;
    }
    track.last_activation = track.last_movement = activated;
    track.up_slots = -UpSlotsBetween(history, days, activated, before);
    if (entry->ends() > 0) track.unended_bursts = 0;
  }
}

}  // namespace

std::vector<SensorHabits> RecallSensors(const History& history, const HabitDays& days,
                                        Sightings& sightings) {
  std::vector<SensorDays> entries(sightings.sensors.size(), SensorDays(days.size()));
  std::unordered_map<std::string_view, size_t> index_of;
  for (size_t i = 0; i < entries.size(); ++i) index_of[sightings.sensors[i].sensor->name()] = i;
  for (int day = 0; day < days.size(); ++day) {
    for (const v1::SensorDay& entry : days.days[day].summary->sensors()) {
      const absl::Time heard = FromProto(entry.last_event_time());
      if (heard < sightings.events_from)
        sightings.last_heard = std::max(sightings.last_heard, heard);
      const auto found = index_of.find(entry.sensor());
      if (found != index_of.end()) entries[found->second][day] = &entry;
    }
  }

  std::vector<SensorHabits> habits;
  habits.reserve(entries.size());
  for (size_t i = 0; i < entries.size(); ++i) {
    habits.push_back(LearnSensor(days, entries[i]));
    RecallTrack(history, days, entries[i], sightings.events_from, sightings.sensors[i]);
  }
  sightings.RecallMovement();
  return habits;
}

}  // namespace hearth::alerting
