#include "server/api/services/history_views.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/times.h"
#include "home/devices/monitoring.h"
#include "home/devices/successors.h"
#include "home/interpreter/life_events.h"
#include "server/api/services/measure_views.h"

namespace hearth::server {
namespace {

constexpr int kHoursPerDay = 24;

v1::RoomBaseline DescribeRoom(const History& history, size_t room) {
  v1::RoomBaseline baseline;
  baseline.set_room(history.rooms[room]);
  std::array<double, kHoursPerDay> slots = {};
  std::array<double, kHoursPerDay> activations = {};
  std::array<double, kHoursPerDay> visits = {};
  for (const Day& day : history.days) {
    const RoomView& view = day.rooms[room];
    for (int slot = 0; slot < kSlotsPerDay; ++slot) {
      if (view.observed[slot]) ++slots[slot / kSlotsPerHour];
    }
    for (const RoomSlot& in : view.day->slots) {
      if (!view.observed[in.slot]) continue;
      activations[in.slot / kSlotsPerHour] += in.activations;
      visits[in.slot / kSlotsPerHour] += in.visits;
    }
  }
  for (int hour = 0; hour < kHoursPerDay; ++hour) {
    const double per_hour = slots[hour] > 0 ? kSlotsPerHour / slots[hour] : 0;
    baseline.add_hourly_activations(activations[hour] * per_hour);
    baseline.add_hourly_visits(visits[hour] * per_hour);
  }
  return baseline;
}

bool MovedOn(const Home& home, absl::CivilDay date) {
  return std::ranges::any_of(home.resident.life_events(), [&](const v1::LifeEvent& event) {
    return event.kind() == v1::LIFE_EVENT_KIND_MOVE && home.DateOf(SpellOf(event).start) == date;
  });
}

template <typename Slot>
void CountByHour(const std::vector<Slot>& slots, v1::ActivityDay& row) {
  for (const Slot& in : slots)
    (*row.mutable_activations())[in.slot / kSlotsPerHour] += in.activations;
}

void MarkUnobservedHours(const Home& home, const Day& day, const SlotMask& observed,
                         v1::ActivityDay& row) {
  for (int hour = 0; hour < kHoursPerDay; ++hour) {
    const auto holds_half = [&](const SlotMask& slots) {
      return (slots & HourRange(hour, hour + 1)).count() * 2 >= kSlotsPerHour;
    };
    if (holds_half(observed)) continue;
    row.add_unobserved_hours(hour);
    const absl::Time middle =
        absl::FromCivil(absl::CivilMinute(day.date) + hour * 60 + 30, home.zone);
    if (AbsenceAt(home.resident, middle)) {
      row.add_away_hours(hour);
    } else if (holds_half(observed | (day.in_view & ~day.observed))) {
      row.add_company_hours(hour);
    }
  }
}

}  // namespace

v1::Baseline DescribeBaseline(const History& history) {
  v1::Baseline baseline;
  baseline.set_resident(history.home->resident.id());
  if (!history.days.empty()) {
    baseline.set_start_date(FormatDate(history.days.front().date));
    baseline.set_end_date(FormatDate(history.days.back().date));
  }
  const auto observed = static_cast<int>(std::ranges::count_if(history.days, &Day::IsObserved));
  baseline.set_observed_days(observed);
  baseline.set_state(observed < kProvisionalDays ? v1::BASELINE_STATE_LEARNING
                     : observed < kSettledDays   ? v1::BASELINE_STATE_PROVISIONAL
                                                 : v1::BASELINE_STATE_SETTLED);
  if (baseline.state() == v1::BASELINE_STATE_LEARNING) return baseline;
  *baseline.mutable_measures() = DescribeMeasures(history, 0, {}).measures();
  for (size_t room = 0; room < history.rooms.size(); ++room) {
    *baseline.add_rooms() = DescribeRoom(history, room);
  }
  return baseline;
}

v1::ActivityMap DescribeActivity(const History& history, const std::string& room) {
  v1::ActivityMap map;
  map.mutable_rooms()->Assign(history.rooms.begin(), history.rooms.end());
  const Home& home = *history.home;
  const int index = history.FindRoom(room);
  for (const Day& day : history.days) {
    v1::ActivityDay& row = *map.add_days();
    row.set_date(FormatDate(day.date));
    row.set_observed(day.IsObserved());
    row.set_monitored(
        WasMonitored(home.resident, home.StartOf(day.date), home.StartOf(day.date + 1)));
    row.set_moved(MovedOn(home, day.date));
    row.mutable_activations()->Resize(kHoursPerDay, 0);
    if (room.empty()) {
      CountByHour(day.summary->slots, row);
      MarkUnobservedHours(home, day, day.observed, row);
    } else if (index >= 0) {
      CountByHour(day.rooms[index].day->slots, row);
      MarkUnobservedHours(home, day, day.rooms[index].observed, row);
    } else {
      MarkUnobservedHours(home, day, SlotMask(), row);
    }
  }
  return map;
}

v1::ListSensorHealthResponse DescribeSensors(const History& history) {
  struct Tally {
    v1::SensorHealth health;
    int days = 0;
    double activations = 0;
    TimeHeard heard;
  };
  std::map<int, Tally> tallies;
  const auto heard_days = static_cast<int>(std::ranges::count_if(
      history.days, [](const Day& day) { return !day.summary->sensors.empty(); }));
  for (const Day& day : history.days) {
    for (const SensorDay& sensor : day.summary->sensors) {
      Tally& tally = tallies[sensor.sensor];
      tally.heard.last = sensor.last_event;
      // A summary has no first time, and this is right to within the day.
      if (tally.days++ == 0) tally.heard.first = tally.heard.last;
      tally.heard.events += std::max(1, sensor.activations + sensor.heartbeats);
      tally.activations += sensor.activations;
      tally.health.set_daily_activations(tally.activations / heard_days);
      *tally.health.mutable_last_event_time() = ToProto(sensor.last_event);
      if (sensor.activations > 0) {
        *tally.health.mutable_last_activation_time() = ToProto(sensor.last_activation);
      }
      if (sensor.battery_percent != Event::kNoBattery) {
        tally.health.set_battery_percent(sensor.battery_percent);
      }
    }
  }
  v1::ListSensorHealthResponse response;
  response.set_heard_days(heard_days);
  if (tallies.contains(Event::kHub)) {
    *response.mutable_last_hub_heartbeat_time() = tallies[Event::kHub].health.last_event_time();
  }
  const v1::Resident& resident = history.home->resident;
  std::vector<TimeHeard> heard;
  heard.reserve(resident.sensors_size());
  for (int i = 0; i < resident.sensors_size(); ++i) heard.push_back(tallies[i].heard);
  for (const std::optional<int> old : LikelyPredecessors(resident, heard)) {
    const int index = response.sensors_size();
    const v1::Sensor& sensor = resident.sensors(index);
    v1::SensorHealth& health = *response.add_sensors() = tallies[index].health;
    health.set_sensor(sensor.name());
    health.set_room(sensor.room());
    if (old) health.set_may_replace(resident.sensors(*old).name());
  }
  return response;
}

}  // namespace hearth::server
