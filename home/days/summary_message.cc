#include "home/days/summary_message.h"

#include <algorithm>

#include "base/times.h"

namespace hearth {
namespace {

template <typename Slot, typename Count>
void WriteCounts(const std::vector<Slot>& slots, Count Slot::* count,
                 google::protobuf::RepeatedField<uint32_t>& all) {
  all.Resize(kSlotsPerDay, 0);
  for (const Slot& slot : slots) all[slot.slot] = slot.*count;
}

void WriteSlots(const SlotMask& slots, google::protobuf::RepeatedField<uint64_t>& words) {
  for (size_t shift = 0; shift < kSlotsPerDay; shift += 64) {
    words.Add((slots >> shift & SlotMask(UINT64_MAX)).to_ullong());
  }
}

bool IsKnown(absl::Time time) {
  return time > absl::InfinitePast() && time < absl::InfiniteFuture();
}

v1::RoomDay RoomMessage(const RoomDay& room) {
  v1::RoomDay message;
  message.set_room(room.room);
  message.set_activations(room.activations);
  WriteSlots(room.active, *message.mutable_active_slots());
  WriteCounts(room.slots, &RoomSlot::activations, *message.mutable_slot_activations());
  WriteCounts(room.slots, &RoomSlot::visits, *message.mutable_slot_visits());
  WriteCounts(room.slots, &RoomSlot::seconds, *message.mutable_slot_seconds());
  message.mutable_busyness()->Add(room.busyness.begin(), room.busyness.end());
  message.mutable_time_between_events()->Add(room.time_between_events.begin(),
                                             room.time_between_events.end());
  message.set_longest_day_stay_seconds(room.longest_day_stay_seconds);
  message.set_longest_night_stay_seconds(room.longest_night_stay_seconds);
  return message;
}

v1::SensorDay SensorMessage(const Home& home, const SensorDay& sensor) {
  v1::SensorDay message;
  if (sensor.sensor != Event::kHub) message.set_sensor(home.resident.sensors(sensor.sensor).name());
  message.set_activations(sensor.activations);
  message.set_ends(sensor.ends);
  message.set_heartbeats(sensor.heartbeats);
  message.set_longest_on_seconds(sensor.longest_on_seconds);
  *message.mutable_last_event_time() = ToProto(sensor.last_event);
  if (sensor.activations > 0) {
    *message.mutable_last_activation_time() = ToProto(sensor.last_activation);
  }
  if (sensor.battery_percent != Event::kNoBattery) {
    message.set_battery_percent(sensor.battery_percent);
  }
  return message;
}

}  // namespace

void WriteClusters(const Home& home, const RoomClusters& found,
                   google::protobuf::RepeatedPtrField<std::string>& sensors,
                   google::protobuf::RepeatedPtrField<v1::TemporalCluster>& clusters) {
  for (const uint16_t sensor : found.sensors) *sensors.Add() = home.resident.sensors(sensor).name();
  auto activations = found.activations.begin();
  for (const Cluster& cluster : found.clusters) {
    v1::TemporalCluster& message = *clusters.Add();
    *message.mutable_start_time() = ToProto(cluster.start);
    *message.mutable_end_time() = ToProto(cluster.end);
    message.set_variance(cluster.variance);
    message.set_start_minute(cluster.start_minute);
    message.mutable_sensor_activations()->Add(activations, activations + sensors.size());
    activations += sensors.size();
  }
}

v1::DaySummary SummaryMessage(const History& history, const Day& day) {
  const Home& home = *history.home;
  const DaySummary& summary = *day.summary;
  const DayDetail& detail = *day.detail;
  v1::DaySummary message;
  message.set_date(FormatDate(day.date));
  message.set_activations(summary.activations);
  message.set_movements(summary.movements);
  if (summary.movements > 0) {
    *message.mutable_first_activation_time() = ToProto(detail.first_movement);
    *message.mutable_last_activation_time() = ToProto(detail.last_movement);
  }
  WriteCounts(summary.slots, &HomeSlot::activations, *message.mutable_slot_activations());
  WriteCounts(summary.slots, &HomeSlot::outside_doors, *message.mutable_slot_outside_doors());
  WriteCounts(summary.slots, &HomeSlot::seconds, *message.mutable_slot_seconds());
  WriteCounts(summary.slots, &HomeSlot::room_changes, *message.mutable_slot_room_changes());
  WriteSlots(detail.heard, *message.mutable_heard_slots());
  WriteSlots(summary.out, *message.mutable_out_slots());
  WriteSlots(summary.active, *message.mutable_active_slots());
  message.mutable_slot_bed_seconds()->Add(summary.bed_seconds.begin(), summary.bed_seconds.end());
  message.set_heard_before(detail.heard_before);
  if (IsKnown(summary.rising)) *message.mutable_rising_time() = ToProto(summary.rising);
  message.set_has_outside_door(summary.has_outside_door);
  message.set_likely_company(summary.likely_company);

  for (const RoomDay& room : summary.rooms) {
    v1::KnownRoom& known = *message.add_known_rooms();
    known.set_room(room.room);
    known.set_major(room.major);
    if (IsKnown(room.same_since)) *known.mutable_same_since_time() = ToProto(room.same_since);
    if (room.activations == 0 && room.busyness[analytics::kNight] == 0) continue;
    v1::RoomDay& used = *message.add_rooms() = RoomMessage(room);
    if (const RoomClusters* found = detail.ClustersIn(room.room)) {
      WriteClusters(home, *found, *used.mutable_sensors(), *used.mutable_clusters());
    }
  }
  for (const SensorDay& sensor : summary.sensors) {
    *message.add_sensors() = SensorMessage(home, sensor);
  }
  std::sort(
      message.mutable_sensors()->pointer_begin(), message.mutable_sensors()->pointer_end(),
      [](const v1::SensorDay* a, const v1::SensorDay* b) { return a->sensor() < b->sensor(); });
  for (const auto& [room, spell] : summary.blind_spells) {
    v1::BlindSpell& blind = *message.add_blind_spells();
    blind.set_room(room);
    if (IsKnown(spell.start)) *blind.mutable_start_time() = ToProto(spell.start);
    if (IsKnown(spell.end)) *blind.mutable_end_time() = ToProto(spell.end);
  }
  return message;
}

}  // namespace hearth
