#include "alerting/behaviour/firing.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <string_view>

#include "analytics/statistics/moments.h"
#include "home/days/scope.h"

namespace hearth::alerting {
namespace {

// A sensor that misses movement fires this much less than the others do.
constexpr double kFewerFirings = 0.7;
// Within a visit it fires again this much less often, or waits this much longer to.
constexpr double kFewerRepeats = 0.55;
constexpr double kSlowerPace = 1.15;
// A wait of over this many seconds can hardly grow, since a longer one would start another visit.
constexpr double kLongWait = 100;
// Any other figure has fallen if it is this share of what it was.
constexpr double kFallen = 0.8;
// Another model of sensor waits this much less.
constexpr double kFasterModel = 0.4;
// Fewer repeats than this say nothing, and nor does a door with fewer openings a day.
constexpr double kFewestRepeats = 30;
constexpr double kFewestOpenings = 3;
// Two sensors watch one room if they share this much of their active slots, and shared less before.
constexpr double kSharedSlots = 0.7;
constexpr double kSharedBefore = 0.55;
// Two rooms are crossed, or may be, if their days lie this far from each other's usual ones, as a
// share of how far they lie from their own.
constexpr double kCrossed = 0.75;
constexpr double kMayBeCrossed = 1.3;

// Activations that do not start a visit.
double RepeatsOf(const Firing& room) { return room.firings + room.openings - room.visits; }

// The mean seconds between the activations of a visit.
double WaitOf(const Firing& room) {
  return (room.seconds - kSecondsOfOneFiring * room.visits) / RepeatsOf(room);
}

// Of a figure's daily mean, now to before.
double Ratio(const Firing& was, const Firing& is, double Firing::* figure) {
  return (is.*figure / is.days) / (was.*figure / was.days);
}

double SharedSlots(const Period& period, size_t a, size_t b) {
  size_t both = 0;
  size_t either = 1;
  for (const Day* day : period.days) {
    both += (day->rooms[a].active & day->rooms[b].active).count();
    either += (day->rooms[a].active | day->rooms[b].active).count();
  }
  return static_cast<double>(both) / static_cast<double>(either);
}

Firing FiringOf(const History& history, std::span<const Day* const> days, size_t room) {
  std::set<int> doors;
  const auto& sensors = history.home->resident.sensors();
  for (int i = 0; i < sensors.size(); ++i) {
    if (sensors[i].kind() == v1::SENSOR_KIND_CONTACT && sensors[i].room() == history.rooms[room]) {
      doors.insert(i);
    }
  }
  Firing firing;
  for (const Day* day : days) {
    const RoomDay& use = *day->rooms[room].day;
    ++firing.days;
    double openings = 0;
    for (const SensorDay& sensor : day->summary->sensors) {
      if (doors.contains(sensor.sensor)) openings += sensor.activations;
    }
    const double firings = std::max(use.activations - openings, 0.0);
    firing.openings += openings;
    firing.firings += firings;
    // A summary does not say at which times the doors were opened.
    const double share = firings / std::max<double>(use.activations, 1);
    for (const RoomSlot& in : use.slots) {
      firing.visits += in.visits;
      firing.seconds += in.seconds;
      firing.by_time[in.slot * firing.by_time.size() / kSlotsPerDay] += share * in.activations;
    }
  }
  return firing;
}

// A sensor misses movement at every hour, and a lost meal is at some.
bool IsQuieterAllDay(const Firing& was, const Firing& is) {
  double at_quieter_times = 0;
  for (size_t time = 0; time < was.by_time.size(); ++time) {
    if (is.by_time[time] / is.days < kFallen * was.by_time[time] / was.days) {
      at_quieter_times += was.by_time[time];
    }
  }
  return at_quieter_times >= kFallen * was.firings;
}

double Apart(const Firing& a, const Firing& b) {
  return std::transform_reduce(a.by_time.begin(), a.by_time.end(), b.by_time.begin(), 0.0,
                               std::plus(), [&](double x, double y) {
                                 return std::pow(std::sqrt(x / a.days) - std::sqrt(y / b.days), 2);
                               });
}

// Every walk fires the sensor of a room that is passed through, so its day is like any other's.
bool ArePair(const History& history, size_t a, size_t b) {
  return a != b && !IsPassedThrough(history.rooms[a]) && !IsPassedThrough(history.rooms[b]);
}

}  // namespace

Period PeriodOf(const History& history, int first, int end) {
  Period period;
  for (int day = std::max(first, 0); day < end && day < std::ssize(history.days); ++day) {
    if (history.days[day].IsObserved()) period.days.push_back(&history.days[day]);
  }
  for (size_t room = 0; room < history.rooms.size(); ++room) {
    std::vector<const Day*> seen = period.days;
    std::erase_if(seen, [&](const Day* day) { return day->rooms[room].observed != day->observed; });
    period.rooms.push_back(FiringOf(history, seen, room));
  }
  return period;
}

bool FiresLess(const Firing& was, const Firing& is) {
  return Ratio(was, is, &Firing::firings) <= kFewerFirings;
}

bool FiresMore(const Firing& was, const Firing& is) {
  return Ratio(was, is, &Firing::firings) * kFewerFirings >= 1;
}

bool HasNewPace(const Period& before, const Period& now, size_t room) {
  const Firing& was = before.rooms[room];
  const Firing& is = now.rooms[room];
  const double firings = Ratio(was, is, &Firing::firings);
  const double slowing = WaitOf(is) / WaitOf(was);
  if (slowing <= kFasterModel) {
    return FiresMore(was, is) && std::min(RepeatsOf(is), RepeatsOf(was)) >= kFewestRepeats;
  }
  // A resident who slows down does so in every room.
  std::vector<double> others;
  for (size_t other = 0; other < now.rooms.size(); ++other) {
    const double ratio = Ratio(before.rooms[other], now.rooms[other], &Firing::firings);
    if (other != room && std::isfinite(ratio)) others.push_back(ratio);
  }
  const double elsewhere = analytics::QuantileOf(others, 0.5);
  if (!(elsewhere >= kFallen && firings <= kFewerFirings * std::min(elsewhere, 1.0))) return false;
  // A fridge that is opened as often as ever shows that the resident still comes. They may come for
  // cold food, but then their time in the room falls further than the firings do.
  if (was.openings >= kFewestOpenings * was.days) {
    const double openings = Ratio(was, is, &Firing::openings);
    return openings >= kFallen && firings <= kFewerFirings * openings &&
           Ratio(was, is, &Firing::seconds) >= firings;
  }
  // Fewer visits leave each as it was, and shorter ones leave their number and the sensor's pace.
  // A dull sensor misses short visits altogether, and breaks long ones up.
  const double visits = Ratio(was, is, &Firing::visits);
  const double expected = is.visits * RepeatsOf(was) / was.visits;
  const bool is_sparser = WaitOf(was) > kLongWait && RepeatsOf(is) <= kFewerRepeats * expected &&
                          (visits <= kFallen || visits * kFewerFirings >= 1);
  const bool is_slower = slowing >= kSlowerPace + 1 / std::sqrt(RepeatsOf(is));
  return expected >= kFewestRepeats && (is_sparser || is_slower) && IsQuieterAllDay(was, is);
}

std::optional<size_t> MovedTo(const History& history, const Period& before, const Period& now,
                              size_t room) {
  const auto change_in = [&](size_t in) { return Apart(now.rooms[in], before.rooms[in]); };
  for (size_t other = 0; other < history.rooms.size(); ++other) {
    if (ArePair(history, room, other) && SharedSlots(now, room, other) >= kSharedSlots &&
        SharedSlots(before, room, other) < kSharedBefore && change_in(room) > change_in(other)) {
      return other;
    }
  }
  return std::nullopt;
}

std::optional<size_t> CrossedWith(const History& history, const Period& before, const Period& now,
                                  size_t room, Sureness sureness) {
  if (now.rooms[room].days == 0 || before.rooms[room].days == 0) return std::nullopt;
  const auto apart = [&](const Firing& is, size_t was) { return Apart(is, before.rooms[was]); };
  double share = sureness == Sureness::kSurely ? kCrossed : kMayBeCrossed;
  std::optional<size_t> nearest;
  for (size_t other = 0; other < history.rooms.size(); ++other) {
    if (!ArePair(history, room, other) || before.rooms[other].days == 0) continue;
    // Of every day, since the interpreter may have taken it for a sensor that fires by itself.
    const Firing there = FiringOf(history, now.days, other);
    const double left = std::max(apart(now.rooms[room], other), apart(there, room)) /
                        std::min(apart(now.rooms[room], room), apart(there, other));
    if (left < share) {
      share = left;
      nearest = other;
    }
  }
  return nearest;
}

}  // namespace hearth::alerting
