#include "home/days/summarize.h"

#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "analytics/cohorts/busyness.h"
#include "analytics/routines/temporal_clusters.h"
#include "base/times.h"
#include "home/interpreter/rooms.h"
#include "home/interpreter/slots.h"

namespace hearth {
namespace {

constexpr absl::Duration kPauseBetweenVisits = absl::Minutes(5);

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

// What an activation adds to the time in use. Whole seconds of the clock add up without drift.
uint32_t SecondsInUse(absl::Time previous, absl::Time time) {
  if (time - previous >= kPauseBetweenVisits) return kSecondsOfOneFiring;
  return static_cast<uint32_t>(absl::ToUnixSeconds(time) - absl::ToUnixSeconds(previous));
}

struct RoomActivations {
  std::vector<absl::Time> times;
  std::vector<const std::string*> sensors;
  absl::Duration longest_day_stay;
  absl::Duration longest_night_stay;
};

void CountSlots(const HomeState& state, const DayClock& clock, std::span<const Report> today,
                v1::DaySummary& summary) {
  auto& activations = *summary.mutable_slot_activations();
  auto& doors = *summary.mutable_slot_outside_doors();
  activations.Resize(kSlotsPerDay, 0);
  doors.Resize(kSlotsPerDay, 0);
  SlotMask heard;
  SlotMask active;
  const Event* last = nullptr;
  for (const Report& report : today) {
    const Event& event = report.event;
    const int slot = clock.Slot(event.time);
    heard.set(slot);
    if (!report.is_movement) continue;
    if (last == nullptr) *summary.mutable_first_activation_time() = ToProto(event.time);
    last = &event;
    summary.set_movements(summary.movements() + 1);
    active.set(slot);
    ++activations[slot];
    if (state.sensors[event.sensor].outside_door) ++doors[slot];
  }
  if (last != nullptr) *summary.mutable_last_activation_time() = ToProto(last->time);
  WriteSlots(heard, *summary.mutable_heard_slots());
  WriteSlots(active, *summary.mutable_active_slots());
}

void AddPauses(const DayClock& clock, std::span<const Report> today, v1::DaySummary& summary) {
  int64_t last_minute = 0;
  for (const Report& report : today) {
    if (!report.is_movement) continue;
    const int64_t minute = absl::ToInt64Minutes(report.event.time - clock.start());
    if (minute > last_minute || summary.pauses().empty()) {
      summary.add_pause_minutes(minute - std::exchange(last_minute, minute));
      summary.add_pauses(0);
    }
    *summary.mutable_pauses()->rbegin() = report.pause;
  }
}

void CountMoves(const HomeState& state, const DayClock& clock, std::span<const Report> reports,
                v1::DaySummary& summary) {
  auto& seconds = *summary.mutable_slot_seconds();
  auto& changes = *summary.mutable_slot_room_changes();
  seconds.Resize(kSlotsPerDay, 0);
  changes.Resize(kSlotsPerDay, 0);
  const Event* last = nullptr;
  for (const Report& report : reports) {
    if (!report.is_movement) continue;
    const Event& event = report.event;
    const Event* const before = std::exchange(last, &event);
    if (!clock.Holds(event.time)) continue;
    const int slot = clock.Slot(event.time);
    seconds[slot] +=
        SecondsInUse(before != nullptr ? before->time : absl::InfinitePast(), event.time);
    if (before != nullptr &&
        state.sensors[before->sensor].room != state.sensors[event.sensor].room) {
      ++changes[slot];
    }
  }
  const Company& company = state.day.company;
  summary.set_likely_company(state.day.start == clock.start() ? company.IsLikely(state.sensors)
                                                              : company.last_day == clock.start());
}

void AddTimeInBed(const Interpreter& interpreter, const DayClock& clock,
                  std::span<const Report> reports, absl::Time known_until,
                  v1::DaySummary& summary) {
  absl::Time from = clock.start();
  const auto pass = [&](absl::Time until, bool in_bed) {
    until = std::min(until, clock.end());
    while (in_bed && from < until) {
      const absl::Time to = std::min(
          until, clock.start() + absl::Floor(from - clock.start(), kSlotLength) + kSlotLength);
      summary.mutable_slot_bed_seconds()->Resize(kSlotsPerDay, 0);
      (*summary.mutable_slot_bed_seconds())[clock.Slot(from)] +=
          static_cast<uint32_t>(absl::ToUnixSeconds(to) - absl::ToUnixSeconds(from));
      from = to;
    }
    from = std::max(from, until);
  };
  for (const Report& report : reports) pass(report.event.time, report.was_in_bed);
  pass(known_until, interpreter.IsBedOccupied());
}

void CountSensors(const Home& home, std::span<const Report> today, v1::DaySummary& summary) {
  struct Tally {
    v1::SensorDay day;
    absl::Time last_event;
    absl::Time last_activation;
  };
  std::map<uint16_t, Tally> tallies;
  for (const Report& report : today) {
    const Event& event = report.event;
    Tally& tally = tallies[event.sensor];
    v1::SensorDay& day = tally.day;
    tally.last_event = event.time;
    if (event.value == Value::kActive) {
      tally.last_activation = event.time;
      summary.set_activations(summary.activations() + 1);
      day.set_activations(day.activations() + 1);
    } else if (event.value == Value::kInactive) {
      day.set_longest_on_seconds(std::max(day.longest_on_seconds(), report.seconds_on));
      day.set_ends(day.ends() + 1);
    } else if (event.value == Value::kHeartbeat) {
      day.set_heartbeats(day.heartbeats() + 1);
    }
    if (event.battery_percent != Event::kNoBattery) day.set_battery_percent(event.battery_percent);
  }
  for (auto& [sensor, tally] : tallies) {
    v1::SensorDay& day = *summary.add_sensors() = std::move(tally.day);
    if (sensor != Event::kHub) day.set_sensor(home.resident.sensors(sensor).name());
    *day.mutable_last_event_time() = ToProto(tally.last_event);
    if (day.activations() > 0) *day.mutable_last_activation_time() = ToProto(tally.last_activation);
  }
  std::sort(
      summary.mutable_sensors()->pointer_begin(), summary.mutable_sensors()->pointer_end(),
      [](const v1::SensorDay* a, const v1::SensorDay* b) { return a->sensor() < b->sensor(); });
}

void AddComingsAndGoings(const DayClock& clock, const Journal& journal, v1::DaySummary& summary) {
  SlotMask out;
  for (const Spell& outing : journal.outings) {
    out |= SlotRange(clock.Slot(outing.start) + 1, clock.Slot(outing.end));
  }
  WriteSlots(out, *summary.mutable_out_slots());
  for (const absl::Time time : journal.risings) {
    if (clock.Holds(time)) *summary.mutable_rising_time() = ToProto(time);
  }
}

void AddSight(const Interpreter& interpreter, const DayClock& clock, const Journal& journal,
              absl::Time now, v1::DaySummary& summary) {
  const auto add = [&](std::string_view room, Spell spell) {
    if (spell.end < clock.start()) return;
    v1::BlindSpell& blind = *summary.add_blind_spells();
    blind.set_room(std::string(room));
    if (spell.start > absl::InfinitePast()) *blind.mutable_start_time() = ToProto(spell.start);
    if (spell.end < absl::InfiniteFuture()) *blind.mutable_end_time() = ToProto(spell.end);
  };
  const HomeState& state = interpreter.state();
  for (const Blindness& blindness : journal.blindness) add(blindness.room, blindness.spell);
  if (interpreter.IsInOutage(now)) add("", {state.contact.last_heard, absl::InfiniteFuture()});
  for (const RoomSight& sight : SightOfRooms(state)) {
    v1::KnownRoom& room = *summary.add_known_rooms();
    room.set_room(std::string(sight.room));
    room.set_major(sight.major);
    if (sight.same_since > absl::InfinitePast()) {
      *room.mutable_same_since_time() = ToProto(sight.same_since);
    }
    if (sight.silent_since) add(sight.room, {*sight.silent_since, absl::InfiniteFuture()});
    if (sight.misfiring) add(sight.room, *sight.misfiring);
  }
  summary.set_has_outside_door(std::ranges::any_of(
      state.sensors, [](auto& sensor) { return sensor.outside_door && sensor.HasFired(); }));
}

void CountRoomSlots(const DayClock& clock, std::span<const absl::Time> times, v1::RoomDay& room) {
  auto& activations = *room.mutable_slot_activations();
  auto& visits = *room.mutable_slot_visits();
  activations.Resize(kSlotsPerDay, 0);
  visits.Resize(kSlotsPerDay, 0);
  room.mutable_slot_seconds()->Resize(kSlotsPerDay, 0);
  SlotMask active;
  absl::Time previous = absl::InfinitePast();
  for (const absl::Time time : times) {
    if (clock.Holds(time)) {
      const int slot = clock.Slot(time);
      room.set_activations(room.activations() + 1);
      active.set(slot);
      ++activations[slot];
      if (time - previous >= kPauseBetweenVisits) ++visits[slot];
      (*room.mutable_slot_seconds())[slot] += SecondsInUse(previous, time);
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
                                                        std::span<const Report> reports) {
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
  for (const Report& report : reports) {
    if (!report.is_movement) continue;
    const Event& event = report.event;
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
  if (!reports.empty()) end_stay(reports.back().event.time);
  return rooms;
}

void AddRooms(const Home& home, const DayClock& clock, std::span<const Report> reports,
              v1::DaySummary& summary) {
  std::vector<absl::Time> bounds;
  bounds.reserve(analytics::kTimeOfDayBounds.size());
  for (const int hour : analytics::kTimeOfDayBounds) bounds.push_back(clock.AtHour(hour));
  for (const auto& [name, activations] : SplitByRoom(home, clock, bounds, reports)) {
    const auto first = std::ranges::lower_bound(activations.times, bounds.front());
    if (first == activations.times.end() || *first >= clock.end()) continue;
    v1::RoomDay& room = *summary.add_rooms();
    room.set_room(std::string(name));
    room.set_longest_day_stay_seconds(WholeSeconds(activations.longest_day_stay));
    room.set_longest_night_stay_seconds(WholeSeconds(activations.longest_night_stay));
    CountRoomSlots(clock, activations.times, room);
    AddBusyness(bounds, activations.times, room);
    AddClusters(clock, activations, room);
  }
}

absl::Time TimeOf(const Report& report) { return report.event.time; }

}  // namespace

Summarizer::Summarizer(Interpreter interpreter, absl::CivilDay first)
    : interpreter_(std::move(interpreter)) {
  StartDay(first);
}

void Summarizer::StartDay(absl::CivilDay date) {
  date_ = date;
  reading_start_ = interpreter_.home().StartOf(date) - kSummaryLead;
  reading_end_ = interpreter_.home().MorningOf(date + 1);
  auto& [reports, outings, risings, blindness] = journal_;
  reports.erase(reports.begin(), std::ranges::lower_bound(reports, reading_start_, {}, TimeOf));
  std::erase_if(outings, [&](const Spell& outing) { return outing.end < reading_start_; });
  std::erase_if(risings, [&](absl::Time time) { return time < reading_start_; });
  std::erase_if(blindness, [&](const Blindness& b) { return b.spell.end < reading_start_; });
}

v1::DaySummary Summarizer::EndDay(absl::Time known_until) {
  const Home& home = interpreter_.home();
  const DayClock clock(home, date_);
  const std::vector<Report>& reports = journal_.reports;
  const std::span<const Report> today(std::ranges::lower_bound(reports, clock.start(), {}, TimeOf),
                                      std::ranges::lower_bound(reports, clock.end(), {}, TimeOf));
  v1::DaySummary summary;
  summary.set_date(FormatDate(date_));
  summary.set_heard_before(!reports.empty() && TimeOf(reports.front()) < clock.start());
  CountSlots(interpreter_.state(), clock, today, summary);
  CountMoves(interpreter_.state(), clock, reports, summary);
  AddPauses(clock, today, summary);
  AddTimeInBed(interpreter_, clock, reports, known_until, summary);
  CountSensors(home, today, summary);
  AddComingsAndGoings(clock, journal_, summary);
  AddSight(interpreter_, clock, journal_, std::min(known_until, reading_end_), summary);
  AddRooms(home, clock, reports, summary);
  StartDay(date_ + 1);
  return summary;
}

}  // namespace hearth
