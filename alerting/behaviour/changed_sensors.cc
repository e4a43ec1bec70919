#include "alerting/behaviour/changed_sensors.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "absl/strings/ascii.h"
#include "alerting/behaviour/describe.h"
#include "analytics/statistics/moments.h"

namespace hearth::alerting {
namespace {

constexpr int kDaysOfSensorBaseline = 28;
constexpr int kDaysToBeMended = 3;
constexpr int kDaysToLearnAnew = 14;
// Within a visit, a sensor fires at a pace of its own, which fewer or shorter visits leave alone.
// One that misses movement fires this much less, also in each visit, and waits longer between
// firings.
constexpr double kFewerFirings = 0.7;
constexpr double kFewerAtEachTime = 0.8;
constexpr double kSlowerPace = 1.05;
// Another model of sensor changes the wait by this factor, either way.
constexpr double kOtherModel = 2.5;
// Waits from fewer firings than this say nothing.
constexpr double kFewestRepeats = 10;
// Two sensors watch one room if they share this much of their active slots, and shared less before.
constexpr double kSharedSlots = 0.7;
constexpr double kSharedBefore = 0.55;
// Two rooms are crossed if their days lie this much nearer to each other's usual ones than their
// own.
constexpr double kNearerOther = 0.65;
// With fewer days than this, they must lie nearer still.
constexpr double kDaysOfProfile = 4;
// A sensor may be firing by itself if its room has this many more slots in use with no walk near
// them, and twice as many, both by day and by night. The interpreter needs some days to be sure.
constexpr double kMoreLoneSlots = 3;
constexpr int kDaysToBeSure = 7;

// One room's sensors over some days.
struct Firing {
  double days = 0;
  double visits = 0;
  double activations = 0;
  double seconds = 0;
  std::array<double, 8> by_time = {};  // Activations in each three hours.

  double PerDay() const { return activations / days; }
  // The mean seconds between the firings of a visit.
  double Wait() const {
    const double repeats = activations - visits;
    return repeats < kFewestRepeats ? NAN : (seconds - kSecondsOfOneFiring * visits) / repeats;
  }
};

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

Firing FiringOf(std::span<const Day* const> days, size_t room) {
  Firing firing;
  for (const Day* day : days) {
    if (day->rooms[room].observed != day->observed) continue;
    const v1::RoomDay& use = *day->rooms[room].day;
    ++firing.days;
    firing.activations += use.activations();
    for (int slot = 0; slot < kSlotsPerDay; ++slot) {
      firing.visits += use.slot_visits(slot);
      firing.seconds += use.slot_seconds(slot);
      firing.by_time[slot * firing.by_time.size() / kSlotsPerDay] += use.slot_activations(slot);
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
    period.rooms.push_back(FiringOf(period.days, room));
  }
  return period;
}

bool HasNewPace(const Period& before, const Period& now, size_t room) {
  // A resident who slows down does so in every room, so the room is measured against the others.
  const auto ratio = [&](double (Firing::*figure)() const) {
    std::vector<double> others;
    const auto of = [&](size_t in) {
      return (now.rooms[in].*figure)() / (before.rooms[in].*figure)();
    };
    for (size_t other = 0; other < now.rooms.size(); ++other) {
      if (other != room && std::isfinite(of(other))) others.push_back(of(other));
    }
    const double against_others = of(room) / analytics::QuantileOf(others, 0.5);
    if (std::isnan(against_others)) return 1.0;
    return std::clamp(1.0, std::min(of(room), against_others), std::max(of(room), against_others));
  };
  const double slowing = ratio(&Firing::Wait);
  const double firings = ratio(&Firing::PerDay);
  const Firing& was = before.rooms[room];
  const Firing& is = now.rooms[room];
  const double per_visit = (is.activations / is.visits) / (was.activations / was.visits);
  if (slowing < 1) return slowing * kOtherModel <= 1 && firings * kFewerFirings >= 1;
  // A sensor misses movement at every hour, and a lost meal is at some.
  double at_quieter_times = 0;
  for (size_t time = 0; time < was.by_time.size(); ++time) {
    if (is.by_time[time] / is.days < kFewerAtEachTime * was.by_time[time] / was.days)
      at_quieter_times += was.by_time[time];
  }
  return firings <= kFewerFirings && at_quieter_times >= kFewerAtEachTime * was.activations &&
         (slowing >= kOtherModel ||
          (slowing >= kSlowerPace + 1 / std::sqrt(is.activations - is.visits) &&
           per_visit <= kFewerFirings));
}

double Apart(const Firing& a, const Firing& b) {
  return std::transform_reduce(a.by_time.begin(), a.by_time.end(), b.by_time.begin(), 0.0,
                               std::plus(), [&](double x, double y) {
                                 return std::pow(std::sqrt(x / a.days) - std::sqrt(y / b.days), 2);
                               });
}

bool AreCrossed(const Period& before, const Period& now, size_t a, size_t b) {
  const auto apart = [&](size_t is, size_t was) { return Apart(now.rooms[is], before.rooms[was]); };
  const double nearer = kNearerOther * std::min(1.0, now.rooms[a].days / kDaysOfProfile);
  // The interpreter may have taken one of the two for a sensor that fires by itself.
  if (now.rooms[b].days == 0) return apart(a, b) < nearer * nearer * apart(a, a);
  return apart(a, b) < apart(a, a) && apart(b, a) < apart(b, b) &&
         apart(a, b) + apart(b, a) < nearer * (apart(a, a) + apart(b, b));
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
    if (other == room || IsPassedThrough(history.rooms[room]) ||
        IsPassedThrough(history.rooms[other]))
      continue;
    if (now.SharedSlots(room, other) >= kSharedSlots &&
        before.SharedSlots(room, other) < kSharedBefore &&
        apart(room, room) > apart(other, other)) {
      return SensorFault{
          {history.rooms[room]},
          fmt::format("The {}'s sensor now fires together with the {}'s. It may have "
                      "been moved there.",
                      name(room), name(other))};
    }
    if (AreCrossed(before, now, room, other)) {
      return SensorFault{
          {history.rooms[room], history.rooms[other]},
          fmt::format("The {} now shows the {}'s usual day, and the other way round. "
                      "Their sensors may have been swapped.",
                      name(room), name(other))};
    }
  }
  if (!HasNewPace(before, now, room)) return std::nullopt;
  const double was = before.rooms[room].Wait();
  const double is = now.rooms[room].Wait();
  return SensorFault{{history.rooms[room]},
                     fmt::format("During a visit, the {}'s sensor now fires every {:.0f} seconds, "
                                 "against the usual {:.0f}. It may have been {}.",
                                 name(room), is, was,
                                 is > was ? "replaced, turned or covered, or be wearing out"
                                          : "replaced or turned")};
}

}  // namespace

std::optional<Finding> BlameSensors(const History& history, const Shift& shift) {
  if (shift.change.scope.weekday || IsTiming(shift.change)) return std::nullopt;
  const Period before =
      PeriodOf(history, shift.baseline_end - kDaysOfSensorBaseline, shift.baseline_end);
  const Period now = PeriodOf(history, shift.first, INT32_MAX);
  // Whoever keeps to one room has changed, whatever its sensor does.
  const auto is_used = [](const Firing& room) { return room.activations > 0; };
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

bool MayFireByItself(const History& history, const Shift& shift, const std::string& name) {
  const int room = history.FindRoom(name);
  const int today = static_cast<int>(history.days.size()) - 1;
  if (room < 0 || !shift.change.rises || today - shift.first > kDaysToBeSure) return false;
  const auto has_more = [&](int day, const SlotMask& within) {
    analytics::Moments usual;
    for (int before = std::max(0, shift.first - kDaysOfSensorBaseline); before < shift.first;
         ++before) {
      if (history.days[before].IsObserved())
        usual.Add(LoneSlots(history.days[before], room, within));
    }
    return LoneSlots(history.days[day], room, within) >=
           std::max(usual.mean() + kMoreLoneSlots, 2 * usual.mean());
  };
  return has_more(today, HourRange(0, kNightEndHour)) &&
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
  const Period now = PeriodOf(history, std::max(episode.raised, today - kDaysToBeMended), today);
  const double firings = now.rooms[room].PerDay() / before.rooms[room].PerDay();
  if (std::ssize(now.days) < kDaysToBeMended || FaultIn(history, before, now, room) ||
      !(std::min(firings, 1 / firings) > kFewerFirings)) {
    return std::nullopt;
  }
  return episode.End(v1::ALERT_ENTRY_KIND_ENDED, "The sensor fires as it used to.");
}

void MaskChangedSensors(const Episode& episode, History& history) {
  const int days = static_cast<int>(history.days.size());
  const int first = episode.accepted ? 0 : episode.changed;
  const int end = episode.accepted ? episode.changed
                  : episode.ended  ? *episode.ended - kDaysToBeMended
                                   : days;
  for (const std::string& name : episode.alert->rooms()) {
    const int room = history.FindRoom(name);
    for (int day = std::max(first, 0); room >= 0 && day < std::min(end, days); ++day) {
      history.days[day].rooms[room].observed.reset();
    }
  }
}

}  // namespace hearth::alerting
