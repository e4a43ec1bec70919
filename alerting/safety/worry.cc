#include "alerting/safety/worry.h"

#include <fmt/format.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "alerting/watch/silence.h"
#include "alerting/wording/phrases.h"
#include "base/times.h"

namespace hearth::alerting {
namespace {

// A walk that turns up late, with a long silence after it, is no reason to stop worrying.
constexpr absl::Duration kOldestProof = absl::Hours(12);

bool IsSilence(Seen seen) { return seen == Seen::kNothing || seen == Seen::kOut; }

std::string_view SaySeen(Seen seen) {
  switch (seen) {
    case Seen::kNothing:
      return "No movement";
    case Seen::kOut:
      return "May be out in the night: no movement indoors";
    case Seen::kNotUp:
      return "Not up, and no walk from room to room";
    case Seen::kInBathroom:
      return "Seen only in the bathroom";
    case Seen::kInBedroom:
      return "Seen only in the bedroom";
    case Seen::kOutOfBed:
      return "Out of bed in the night, and no walk from room to room";
    default:
      return "No walk from room to room";
  }
}

std::string SayLastSeen(const Situation& situation) {
  const SensorState* last = situation.known.LastSensor();
  if (last == nullptr) return "";
  const Whereabouts& seen = situation.seen;
  const std::string time = SayTime(situation.state.home(), seen.last_movement);
  if (seen.since_movement.MayBeOut()) {
    return fmt::format(
        " An outside door was used last, at {}: they may be out, or a visitor may have left.",
        time);
  }
  return fmt::format(" Last seen by the sensor {}, at {}.{}", SaySensor(*last->device), time,
                     seen.in_bed       ? " The bed is occupied."
                     : seen.MayBeOut() ? " An outside door was used just before."
                                       : "");
}

std::string SayWhatToTry(const Situation& situation, Seen seen) {
  const Contact& contact = situation.known.contact;
  // Half of the time that would make the hub offline is more than one missed heartbeat.
  const bool online =
      contact.HasPulse() && situation.now - contact.last_heard < contact.offline_after / 2;
  return fmt::format(" {} Check on them now: {}.",
                     !IsSilence(seen) ? "They may be unable to get up."
                     : online         ? "The hub is online."
                                      : "It may be the resident or the equipment.",
                     situation.seen.since_movement.MayBeOut()
                         ? "ring their mobile and the home, and then whoever may be with them"
                         : "ring them, and if there is no answer, send someone with a key");
}

struct Usual {
  std::string_view measure;
  const DailyFigure* figure = nullptr;
  std::string sentence;
};

Usual UsualFor(const Situation& situation, const Worry& worry) {
  const Habits& habits = situation.state.habits;
  if (worry.seen == Seen::kOut || worry.seen == Seen::kOutOfBed) {
    const bool is_out = worry.seen == Seen::kOut;
    const bool in_night = kHoursOfNight.Hold(situation.state.clock.Hours(worry.since));
    const NightHabit& habit =
        habits.nights[static_cast<int>(!is_out    ? NightErrand::kOutOfBed
                                       : in_night ? NightErrand::kOutAtNight
                                                  : NightErrand::kOutInEvening)];
    return {is_out ? "Time out in the night" : "Time out of bed without a walk", &habit.longest,
            habit.usual_hours > 0 ? " That is longer than on the other nights when it has happened."
                                  : " That is no habit of theirs."};
  }
  const bool is_silence = worry.seen == Seen::kNothing;
  const PauseHabits& pauses = habits.Of(is_silence ? Proof::kMovement : Proof::kWalk);
  const bool overnight =
      kHoursOfNight.Between(situation.state.clock.Hours(worry.since), situation.clock) > 0;
  Usual usual{is_silence ? (overnight ? "Longest time without movement, overnight"
                                      : "Longest time without movement, by day")
                         : (overnight ? "Longest time without a walk, overnight"
                                      : "Longest time without a walk, by day"),
              overnight ? &pauses.overnight : &pauses.by_day};
  if (situation.fixed_limit) {
    usual.sentence = " That is past the limit that was set for them.";
  } else if (!usual.figure->IsLearned()) {
    usual.sentence = " That is long for most people, and Hearth is still learning their routine.";
  } else if (situation.seen.since_movement.MayBeOut()) {
    usual.sentence = " They are usually back sooner.";
  } else if (overnight && habits.rising.IsLearned() && !kHoursOfNight.Hold(situation.clock) &&
             HourOfDay(situation.clock) > habits.rising.usual()) {
    usual.sentence = fmt::format(" They are usually up by {}.", SayClock(habits.rising.usual()));
  } else if (const absl::Duration longest = absl::Hours(usual.figure->usual());
             longest < situation.now - worry.since) {
    usual.sentence =
        fmt::format(" Their longest {} is usually {}.", overnight ? "overnight" : "by day",
                    SayLength(std::max(longest, kPauseStep)));
  } else {
    usual.sentence = " After being there at that hour, they nearly always move on sooner.";
  }
  return usual;
}

// An answer restarts the clock. A night's limit would be far too long from the morning on, so it is
// also held to that of a pause that begins then, in the same place.
absl::Time AnswerHoldsUntil(const Situation& situation, const Worry& worry) {
  const WatchState& state = situation.state;
  if (state.answered < worry.since || state.answered > situation.now) return absl::InfinitePast();
  const bool by_walks = !IsSilence(worry.seen) && state.habits.sees_walks;
  Pause pause = situation.seen.since_movement;
  pause.start = state.answered;
  return state.answered +
         std::min(worry.limit,
                  state.habits.Limit(by_walks ? Proof::kWalk : Proof::kMovement, pause,
                                     state.clock.Hours(pause.start),
                                     state.home().resident.alert_settings().sensitivity()));
}

}  // namespace

bool IsWorry(std::string_view kind) {
  return std::ranges::any_of(kWatchChecks, [&](const WatchCheck* check) {
    return check->kind == kind && check->why_over == WhyWorryIsOver;
  });
}

void RaiseWorry(const Situation& situation, const Worry& worry, std::vector<Finding>& findings) {
  const Home& home = situation.state.home();
  const absl::Duration length = situation.now - worry.since;
  if (std::ranges::any_of(situation.ongoing, IsWorry, &v1::Alert::kind) ||
      std::ranges::any_of(findings, IsWorry, &Finding::kind) ||
      situation.now < AnswerHoldsUntil(situation, worry) ||
      (length < kLongestNight && situation.now < ExcusedUntil(home, worry.since))) {
    return;
  }
  const Usual usual = UsualFor(situation, worry);
  Finding finding = ResidentFinding(
      situation.known.LastSensor(),
      SayLasting(SaySeen(worry.seen), home, worry.since, situation.now) + usual.sentence +
          SayLastSeen(situation) + SayWhatToTry(situation, worry.seen),
      {.measure = usual.measure,
       .value = absl::ToDoubleHours(length),
       .limit = absl::ToDoubleHours(worry.limit),
       .usual = usual.figure});
  finding.since = worry.since;
  findings.push_back(std::move(finding));
}

const char* WhyWorryIsOver(const Situation& situation, const v1::Alert& alert) {
  const bool sees_walks = situation.state.habits.sees_walks;
  const absl::Time proof =
      sees_walks ? situation.seen.since_walk.start : situation.seen.last_movement;
  if (proof < std::max(RaisedAt(alert), situation.now - kOldestProof)) return nullptr;
  // A door alone does not show who came in, so a night of doors is one episode.
  const auto saw_them_indoors = [&](const SensorState& sensor) {
    return !sensor.outside_door && sensor.last_movement >= RaisedAt(alert);
  };
  if (alert.kind() == kOutAtNight.kind &&
      std::ranges::none_of(situation.known.sensors, saw_them_indoors) &&
      kHoursOfNight.Hold(situation.state.clock.Hours(proof))) {
    return nullptr;
  }
  return sees_walks ? "They are up and about again." : "There is movement again.";
}

std::optional<Finding> RetellWorry(const Situation& situation, const v1::Alert& alert) {
  const bool was_silence = alert.kind() == kInactivity.kind || alert.kind() == kOutAtNight.kind;
  const bool has_stirred = situation.seen.last_movement >= RaisedAt(alert);
  const std::optional<v1::Evidence> doubled = DoubledEvidence(alert, situation.now);
  // The first firing in a silence is put on record, so that the alert stays true.
  if (!doubled && !(was_silence && has_stirred &&
                    std::ranges::count(alert.history(), v1::ALERT_ENTRY_KIND_SEEN_AGAIN,
                                       &v1::AlertEntry::kind) == 0)) {
    return std::nullopt;
  }
  const Seen seen = was_silence && !has_stirred ? Seen::kNothing : Seen::kNoWalk;
  const absl::Time since =
      Silence(situation.state, situation.now, IsSilence(seen) ? Proof::kMovement : Proof::kWalk)
          .since();
  return Finding{.rooms = {alert.rooms().begin(), alert.rooms().end()},
                 .summary = SayLasting("Still " + absl::AsciiStrToLower(std::string(SaySeen(seen))),
                                       situation.state.home(), since, situation.now) +
                            SayLastSeen(situation) + SayWhatToTry(situation, seen),
                 .evidence = {doubled.value_or(alert.evidence(0))},
                 .since = since,
                 .is_news = doubled.has_value()};
}

}  // namespace hearth::alerting
