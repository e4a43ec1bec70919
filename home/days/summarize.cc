#include "home/days/summarize.h"

#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "analytics/cohorts/busyness.h"
#include "analytics/routines/temporal_clusters.h"
#include "base/times.h"
#include "home/interpreter/slots.h"

namespace hearth {
namespace {

constexpr absl::Duration kPauseBetweenVisits = absl::Minutes(5);
// An outing is a stillness with an outside door used this near to both of its ends.
constexpr absl::Duration kTimeAtDoor = absl::Minutes(5);
// Shorter is the bins or the post. Longer cannot be told from an outage.
constexpr absl::Duration kShortestOuting = absl::Minutes(20);
constexpr absl::Duration kLongestOuting = absl::Hours(16);

// Reads times on the clock of one date.
class DayClock {
 public:
  DayClock(const Home& home, absl::CivilDay date)
      : zone_(home.zone), date_(date), start_(home.StartOf(date)), end_(home.StartOf(date + 1)) {}

  absl::Time start() const { return start_; }
  absl::Time end() const { return end_; }
  bool Holds(absl::Time time) const { return start_ <= time && time < end_; }
  absl::Time AtHour(int hour) const {
    return absl::FromCivil(absl::CivilHour(date_) + hour, zone_);
  }
  absl::CivilSecond Read(absl::Time time) const { return absl::ToCivilSecond(time, zone_); }

  // -1 before the day, and kSlotsPerDay after it.
  int Slot(absl::Time time) const {
    if (!Holds(time)) return time < start_ ? -1 : kSlotsPerDay;
    if (end_ - start_ != absl::Hours(24)) return SlotOf(Read(time));
    return static_cast<int>(absl::ToInt64Seconds(time - start_) / 60 / kMinutesPerSlot);
  }

 private:
  absl::TimeZone zone_;
  absl::CivilDay date_;
  absl::Time start_;
  absl::Time end_;
};

struct RoomActivations {
  std::vector<absl::Time> times;
  std::vector<const std::string*> sensors;
  absl::Duration longest_day_stay;
  absl::Duration longest_night_stay;
};

bool IsAtOutsideDoor(const Home& home, const Event& event) {
  return event.sensor != Event::kHub && event.value != Value::kHeartbeat &&
         home.resident.sensors(event.sensor).kind() == v1::SENSOR_KIND_OUTSIDE_DOOR;
}

bool IsActivation(const Event& event) {
  return event.value == Value::kActive && event.sensor != Event::kHub;
}

void CountSlots(const Home& home, const DayClock& clock, std::span<const Event> today,
                v1::DaySummary& summary) {
  auto& activations = *summary.mutable_slot_activations();
  auto& doors = *summary.mutable_slot_outside_doors();
  activations.Resize(kSlotsPerDay, 0);
  doors.Resize(kSlotsPerDay, 0);
  SlotMask heard;
  SlotMask active;
  const Event* last = nullptr;
  for (const Event& event : today) {
    const int slot = clock.Slot(event.time);
    heard.set(slot);
    if (!IsActivation(event)) continue;
    if (last == nullptr) *summary.mutable_first_activation_time() = ToProto(event.time);
    last = &event;
    summary.set_activations(summary.activations() + 1);
    active.set(slot);
    ++activations[slot];
    if (IsAtOutsideDoor(home, event)) ++doors[slot];
  }
  if (last != nullptr) *summary.mutable_last_activation_time() = ToProto(last->time);
  WriteSlots(heard, *summary.mutable_heard_slots());
  WriteSlots(active, *summary.mutable_active_slots());
}

// By sensor.
std::vector<int64_t> LongestOnSeconds(const Home& home, const DayClock& clock,
                                      std::span<const Event> events) {
  std::vector<int64_t> longest(home.resident.sensors_size());
  std::vector<absl::Time> on_since(longest.size(), absl::InfinitePast());
  for (const Event& event : events) {
    if (event.sensor == Event::kHub || event.value == Value::kHeartbeat) continue;
    absl::Time& since = on_since[event.sensor];
    if (event.value == Value::kInactive && clock.Holds(since)) {
      longest[event.sensor] =
          std::max(longest[event.sensor], absl::ToInt64Seconds(event.time - since));
    }
    since = event.value == Value::kActive ? event.time : absl::InfinitePast();
  }
  return longest;
}

void CountSensors(const Home& home, std::span<const Event> today,
                  std::span<const int64_t> longest_on_seconds, v1::DaySummary& summary) {
  struct Report {
    v1::SensorDay day;
    const Event* last = nullptr;
    const Event* last_activation = nullptr;
  };
  std::map<uint16_t, Report> reports;
  for (const Event& event : today) {
    Report& report = reports[event.sensor];
    v1::SensorDay& day = report.day;
    report.last = &event;
    if (IsActivation(event)) {
      report.last_activation = &event;
      day.set_activations(day.activations() + 1);
    } else if (event.value == Value::kInactive) {
      day.set_ends(day.ends() + 1);
    } else {
      day.set_heartbeats(day.heartbeats() + 1);
    }
    if (event.battery_percent != Event::kNoBattery) day.set_battery_percent(event.battery_percent);
  }
  for (auto& [sensor, report] : reports) {
    v1::SensorDay& day = *summary.add_sensors() = std::move(report.day);
    if (sensor != Event::kHub) {
      day.set_sensor(home.resident.sensors(sensor).name());
      day.set_longest_on_seconds(longest_on_seconds[sensor]);
    }
    *day.mutable_last_event_time() = ToProto(report.last->time);
    if (report.last_activation != nullptr) {
      *day.mutable_last_activation_time() = ToProto(report.last_activation->time);
    }
  }
  std::sort(
      summary.mutable_sensors()->pointer_begin(), summary.mutable_sensors()->pointer_end(),
      [](const v1::SensorDay* a, const v1::SensorDay* b) { return a->sensor() < b->sensor(); });
}

SlotMask FindOutings(const Home& home, const DayClock& clock, std::span<const Event> events) {
  SlotMask out;
  absl::Time last_door = absl::InfinitePast();
  absl::Time last_movement = absl::InfinitePast();
  // The latest stillness that began at a door, until a door confirms the return.
  absl::Time left = absl::InfinitePast();
  absl::Time back = absl::InfinitePast();
  for (const Event& event : events) {
    const bool at_door = IsAtOutsideDoor(home, event);
    if (!at_door && !IsActivation(event)) continue;
    const absl::Duration stillness = event.time - last_movement;
    if (stillness >= kShortestOuting && stillness <= kLongestOuting &&
        last_movement - last_door <= kTimeAtDoor) {
      left = last_movement;
      back = event.time;
    }
    last_movement = event.time;
    if (!at_door) continue;
    last_door = event.time;
    if (event.time - back <= kTimeAtDoor) out |= SlotRange(clock.Slot(left) + 1, clock.Slot(back));
  }
  return out;
}

void CountRoomSlots(const DayClock& clock, std::span<const absl::Time> times, v1::RoomDay& room) {
  auto& activations = *room.mutable_slot_activations();
  auto& visits = *room.mutable_slot_visits();
  activations.Resize(kSlotsPerDay, 0);
  visits.Resize(kSlotsPerDay, 0);
  SlotMask active;
  absl::Time previous = absl::InfinitePast();
  for (const absl::Time time : times) {
    if (clock.Holds(time)) {
      const int slot = clock.Slot(time);
      room.set_activations(room.activations() + 1);
      active.set(slot);
      ++activations[slot];
      if (time - previous >= kPauseBetweenVisits) ++visits[slot];
    }
    previous = time;
  }
  WriteSlots(active, *room.mutable_active_slots());
}

void AddBusyness(std::span<const absl::Time> bounds, std::span<const absl::Time> times,
                 v1::RoomDay& room) {
  std::vector<double> seconds;
  auto next = std::ranges::lower_bound(times, bounds.front());
  for (int time_of_day = 0; time_of_day < analytics::kTimesOfDay; ++time_of_day) {
    seconds.clear();
    for (; next != times.end() && *next < bounds[time_of_day + 1]; ++next) {
      seconds.push_back(absl::ToDoubleSeconds(*next - bounds.front()));
    }
    room.add_busyness(seconds.size());
    room.add_time_between_events(
        static_cast<float>(analytics::TimeBetweenEvents(seconds, time_of_day)));
  }
}

void AddClusters(const DayClock& clock, const RoomActivations& activations, v1::RoomDay& room) {
  const std::vector<analytics::TemporalCluster> clusters =
      analytics::FindTemporalClusters(activations.times, clock.start(), clock.end());
  std::vector<const std::string*> sensors;
  for (const analytics::TemporalCluster& cluster : clusters) {
    for (size_t i = cluster.begin; i < cluster.end; ++i) {
      if (std::ranges::find(sensors, activations.sensors[i]) == sensors.end()) {
        sensors.push_back(activations.sensors[i]);
      }
    }
  }
  std::ranges::sort(sensors, [](const std::string* a, const std::string* b) { return *a < *b; });
  for (const std::string* sensor : sensors) room.add_sensors(*sensor);

  for (const analytics::TemporalCluster& found : clusters) {
    v1::TemporalCluster& cluster = *room.add_clusters();
    *cluster.mutable_start_time() = ToProto(activations.times[found.begin]);
    *cluster.mutable_end_time() = ToProto(activations.times[found.end - 1]);
    cluster.set_variance(static_cast<float>(found.variance));
    const absl::CivilSecond start = clock.Read(activations.times[found.begin]);
    cluster.set_start_minute(start.hour() * 60 + start.minute());
    const auto members =
        std::span(activations.sensors).subspan(found.begin, found.end - found.begin);
    for (const std::string* sensor : sensors) {
      cluster.add_sensor_activations(std::ranges::count(members, sensor));
    }
  }
}

// `bounds` are those of the times of day, so the daytime runs from the second to the last.
std::map<std::string_view, RoomActivations> SplitByRoom(const Home& home, const DayClock& clock,
                                                        std::span<const absl::Time> bounds,
                                                        std::span<const Event> events) {
  std::map<std::string_view, RoomActivations> rooms;
  std::vector<RoomActivations*> room_of_sensor(home.resident.sensors_size());
  RoomActivations* staying = nullptr;
  absl::Time since;
  const auto end_stay = [&](absl::Time time) {
    if (staying == nullptr || !clock.Holds(since)) return;
    absl::Duration& longest = bounds[1] <= since && since < bounds.back()
                                  ? staying->longest_day_stay
                                  : staying->longest_night_stay;
    longest = std::max(longest, time - since);
  };
  for (const Event& event : events) {
    if (!IsActivation(event)) continue;
    const v1::Sensor& sensor = home.resident.sensors(event.sensor);
    RoomActivations*& room = room_of_sensor[event.sensor];
    if (room == nullptr && !sensor.room().empty()) room = &rooms[sensor.room()];
    if (room != staying) {
      end_stay(event.time);
      staying = room;
      since = event.time;
    }
    if (room == nullptr) continue;
    room->times.push_back(event.time);
    room->sensors.push_back(&sensor.name());
  }
  if (!events.empty()) end_stay(events.back().time);
  return rooms;
}

void AddRooms(const Home& home, const DayClock& clock, std::span<const Event> events,
              v1::DaySummary& summary) {
  std::vector<absl::Time> bounds;
  bounds.reserve(analytics::kTimeOfDayBounds.size());
  for (const int hour : analytics::kTimeOfDayBounds) bounds.push_back(clock.AtHour(hour));
  for (const auto& [name, activations] : SplitByRoom(home, clock, bounds, events)) {
    const auto first = std::ranges::lower_bound(activations.times, bounds.front());
    if (first == activations.times.end() || *first >= clock.end()) continue;
    v1::RoomDay& room = *summary.add_rooms();
    room.set_room(std::string(name));
    room.set_longest_day_stay_seconds(absl::ToInt64Seconds(activations.longest_day_stay));
    room.set_longest_night_stay_seconds(absl::ToInt64Seconds(activations.longest_night_stay));
    CountRoomSlots(clock, activations.times, room);
    AddBusyness(bounds, activations.times, room);
    AddClusters(clock, activations, room);
  }
}

std::span<const Event> EventsBetween(std::span<const Event> events, absl::Time start,
                                     absl::Time end) {
  return {std::ranges::lower_bound(events, start, {}, &Event::time),
          std::ranges::lower_bound(events, end, {}, &Event::time)};
}

}  // namespace

v1::DaySummary Summarize(const Home& home, absl::CivilDay date, std::span<const Event> events) {
  const DayClock clock(home, date);
  events = EventsBetween(events, clock.start() - kSummaryLead, home.MorningOf(date + 1));
  const std::span<const Event> today = EventsBetween(events, clock.start(), clock.end());

  v1::DaySummary summary;
  summary.set_date(FormatDate(date));
  summary.set_heard_before(!events.empty() && events.front().time < clock.start());
  CountSlots(home, clock, today, summary);
  CountSensors(home, today, LongestOnSeconds(home, clock, events), summary);
  WriteSlots(FindOutings(home, clock, events), *summary.mutable_out_slots());
  AddRooms(home, clock, events, summary);
  return summary;
}

}  // namespace hearth
