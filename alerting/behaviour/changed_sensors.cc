#include "alerting/behaviour/changed_sensors.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <set>

#include "absl/strings/ascii.h"
#include "alerting/behaviour/describe.h"
#include "analytics/statistics/moments.h"

namespace hearth::alerting {
namespace {

constexpr int kDaysOfSensorBaseline = 28;
constexpr int kDaysToLearnAnew = 14;
// Fewer days than this say nothing of a sensor.
constexpr int kFewestDays = 3;
// A sensor that misses movement fires this much less than the others do.
constexpr double kFewerFirings = 0.7;
// Within a visit it fires again this much less often, or waits this much longer to.
constexpr double kFewerRepeats = 0.55;
constexpr double kSlowerPace = 1.15;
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
// A sensor may be firing by itself if its room has this many more slots in use with no walk near
// them, and twice as many, both by day and by night. The interpreter needs some days to be sure.
constexpr double kMoreLoneSlots = 3;
constexpr int kDaysToBeSure = 7;

// One room's sensors over some days.
struct Firing {
  double days = 0;
  double visits = 0;
  double seconds = 0;
  double openings = 0;                 // Of doors within the room, such as the fridge's.
  double firings = 0;                  // Of its other sensors.
  std::array<double, 8> by_time = {};  // Those firings in each three hours.

  // Activations that do not start a visit.
  double Repeats() const { return firings + openings - visits; }
  // The mean seconds between the activations of a visit.
  double Wait() const { return (seconds - kSecondsOfOneFiring * visits) / Repeats(); }
};

// Of a figure's daily mean, now to before.
double Ratio(const Firing& was, const Firing& is, double Firing::* figure) {
  return (is.*figure / is.days) / (was.*figure / was.days);
}

struct Period {
  std::vector<const Day*> days;
  std::vector<Firing> rooms;

  double SharedSlots(size_t a, size_t b) const {
    size_t both = 0;
    size_t either = 1;
    for (const Day* day : days) {
      both += (day->rooms[a].active & day->rooms[b].active).count();
      either += (day->rooms[a].active | day->rooms[b].active).count();
    }
    return static_cast<double>(both) / static_cast<double>(either);
  }
};

Firing FiringOf(const History& history, std::span<const Day* const> days, size_t room) {
  std::set<std::string_view> doors;
  for (const v1::Sensor& sensor : history.home->resident.sensors()) {
    if (sensor.kind() == v1::SENSOR_KIND_CONTACT && sensor.room() == history.rooms[room]) {
      doors.insert(sensor.name());
    }
  }
  Firing firing;
  for (const Day* day : days) {
    if (day->rooms[room].observed != day->observed) continue;
    const v1::RoomDay& use = *day->rooms[room].day;
    ++firing.days;
    double openings = 0;
    for (const v1::SensorDay& sensor : day->summary->sensors()) {
      if (doors.contains(sensor.sensor())) openings += sensor.activations();
    }
    const double firings = std::max(use.activations() - openings, 0.0);
    firing.openings += openings;
    firing.firings += firings;
    // A summary does not say at which times the doors were opened.
    const double share = firings / std::max<double>(use.activations(), 1);
    for (int slot = 0; slot < kSlotsPerDay; ++slot) {
      firing.visits += use.slot_visits(slot);
      firing.seconds += use.slot_seconds(slot);
      firing.by_time[slot * firing.by_time.size() / kSlotsPerDay] +=
          share * use.slot_activations(slot);
    }
  }
  return firing;
}

Period PeriodOf(const History& history, int first, int end) {
  Period period;
  for (int day = std::max(first, 0); day < end && day < std::ssize(history.days); ++day) {
    if (history.days[day].IsObserved()) period.days.push_back(&history.days[day]);
  }
  for (size_t room = 0; room < history.rooms.size(); ++room) {
    period.rooms.push_back(FiringOf(history, period.days, room));
  }
  return period;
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

bool HasNewPace(const Period& before, const Period& now, size_t room) {
  const Firing& was = before.rooms[room];
  const Firing& is = now.rooms[room];
  const double firings = Ratio(was, is, &Firing::firings);
  const double slowing = is.Wait() / was.Wait();
  if (slowing <= kFasterModel) {
    return firings * kFewerFirings >= 1 && std::min(is.Repeats(), was.Repeats()) >= kFewestRepeats;
  }
  // A resident who slows down does so in every room.
  std::vector<double> others;
  for (size_t other = 0; other < now.rooms.size(); ++other) {
    const double ratio = Ratio(before.rooms[other], now.rooms[other], &Firing::firings);
    if (other != room && std::isfinite(ratio)) others.push_back(ratio);
  }
  const double elsewhere = analytics::QuantileOf(others, 0.5);
  if (!(elsewhere >= kFallen && firings <= kFewerFirings * std::min(elsewhere, 1.0))) return false;
  // A fridge that is opened as often as ever shows that the resident still comes.
  if (was.openings >= kFewestOpenings * was.days) {
    const double openings = Ratio(was, is, &Firing::openings);
    return openings >= kFallen && firings <= kFewerFirings * openings;
  }
  // Fewer visits leave each as it was, and shorter ones leave their number and the sensor's pace.
  const double expected = is.visits * was.Repeats() / was.visits;
  const bool is_sparser =
      is.Repeats() <= kFewerRepeats * expected && Ratio(was, is, &Firing::visits) <= kFallen;
  const bool is_slower = slowing >= kSlowerPace + 1 / std::sqrt(is.Repeats());
  return expected >= kFewestRepeats && (is_sparser || is_slower) && IsQuieterAllDay(was, is);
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

// The room whose usual day this one now has, while that has this one's, to within `share`.
std::optional<size_t> CrossedWith(const History& history, const Period& before, const Period& now,
                                  size_t room, double share) {
  const auto apart = [&](size_t is, size_t was) { return Apart(now.rooms[is], before.rooms[was]); };
  std::optional<size_t> nearest;
  for (size_t other = 0; other < history.rooms.size(); ++other) {
    if (!ArePair(history, room, other) ||
        std::min({now.rooms[room].days, now.rooms[other].days, before.rooms[other].days}) == 0) {
      continue;
    }
    const double left = std::max(apart(room, other), apart(other, room)) /
                        std::min(apart(room, room), apart(other, other));
    if (left < share) {
      share = left;
      nearest = other;
    }
  }
  return nearest;
}

double LoneSlots(const Day& day, size_t room, const SlotMask& within) {
  SlotMask elsewhere;
  for (size_t other = 0; other < day.rooms.size(); ++other) {
    if (other != room) elsewhere |= day.rooms[other].active;
  }
  return static_cast<double>((day.rooms[room].active & ~elsewhere & within).count());
}

struct SensorFault {
  std::vector<std::string> rooms;
  std::string summary;
};

std::optional<SensorFault> FaultIn(const History& history, const Period& before, const Period& now,
                                   size_t room) {
  const auto name = [&](size_t of) { return absl::AsciiStrToLower(history.rooms[of]); };
  const auto apart = [&](size_t is, size_t was) { return Apart(now.rooms[is], before.rooms[was]); };
  for (size_t other = 0; other < history.rooms.size(); ++other) {
    if (ArePair(history, room, other) && now.SharedSlots(room, other) >= kSharedSlots &&
        before.SharedSlots(room, other) < kSharedBefore &&
        apart(room, room) > apart(other, other)) {
      return SensorFault{
          {history.rooms[room]},
          fmt::format("The {}'s sensor now fires together with the {}'s. It may have "
                      "been moved there.",
                      name(room), name(other))};
    }
  }
  if (now.rooms[room].days < kFewestDays) return std::nullopt;
  if (const auto other = CrossedWith(history, before, now, room, kCrossed)) {
    return SensorFault{{history.rooms[room], history.rooms[*other]},
                       fmt::format("The {} now shows the {}'s usual day, and the other way round. "
                                   "Their sensors may have been swapped.",
                                   name(room), name(*other))};
  }
  if (!HasNewPace(before, now, room)) return std::nullopt;
  const Firing& was = before.rooms[room];
  const Firing& is = now.rooms[room];
  return SensorFault{
      {history.rooms[room]},
      fmt::format("The {}'s sensor now fires {:.1f} times in a visit, against the usual {:.1f}, "
                  "while the rest of the home is as it was. It may have been {}.",
                  name(room), is.firings / std::max(is.visits, 1.0), was.firings / was.visits,
                  Ratio(was, is, &Firing::firings) < 1
                      ? "replaced, turned or covered, or be wearing out"
                      : "replaced or turned")};
}

}  // namespace

std::optional<Finding> BlameSensors(const History& history, const Shift& shift) {
  if (shift.change.scope.weekday || IsTiming(shift.change)) return std::nullopt;
  const Period before =
      PeriodOf(history, shift.baseline_end - kDaysOfSensorBaseline, shift.baseline_end);
  const Period now = PeriodOf(history, shift.first, INT32_MAX);
  // Whoever keeps to one room has changed, whatever its sensor does.
  const auto is_used = [](const Firing& room) { return room.visits > 0; };
  if (std::ranges::count_if(now.rooms, is_used) < 2) return std::nullopt;
  for (size_t room = 0; room < history.rooms.size(); ++room) {
    const std::string& about = shift.change.scope.room;
    if (!about.empty() && about != history.rooms[room]) continue;
    std::optional<SensorFault> fault = FaultIn(history, before, now, room);
    if (!fault) continue;
    std::optional<v1::Evidence> evidence = EvidenceOf(
        history, shift, MeasureOf(history, {v1::QUANTITY_ACTIVATIONS, history.rooms[room]}));
    if (!evidence) continue;
    evidence->set_detector("sensor-changed");
    return Finding{.category = v1::ALERT_CATEGORY_EQUIPMENT,
                   .kind = std::string(kChangedSensorKind),
                   .subject = history.rooms[room],
                   .rooms = std::move(fault->rooms),
                   .summary = fault->summary +
                              " Until it is checked, Hearth cannot see changes of "
                              "behaviour there. If it is sound, close this as a "
                              "false alarm.",
                   .evidence = {*std::move(evidence)}};
  }
  return std::nullopt;
}

bool MayBeTheSensor(const History& history, const Shift& shift, const std::string& name) {
  const int room = history.FindRoom(name);
  const int today = static_cast<int>(history.days.size()) - 1;
  if (room < 0 || today - shift.first > kDaysToBeSure) return false;
  const Period before = PeriodOf(history, shift.first - kDaysOfSensorBaseline, shift.first);
  if (CrossedWith(history, before, PeriodOf(history, shift.first, today), room, kMayBeCrossed)) {
    return true;
  }
  const auto has_more = [&](int day, const SlotMask& within) {
    analytics::Moments usual;
    for (const Day* earlier : before.days) usual.Add(LoneSlots(*earlier, room, within));
    return LoneSlots(history.days[day], room, within) >=
           std::max(usual.mean() + kMoreLoneSlots, 2 * usual.mean());
  };
  return shift.change.rises && has_more(today, HourRange(0, kNightEndHour)) &&
         has_more(today - 1, HourRange(kNightEndHour, kNightStartHour));
}

std::optional<EpisodeStep> FollowSensors(const History& history, const Episode& episode) {
  const int today = static_cast<int>(history.days.size()) - 1;
  const int room = history.FindRoom(episode.alert->subject());
  if (room < 0 || today - episode.raised >= kDaysToLearnAnew) {
    return episode.End(v1::ALERT_ENTRY_KIND_ACCEPTED,
                       "The sensor has stayed as it is. Hearth now learns the room anew.");
  }
  const Period before =
      PeriodOf(history, episode.reference_end - kDaysOfSensorBaseline, episode.reference_end);
  const Period now = PeriodOf(history, std::max(episode.raised, today - kFewestDays), today);
  const double firings = Ratio(before.rooms[room], now.rooms[room], &Firing::firings);
  if (std::ssize(now.days) < kFewestDays || FaultIn(history, before, now, room) ||
      CrossedWith(history, before, now, room, kMayBeCrossed) ||
      !(std::min(firings, 1 / firings) > kFewerFirings)) {
    return std::nullopt;
  }
  return episode.End(v1::ALERT_ENTRY_KIND_ENDED, "The sensor fires as it used to.");
}

void MaskChangedSensors(const Episode& episode, History& history) {
  const int days = static_cast<int>(history.days.size());
  const int first = episode.accepted ? 0 : episode.changed;
  const int end = episode.accepted ? episode.changed
                  : episode.ended  ? *episode.ended - kFewestDays
                                   : days;
  for (const std::string& name : episode.alert->rooms()) {
    const int room = history.FindRoom(name);
    for (int day = std::max(first, 0); room >= 0 && day < std::min(end, days); ++day) {
      history.days[day].rooms[room].observed.reset();
    }
  }
}

}  // namespace hearth::alerting
