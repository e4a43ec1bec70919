#include "home/days/summarize.h"

#include <algorithm>
#include <limits>
#include <string_view>
#include <utility>
#include <vector>

#include "analytics/cohorts/busyness.h"
#include "analytics/routines/temporal_clusters.h"
#include "home/interpreter/care_plan.h"
#include "home/interpreter/rooms.h"
#include "home/interpreter/slots.h"

namespace hearth {
namespace {

// Times are in milliseconds since 1970 here: arithmetic on absl::Time is a call into its library.
constexpr int64_t kSecond = 1000;
constexpr int64_t kMinute = 60 * kSecond;
constexpr int64_t kSlot = kMinutesPerSlot * kMinute;
constexpr int64_t kLongAgo = INT64_MIN / 2;
constexpr int64_t kPauseBetweenVisits = 5 * kMinute;

// Reads times on the clock of one date.
class DayClock {
 public:
  DayClock(const Home& home, absl::CivilDay date)
      : zone_(home.zone),
        date_(date),
        start_(absl::ToUnixMillis(home.StartOf(date))),
        end_(absl::ToUnixMillis(home.StartOf(date + 1))) {}

  int64_t start() const { return start_; }
  int64_t end() const { return end_; }
  bool Holds(int64_t time) const { return start_ <= time && time < end_; }
  int64_t AtHour(int hour) const {
    return absl::ToUnixMillis(absl::FromCivil(absl::CivilHour(date_) + hour, zone_));
  }
  int Minute(int64_t time) const {
    if (Holds(time) && end_ - start_ == kSlotsPerDay * kSlot) {
      return static_cast<int>((time - start_) / kMinute);
    }
    const absl::CivilMinute clock = absl::ToCivilMinute(absl::FromUnixMillis(time), zone_);
    return clock.hour() * 60 + clock.minute();
  }
  // -1 before the day, and kSlotsPerDay after it.
  int Slot(int64_t time) const {
    if (!Holds(time)) return time < start_ ? -1 : kSlotsPerDay;
    return Minute(time) / kMinutesPerSlot;
  }

 private:
  absl::TimeZone zone_;
  absl::CivilDay date_;
  int64_t start_;
  int64_t end_;
};

struct Movement {
  int64_t time;
  uint32_t pause;
  uint16_t sensor;
};

template <typename Count>
void AddTo(Count& count, int64_t more) {
  count = static_cast<Count>(std::min<int64_t>(count + more, std::numeric_limits<Count>::max()));
}

// What an activation adds to the time in use. Whole seconds of the clock add up without drift.
int64_t SecondsInUse(int64_t previous, int64_t time) {
  if (time - previous >= kPauseBetweenVisits) return kSecondsOfOneFiring;
  return time / kSecond - previous / kSecond;
}

// Lists the slots with an activation, and returns them as a set.
template <typename Slot>
SlotMask ListActive(const std::array<Slot, kSlotsPerDay>& all, std::vector<Slot>& listed) {
  SlotMask active;
  listed.reserve(std::ranges::count_if(all, [](const Slot& s) { return s.activations > 0; }));
  for (uint8_t slot = 0; slot < kSlotsPerDay; ++slot) {
    if (all[slot].activations == 0) continue;
    active[slot] = true;
    listed.emplace_back(all[slot]).slot = slot;
  }
  return active;
}

void CountMovements(const HomeState& state, const DayClock& clock,
                    std::span<const Movement> movements, DaySummary& summary, DayDetail& detail) {
  std::array<HomeSlot, kSlotsPerDay> slots;
  const Movement* last = nullptr;
  int64_t last_minute = 0;
  for (const Movement& movement : movements) {
    const Movement* const before = std::exchange(last, &movement);
    if (!clock.Holds(movement.time)) continue;
    detail.last_movement = absl::FromUnixMillis(movement.time);
    if (summary.movements++ == 0) detail.first_movement = detail.last_movement;

    const SensorState& sensor = state.sensors[movement.sensor];
    HomeSlot& slot = slots[clock.Slot(movement.time)];
    AddTo(slot.activations, 1);
    if (sensor.outside_door) AddTo(slot.outside_doors, 1);
    AddTo(slot.seconds, SecondsInUse(before != nullptr ? before->time : kLongAgo, movement.time));
    if (before != nullptr && state.sensors[before->sensor].room != sensor.room) {
      AddTo(slot.room_changes, 1);
    }

    const int64_t minute = (movement.time - clock.start()) / kMinute;
    if (minute > last_minute || detail.pauses.empty()) {
      detail.pause_minutes.push_back(minute - std::exchange(last_minute, minute));
      detail.pauses.emplace_back();
    }
    detail.pauses.back() = movement.pause;
  }
  summary.active = ListActive(slots, summary.slots);
}

void AddTimeInBed(const Interpreter& interpreter, const DayClock& clock,
                  std::span<const Report> reports, absl::Time known_until, DaySummary& summary) {
  int64_t from = clock.start();
  const auto pass = [&](absl::Time time, bool in_bed) {
    const int64_t until = std::min(absl::ToUnixMillis(time), clock.end());
    while (in_bed && from < until) {
      const int64_t to = std::min(until, from + kSlot - (from - clock.start()) % kSlot);
      summary.bed_seconds.resize(kSlotsPerDay);
      AddTo(summary.bed_seconds[clock.Slot(from)], to / kSecond - from / kSecond);
      from = to;
    }
    from = std::max(from, until);
  };
  if (!interpreter.IsBedOccupied() && std::ranges::none_of(reports, &Report::was_in_bed)) return;
  for (const Report& report : reports) pass(report.event.time, report.was_in_bed);
  pass(known_until, interpreter.IsBedOccupied());
}

void CountSensors(const HomeState& state, const DayClock& clock, std::span<const Report> today,
                  DaySummary& summary, DayDetail& detail) {
  std::vector<SensorDay> sensors(state.sensors.size() + 1);
  for (const Report& report : today) {
    const Event& event = report.event;
    detail.heard[clock.Slot(absl::ToUnixMillis(event.time))] = true;
    SensorDay& day = event.sensor == Event::kHub ? sensors.back() : sensors[event.sensor];
    day.sensor = event.sensor;
    day.last_event = event.time;
    if (event.value == Value::kActive) {
      day.last_activation = event.time;
      ++summary.activations;
      ++day.activations;
    } else if (event.value == Value::kInactive) {
      day.longest_on_seconds = std::max(day.longest_on_seconds, report.seconds_on);
      ++day.ends;
    } else if (event.value == Value::kHeartbeat) {
      ++day.heartbeats;
    }
    if (event.battery_percent != Event::kNoBattery) day.battery_percent = event.battery_percent;
  }
  std::ranges::copy_if(sensors, std::back_inserter(summary.sensors),
                       [](const SensorDay& day) { return day.last_event > absl::InfinitePast(); });
}

void AddComingsAndGoings(const HomeState& state, const DayClock& clock, const Journal& journal,
                         DaySummary& summary) {
  for (const Spell& outing : journal.outings) {
    summary.out |= SlotRange(clock.Slot(absl::ToUnixMillis(outing.start)) + 1,
                             clock.Slot(absl::ToUnixMillis(outing.end)));
  }
  for (const absl::Time time : journal.risings) {
    if (clock.Holds(absl::ToUnixMillis(time))) summary.rising = time;
  }
  const absl::Time start = absl::FromUnixMillis(clock.start());
  const Company& company = state.day.company;
  summary.likely_company =
      state.day.start == start ? company.IsLikely(state.sensors) : company.last_day == start;
}

void AddSight(const Interpreter& interpreter, const DayClock& clock, const Journal& journal,
              absl::Time now, DaySummary& summary) {
  const auto add = [&](std::string_view room, Spell spell) {
    if (spell.end < absl::FromUnixMillis(clock.start())) return;
    summary.blind_spells.push_back({std::string(room), spell});
  };
  const HomeState& state = interpreter.state();
  for (const Blindness& blindness : journal.blindness) add(blindness.room, blindness.spell);
  if (interpreter.IsInOutage(now)) add("", {state.contact.last_heard, absl::InfiniteFuture()});
  const std::vector<RoomSight> sights = SightOfRooms(state);
  summary.rooms.reserve(sights.size());
  for (const RoomSight& sight : sights) {
    summary.rooms.push_back({std::string(sight.room), sight.major, sight.same_since});
    if (sight.silent_since) add(sight.room, {*sight.silent_since, absl::InfiniteFuture()});
    if (sight.misfiring) add(sight.room, *sight.misfiring);
  }
  summary.has_outside_door = std::ranges::any_of(
      state.sensors, [](auto& sensor) { return sensor.outside_door && sensor.HasFired(); });
}

void CountRoomSlots(const DayClock& clock, std::span<const Movement> movements, RoomDay& room) {
  std::array<RoomSlot, kSlotsPerDay> slots;
  int64_t previous = kLongAgo;
  for (const Movement& movement : movements) {
    if (clock.Holds(movement.time)) {
      RoomSlot& slot = slots[clock.Slot(movement.time)];
      ++room.activations;
      AddTo(slot.activations, 1);
      if (movement.time - previous >= kPauseBetweenVisits) AddTo(slot.visits, 1);
      AddTo(slot.seconds, SecondsInUse(previous, movement.time));
    }
    previous = movement.time;
  }
  room.active = ListActive(slots, room.slots);
}

// Of the times of day, so the daytime runs from the second to the last.
using Bounds = std::array<int64_t, analytics::kTimeOfDayBounds.size()>;

void AddBusyness(const Bounds& bounds, std::span<const Movement> movements, RoomDay& room) {
  std::vector<double> seconds;
  seconds.reserve(movements.size());
  auto next = std::ranges::lower_bound(movements, bounds.front(), {}, &Movement::time);
  for (int time_of_day = 0; time_of_day < analytics::kTimesOfDay; ++time_of_day) {
    seconds.clear();
    for (; next != movements.end() && next->time < bounds[time_of_day + 1]; ++next) {
      seconds.push_back(static_cast<double>(next->time - bounds.front()) / kSecond);
    }
    room.busyness[time_of_day] = seconds.size();
    room.time_between_events[time_of_day] =
        static_cast<float>(analytics::TimeBetweenEvents(seconds, time_of_day));
  }
}

void AddClusters(const Home& home, const DayClock& clock, std::span<const Movement> movements,
                 const std::string& room, DayDetail& detail) {
  std::vector<absl::Time> times(movements.size());
  std::ranges::transform(movements, times.begin(),
                         [](const Movement& each) { return absl::FromUnixMillis(each.time); });
  const std::vector<analytics::TemporalCluster> clusters = analytics::FindTemporalClusters(
      times, absl::FromUnixMillis(clock.start()), absl::FromUnixMillis(clock.end()));
  if (clusters.empty()) return;
  const auto members = [&](const analytics::TemporalCluster& cluster) {
    return movements.subspan(cluster.begin, cluster.end - cluster.begin);
  };

  RoomClusters& found = detail.rooms.emplace_back(RoomClusters{room});
  for (const analytics::TemporalCluster& cluster : clusters) {
    for (const Movement& member : members(cluster)) {
      if (std::ranges::find(found.sensors, member.sensor) != found.sensors.end()) continue;
      found.sensors.push_back(member.sensor);
    }
  }
  std::ranges::sort(found.sensors, {}, [&](uint16_t sensor) -> const std::string& {
    return home.resident.sensors(sensor).name();
  });
  found.clusters.reserve(clusters.size());
  found.activations.reserve(clusters.size() * found.sensors.size());
  for (const analytics::TemporalCluster& cluster : clusters) {
    found.clusters.push_back({times[cluster.begin], times[cluster.end - 1],
                              static_cast<float>(cluster.variance),
                              clock.Minute(movements[cluster.begin].time)});
    for (const uint16_t sensor : found.sensors) {
      found.activations.push_back(std::ranges::count(members(cluster), sensor, &Movement::sensor));
    }
  }
}

// Returns the movements of each of `rooms`, and notes its longest stays. The last stay is known to
// last until `end`.
std::vector<std::vector<Movement>> SplitByRoom(const Home& home, const DayClock& clock,
                                               const Bounds& bounds,
                                               std::span<const Movement> movements, int64_t end,
                                               std::span<RoomDay> rooms) {
  std::vector<size_t> room_of_sensor;
  room_of_sensor.reserve(home.resident.sensors_size());
  for (const v1::Sensor& sensor : home.resident.sensors()) {
    room_of_sensor.push_back(std::ranges::find(rooms, sensor.room(), &RoomDay::room) -
                             rooms.begin());
  }
  std::vector<std::vector<Movement>> split(rooms.size());
  size_t staying = rooms.size();
  int64_t since = kLongAgo;
  const auto end_stay = [&](int64_t time) {
    if (staying == rooms.size() || !clock.Holds(since)) return;
    int& longest = bounds[1] <= since && since < bounds.back()
                       ? rooms[staying].longest_day_stay_seconds
                       : rooms[staying].longest_night_stay_seconds;
    longest = std::max(longest, static_cast<int>((time - since) / kSecond));
  };
  for (const Movement& movement : movements) {
    const size_t room = room_of_sensor[movement.sensor];
    if (room != staying) {
      end_stay(movement.time);
      staying = room;
      since = movement.time;
    }
    if (room < rooms.size()) split[room].push_back(movement);
  }
  end_stay(end);
  return split;
}

void AddRooms(const Home& home, const DayClock& clock, std::span<const Movement> movements,
              int64_t end, DaySummary& summary, DayDetail* detail) {
  Bounds bounds;
  std::ranges::transform(analytics::kTimeOfDayBounds, bounds.begin(),
                         [&](int hour) { return clock.AtHour(hour); });
  const auto split = SplitByRoom(home, clock, bounds, movements, end, summary.rooms);
  for (size_t index = 0; index < split.size(); ++index) {
    RoomDay& room = summary.rooms[index];
    CountRoomSlots(clock, split[index], room);
    AddBusyness(bounds, split[index], room);
    if (detail != nullptr) AddClusters(home, clock, split[index], room.room, *detail);
  }
}

std::vector<Occurrence> CallsOfDate(const Interpreter& interpreter, absl::CivilDay date,
                                    absl::Time now) {
  const Home& home = interpreter.home();
  if (home.resident.life_events().empty()) return {};
  std::vector<Occurrence> calls =
      PlanAsOf(home, interpreter.state(), now, interpreter.IsInOutage(now)).recent;
  std::erase_if(calls, [&](const Occurrence& one) {
    return !one.is_call || home.DateOf(one.start) > date ||
           (one.verdict != v1::VERDICT_PENDING &&
            home.DateOf(std::max(one.start, one.decided)) < date);
  });
  return calls;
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

SummarizedDay Summarizer::EndDay(absl::Time known_until, Depth depth) {
  const Home& home = interpreter_.home();
  const HomeState& state = interpreter_.state();
  const DayClock clock(home, date_);
  const std::vector<Report>& reports = journal_.reports;
  const auto first_from = [&](int64_t time) {
    return std::ranges::lower_bound(reports, absl::FromUnixMillis(time), {}, TimeOf);
  };
  const std::span<const Report> today(first_from(clock.start()), first_from(clock.end()));
  std::vector<Movement> movements;
  movements.reserve(std::ranges::count_if(reports, &Report::is_movement));
  for (const Report& report : reports) {
    if (!report.is_movement) continue;
    movements.push_back({absl::ToUnixMillis(report.event.time), report.pause, report.event.sensor});
  }

  auto summary = std::make_shared<DaySummary>();
  auto detail = std::make_shared<DayDetail>();
  detail->heard_before = first_from(clock.start()) != reports.begin();
  CountMovements(state, clock, movements, *summary, *detail);
  AddTimeInBed(interpreter_, clock, reports, known_until, *summary);
  CountSensors(state, clock, today, *summary, *detail);
  AddComingsAndGoings(state, clock, journal_, *summary);
  AddSight(interpreter_, clock, journal_, std::min(known_until, reading_end_), *summary);
  summary->calls = CallsOfDate(interpreter_, date_, std::min(known_until, reading_end_));
  if (depth == Depth::kSummary) detail = nullptr;
  AddRooms(home, clock, movements,
           reports.empty() ? kLongAgo : absl::ToUnixMillis(TimeOf(reports.back())), *summary,
           detail.get());
  StartDay(date_ + 1);
  return {std::move(summary), std::move(detail)};
}

}  // namespace hearth
