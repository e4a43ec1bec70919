#include "home/interpreter/expectations.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <string>
#include <tuple>
#include <utility>

#include "base/times.h"
#include "home/interpreter/daily_times.h"
#include "home/interpreter/doubt.h"
#include "home/interpreter/life_events.h"

namespace hearth {
namespace {

// A door that is shut a moment after the hours begin was not left open.
constexpr absl::Duration kTimeToShut = absl::Minutes(5);
// A room can be judged while its sensors that are in doubt saw less than this share of its use.
constexpr double kShareInDoubt = 1.0 / 3;

struct UseWords {
  std::string_view began;
  std::string_view never;
  std::string_view lasts;
};

UseWords WordsFor(const v1::Sensor& sensor) {
  switch (sensor.kind()) {
    case v1::SENSOR_KIND_CONTACT:
    case v1::SENSOR_KIND_OUTSIDE_DOOR:
      return {"was opened", "was not opened", "open"};
    case v1::SENSOR_KIND_APPLIANCE:
      return {"was switched on", "was not switched on", "on"};
    case v1::SENSOR_KIND_BED_OR_CHAIR:
      return {"was used", "was not used", "occupied"};
    default:
      return {"saw movement", "saw no movement", "on"};
  }
}

// Whether its being on is the resident's doing, and counts. A pill box that lies open from
// yesterday has not been opened today, and an open window is not the use of a room.
bool CountsWhileOn(const v1::Expectation& expectation, const SensorState& sensor) {
  const Shows shows = sensor.witness.shows;
  if (shows == Shows::kBed || shows == Shows::kChair || shows == Shows::kPresence) return true;
  return expectation.should_not() && !expectation.sensor().empty() && sensor.sees_resident &&
         sensor.device->kind() != v1::SENSOR_KIND_MOTION;
}

void SettleAsUsed(const v1::Expectation& expectation, absl::Time time, std::string evidence,
                  Occurrence& one) {
  one.verdict = expectation.should_not() ? v1::VERDICT_MISSED : v1::VERDICT_MET;
  one.seen = one.decided = time;
  one.evidence = std::move(evidence);
}

std::optional<Doubt> DoubtAboutAll(const Home& home, const HomeState& known,
                                   const v1::Expectation& expectation, const Occurrence& one) {
  std::optional<Doubt> main_doubt;
  double main_weight = -1;
  double in_doubt = 0;
  double all = 0;
  bool has_sensor = false;
  for (const SensorState& sensor : known.sensors) {
    if (!sensor.sees_resident || sensor.last_heard == absl::InfinitePast() ||
        (sensor.device->retired() && sensor.last_heard < one.start) ||
        !IsAbout(home.resident, expectation, *sensor.device)) {
      continue;
    }
    has_sensor = true;
    const double weight = sensor.usage.Weight();
    all += weight;
    std::optional<Doubt> doubt = DoubtAbout(home, known, sensor);
    if (!doubt) continue;
    in_doubt += weight;
    if (weight > main_weight) std::tie(main_doubt, main_weight) = std::pair(doubt, weight);
  }
  if (!has_sensor) return Doubt{"No sensor that could show it was in service."};
  return in_doubt >= kShareInDoubt * all ? main_doubt : std::nullopt;
}

}  // namespace

const v1::Expectation* FindExpectation(const v1::Resident& resident, std::string_view id) {
  const auto found = std::ranges::find(resident.expectations(), id, &v1::Expectation::id);
  return found == resident.expectations().end() ? nullptr : &*found;
}

bool IsAbout(const v1::Resident& resident, const v1::Expectation& expectation,
             const v1::Sensor& sensor) {
  if (expectation.sensor().empty()) return sensor.room() == expectation.room();
  const v1::Sensor* heir = &sensor;
  for (int step = 0; step < resident.sensors_size(); ++step) {
    if (heir->name() == expectation.sensor()) return true;
    if (heir->replaces().empty()) break;
    const auto before = std::ranges::find(resident.sensors(), heir->replaces(), &v1::Sensor::name);
    if (before == resident.sensors().end()) break;
    heir = &*before;
  }
  return false;
}

void JudgeUse(const Home& home, Footstep step, Occurrence& one) {
  const v1::Expectation& expectation = *FindExpectation(home.resident, one.id);
  const v1::Sensor& sensor = home.resident.sensors(step.sensor);
  if (!IsAbout(home.resident, expectation, sensor) || AbsenceAt(home.resident, step.time)) return;
  SettleAsUsed(expectation, step.time,
               fmt::format("\"{}\" {} at {}.", sensor.name(), WordsFor(sensor).began,
                           ClockAt(home, step.time)),
               one);
}

void LookAtWhatIsOn(const Home& home, const HomeState& known, Spell passage, Occurrence& one) {
  const absl::Time time = std::min(one.start + kTimeToShut, one.end);
  if (time <= passage.start || time > passage.end || AbsenceAt(home.resident, time)) return;
  const v1::Expectation& expectation = *FindExpectation(home.resident, one.id);
  for (const SensorState& sensor : known.sensors) {
    if (!sensor.IsOn() || !CountsWhileOn(expectation, sensor) ||
        (sensor.device->retired() && sensor.last_heard < one.start - absl::Hours(24)) ||
        !IsAbout(home.resident, expectation, *sensor.device)) {
      continue;
    }
    // Its end may have been lost.
    if (sensor.last_activation < known.contact.resumed || DoubtAbout(home, known, sensor)) {
      one.had_fault = true;
      continue;
    }
    SettleAsUsed(expectation, time,
                 fmt::format("\"{}\" was still {} at {}, as it had been since {}{}.",
                             sensor.device->name(), WordsFor(*sensor.device).lasts,
                             ClockAt(home, time), ClockAt(home, sensor.last_activation),
                             home.DateOf(sensor.last_activation) == home.DateOf(time)
                                 ? ""
                                 : " on " + FormatDate(home.DateOf(sensor.last_activation))),
                 one);
    return;
  }
}

void LookForFault(const Home& home, const HomeState& known, int index, Occurrence& one) {
  const v1::Expectation* expectation = FindExpectation(home.resident, one.id);
  const SensorState& sensor = known.sensors[index];
  if (expectation == nullptr || !IsAbout(home.resident, *expectation, *sensor.device)) return;
  // The first firings of a run of chatter are believed until it is found.
  if (sensor.chatter.found && sensor.chatter.start <= one.seen && !expectation->should_not()) {
    one.verdict = v1::VERDICT_PENDING;
    one.seen = absl::InfinitePast();
    one.evidence.clear();
  }
  if (one.verdict != v1::VERDICT_PENDING || one.had_fault) return;
  one.had_fault = DoubtAboutAll(home, known, *expectation, one).has_value();
}

void JudgeUnused(const Home& home, const HomeState& known, Occurrence& one) {
  const v1::Expectation& expectation = *FindExpectation(home.resident, one.id);
  one.decided = one.end;
  if (std::optional<std::string> away = SayAway(home.resident, {one.start, one.end})) {
    one.verdict = v1::VERDICT_AWAY;
    one.evidence = *std::move(away);
  } else if (one.had_outage) {
    Doubt{"The home could not be seen for some of those hours."}.Settle(one);
  } else if (const std::optional<Doubt> doubt = DoubtAboutAll(home, known, expectation, one)) {
    doubt->Settle(one);
  } else if (one.had_fault) {
    Doubt{"A sensor could not be seen for some of those hours."}.Settle(one);
  } else {
    one.verdict = expectation.should_not() ? v1::VERDICT_MET : v1::VERDICT_MISSED;
    const auto& sensors = home.resident.sensors();
    const auto named = std::ranges::find(sensors, expectation.sensor(), &v1::Sensor::name);
    one.evidence =
        fmt::format("{} between {} and {}.",
                    named == sensors.end()
                        ? fmt::format("No use of the room \"{}\" was seen", expectation.room())
                        : fmt::format("\"{}\" {}", named->name(), WordsFor(*named).never),
                    ClockAt(home, one.start), ClockAt(home, one.end));
  }
}

}  // namespace hearth
