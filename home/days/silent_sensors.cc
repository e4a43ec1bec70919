#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <span>
#include <vector>

#include "base/times.h"
#include "home/days/masks.h"

namespace hearth {
namespace {

// Silent days are put down to the sensor when its own record makes them less likely than this.
constexpr double kChanceOfSilence = 0.1;
// Losing a smaller share of a room's activations leaves its figures usable.
constexpr double kShareOfMainSensor = 1.0 / 3;
// After this, a room that goes on without one of its sensors is learned anew.
constexpr int kDaysWithoutSensor = 14;
// A replacement may be installed this long before the old sensor is taken away.
constexpr int kDaysOfOverlap = 7;

// What one sensor, or a room's sensors together, sent on each day.
struct Source {
  int room = -1;
  bool retired = false;
  bool outside_door = false;
  // The day's report with the latest event, or null for a day without a word.
  std::vector<const v1::SensorDay*> days;
  int first_day = -1;
  int last_day = -1;
  int64_t activations = 0;

  void Add(int day, const v1::SensorDay& report) {
    if (!days[day] || days[day]->last_event_time().seconds() < report.last_event_time().seconds()) {
      days[day] = &report;
    }
    if (first_day < 0 || day < first_day) first_day = day;
    last_day = std::max(last_day, day);
    activations += report.activations();
  }
};

// Whole days from `first` up to `end` on which a source sent nothing.
struct SilentRun {
  const Source* source;
  int first;
  int end;
  bool daily;  // The source is otherwise heard nearly every day.
};

// The sensors that have a room and were heard.
std::vector<Source> ReadSensors(const History& history) {
  std::vector<const v1::Sensor*> sensors;
  for (const v1::Sensor& sensor : history.home->resident.sensors()) sensors.push_back(&sensor);
  std::ranges::sort(sensors, {},
                    [](const v1::Sensor* s) -> const std::string& { return s->name(); });
  std::vector<Source> sources;
  sources.reserve(sensors.size());
  for (const v1::Sensor* sensor : sensors) {
    sources.push_back({history.FindRoom(sensor->room()), sensor->retired(),
                       sensor->kind() == v1::SENSOR_KIND_OUTSIDE_DOOR,
                       std::vector<const v1::SensorDay*>(history.days.size())});
  }
  for (int day = 0; day < std::ssize(history.days); ++day) {
    size_t index = 0;
    for (const v1::SensorDay& report : history.days[day].summary->sensors()) {
      if (report.sensor().empty()) continue;
      while (index < sensors.size() && sensors[index]->name() != report.sensor()) ++index;
      if (index < sensors.size()) sources[index++].Add(day, report);
    }
  }
  std::erase_if(sources,
                [](const Source& source) { return source.room < 0 || source.last_day < 0; });
  return sources;
}

std::vector<Source> JoinByRoom(const History& history, std::span<const Source> sensors) {
  std::vector<Source> rooms(history.rooms.size(),
                            {.retired = true,
                             .outside_door = true,
                             .days = std::vector<const v1::SensorDay*>(history.days.size())});
  for (const Source& sensor : sensors) {
    Source& room = rooms[sensor.room];
    room.room = sensor.room;
    room.retired &= sensor.retired;
    room.outside_door &= sensor.outside_door;
    for (int day = sensor.first_day; day <= sensor.last_day; ++day) {
      if (sensor.days[day]) room.Add(day, *sensor.days[day]);
    }
  }
  return rooms;
}

bool IsMainSensor(const History& history, const Source& sensor, const Source& room) {
  if (sensor.activations == room.activations) return false;  // The room stands for it.
  int64_t of_room = 0;
  for (int day = sensor.first_day; day <= sensor.last_day; ++day) {
    if (sensor.days[day]) of_room += history.days[day].rooms[sensor.room].day->activations();
  }
  return sensor.activations > kShareOfMainSensor * of_room;
}

// `observed_before[day]` counts the observed days before it.
void FindUnlikelyRuns(const Source& source, std::span<const int> observed_before,
                      std::vector<SilentRun>& runs) {
  if (source.last_day < 0) return;
  const int days = static_cast<int>(source.days.size());
  const auto observed = [&](int first, int end) {
    return observed_before[end] - observed_before[first];
  };
  int heard = 0;
  for (int day = source.first_day; day <= source.last_day; ++day) {
    if (source.days[day]) heard += observed(day, day + 1);
  }
  for (int first = 0; first < days; ++first) {
    if (source.days[first]) continue;
    int end = first;
    while (end < days && !source.days[end]) ++end;
    const int length = observed(first, end);
    const bool lasts = end == days;
    const int others =
        observed(source.first_day, source.last_day + 1) - (first == 0 || lasts ? 0 : length);
    const double silent_share = (others - heard + 0.5) / (others + 1);
    // A sensor that came back by itself after one day was more likely an unused room. An unused
    // outside door is a resident who stays in.
    const bool unlikely = length >= (lasts || first == 0 ? 1 : 2) &&
                          (first == 0 || !source.outside_door) &&
                          std::pow(silent_share, length) < kChanceOfSilence;
    if (unlikely || (lasts && source.retired)) {
      runs.push_back({&source, first, end, silent_share < kChanceOfSilence});
    }
    first = end;
  }
}

// Rooms that fall silent together are a resident who no longer gets to them.
bool IsThePerson(const SilentRun& run, std::span<const SilentRun> room_runs) {
  if (run.first == 0 || (run.source->retired && run.first > run.source->last_day)) return false;
  return std::ranges::any_of(room_runs, [&](const SilentRun& other) {
    const int overlap = std::min(run.end, other.end) - std::max(run.first, other.first);
    return other.source->room != run.source->room && other.daily && !other.source->retired &&
           other.first > 0 && std::abs(other.first - run.first) <= 1 &&
           2 * overlap >= run.end - run.first;
  });
}

bool Replaces(const Source& later, const Source& earlier) {
  return later.room == earlier.room && later.first_day > earlier.first_day &&
         later.last_day > earlier.last_day && later.first_day >= earlier.last_day - kDaysOfOverlap;
}

// Narrows the run of one sensor among several to the days on which its room cannot be compared
// with the present.
SilentRun WithinRoom(SilentRun run, std::span<const Source> sensors) {
  const Source& sensor = *run.source;
  const bool lasts = run.first > sensor.last_day;
  for (const Source& other : sensors) {
    if (run.first == 0 && Replaces(sensor, other)) return {&sensor, 0, -1};
    if (lasts && Replaces(other, sensor)) return {&sensor, run.first, other.first_day};
  }
  if (lasts && (sensor.retired || run.end - run.first > kDaysWithoutSensor)) {
    return {&sensor, 0, sensor.last_day};
  }
  return run;
}

// From the source's last word, to the end of the day on which it came back.
void MaskRun(History& history, const SilentRun& run) {
  const int room = run.source->room;
  if (run.first > 0 && run.first <= run.end) {
    const absl::Time last = FromProto(run.source->days[run.first - 1]->last_event_time());
    history.days[run.first - 1].rooms[room].observed &=
        SlotRange(0, SlotInHistory(history, last) % kSlotsPerDay + 1);
  }
  for (int day = run.first; day <= run.end && day < std::ssize(history.days); ++day) {
    history.days[day].rooms[room].observed.reset();
  }
}

}  // namespace

void MaskSilentSensors(History& history) {
  std::vector<int> observed_before = {0};
  observed_before.reserve(history.days.size() + 1);
  for (const Day& day : history.days) {
    observed_before.push_back(observed_before.back() + (day.IsObserved() ? 1 : 0));
  }
  const std::vector<Source> sensors = ReadSensors(history);
  const std::vector<Source> rooms = JoinByRoom(history, sensors);

  std::vector<SilentRun> room_runs;
  for (const Source& room : rooms) FindUnlikelyRuns(room, observed_before, room_runs);
  std::vector<SilentRun> sensor_runs;
  for (const Source& sensor : sensors) {
    if (IsMainSensor(history, sensor, rooms[sensor.room])) {
      FindUnlikelyRuns(sensor, observed_before, sensor_runs);
    }
  }

  for (const SilentRun& run : room_runs) {
    if (!IsThePerson(run, room_runs)) MaskRun(history, run);
  }
  for (const SilentRun& run : sensor_runs) {
    if (!IsThePerson(run, room_runs)) MaskRun(history, WithinRoom(run, sensors));
  }
}

}  // namespace hearth
