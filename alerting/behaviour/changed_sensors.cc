#include "alerting/behaviour/changed_sensors.h"

#include <fmt/format.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "alerting/behaviour/describe.h"
#include "alerting/behaviour/firing.h"
#include "analytics/statistics/moments.h"

namespace hearth::alerting {
namespace {

constexpr int kDaysOfSensorBaseline = 28;
constexpr int kDaysToLearnAnew = 14;
// Fewer days than this say nothing of a sensor.
constexpr int kFewestDays = 3;
// A sensor may be firing by itself if its room has this many more slots in use with no walk near
// them, and twice as many, both by day and by night. The interpreter needs some days to be sure.
constexpr double kMoreLoneSlots = 3;
constexpr int kDaysToBeSure = 7;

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
  if (const auto other = MovedTo(history, before, now, room)) {
    return SensorFault{{history.rooms[room]},
                       fmt::format("The {}'s sensor now fires together with the {}'s. It may have "
                                   "been moved there.",
                                   name(room), name(*other))};
  }
  if (now.rooms[room].days < kFewestDays) return std::nullopt;
  if (const auto other = CrossedWith(history, before, now, room, Sureness::kSurely)) {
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
                  FiresLess(was, is) ? "replaced, turned or covered, or be wearing out"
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
  const Period now = PeriodOf(history, shift.first, today);
  if (CrossedWith(history, before, now, room, Sureness::kPossibly) ||
      (now.rooms[room].days < kFewestDays && HasNewPace(before, now, room))) {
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
  const Firing& was = before.rooms[room];
  const Firing& is = now.rooms[room];
  if (is.days < kFewestDays || FaultIn(history, before, now, room) ||
      CrossedWith(history, before, now, room, Sureness::kPossibly) || FiresLess(was, is) ||
      FiresMore(was, is)) {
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
