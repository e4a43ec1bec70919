// Out of the home, or out of bed, in the night and not back. A habit of either is told to people.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "alerting/safety/worry.h"
#include "alerting/wording/check_names.h"
#include "alerting/wording/phrases.h"

namespace hearth::alerting {
namespace {

std::optional<Worry> OutAtNight(const Situation& situation) {
  const Pause& pause = situation.seen.since_movement;
  const std::optional<NightWait> wait =
      WaitWhenOut(pause, situation.state.clock.Hours(pause.start), situation.state.habits.nights);
  if (!wait || situation.seen.in_bed) return std::nullopt;
  return Worry::Past(situation.now,
                     {Seen::kOut, pause.start,
                      absl::Hours(wait->hours_until_night + situation.LimitOr(wait->hours))});
}

std::optional<Worry> LeftBed(const Situation& situation) {
  const Whereabouts& seen = situation.seen;
  if (!seen.IsOutOfBed() || seen.MayBeOut() || !situation.state.habits.sees_walks)
    return std::nullopt;
  const double hours = HoursOutOfBed(situation.state.habits.nights);
  return Worry::Past(situation.now,
                     {Seen::kOutOfBed, std::max(seen.left_bed, seen.since_walk.start),
                      absl::Hours(situation.LimitOr(hours))});
}

// A habit that loosens a check.
struct RiskyHabit {
  const WatchCheck& check;
  const WatchCheck& notice;
  // It is the likelier of these.
  std::array<NightErrand, 2> errands;
  std::string_view seen;
};

constexpr RiskyHabit kGoingOut{
    .check = kOutAtNight,
    .notice = kNightOutHabit,
    .errands = {NightErrand::kOutInEvening, NightErrand::kOutAtNight},
    .seen = "the home stayed still after an outside door was used, so they may have been out"};
constexpr RiskyHabit kLeavingBed{.check = kLeftBed,
                                 .notice = kOutOfBedHabit,
                                 .errands = {NightErrand::kOutOfBed, NightErrand::kOutOfBed},
                                 .seen = "they left their bed and then stayed in one place"};

bool IsDecided(const Situation& situation, const RiskyHabit& risk) {
  return std::ranges::any_of(situation.state.home().resident.alert_settings().safety(),
                             [&](const v1::SafetySetting& setting) {
                               return setting.kind() == risk.check.kind &&
                                      (setting.off() || setting.has_limit());
                             });
}

const NightHabit& HabitOf(const Situation& situation, const RiskyHabit& risk) {
  const NightHabits& habits = situation.state.habits.nights;
  return std::max(habits[static_cast<int>(risk.errands[0])],
                  habits[static_cast<int>(risk.errands[1])],
                  [](const NightHabit& a, const NightHabit& b) { return a.nights < b.nights; });
}

template <const RiskyHabit& kRisk>
void FindRiskyHabit(const Situation& situation, std::vector<Finding>& findings) {
  const NightHabit& habit = HabitOf(situation, kRisk);
  if (habit.usual_hours == 0 || IsDecided(situation, kRisk) ||
      situation.IsOngoing(kRisk.notice.kind)) {
    return;
  }
  findings.push_back(ResidentFinding(
      nullptr,
      fmt::format(
          "On {} recent nights {}. Hearth now takes this for a habit, and waits about {} in "
          "the night before it raises an alert. Decide whether the habit is safe. If it is "
          "not, give the safety check “{}” a fixed limit.",
          habit.nights, kRisk.seen, SayLength(absl::Hours(HoursAllowed(habit, 0))),
          NameOfCheck(kRisk.check.kind).title),
      {.measure = "Longest such time in a night",
       .value = habit.usual_hours,
       .limit = habit.usual_hours,
       .usual = &habit.longest}));
}

// It lasts while any such night is remembered, so that people are told only once.
template <const RiskyHabit& kRisk>
const char* WhyRiskyHabitIsOver(const Situation& situation, const v1::Alert&) {
  if (IsDecided(situation, kRisk)) return "The check has been given a setting.";
  return HabitOf(situation, kRisk).nights == 0 ? "It has not happened for eight weeks." : nullptr;
}

template <const RiskyHabit& kRisk>
constexpr WatchCheck HabitCheck(std::string_view kind) {
  return {.kind = kind,
          .category = v1::ALERT_CATEGORY_SAFETY,
          .severity = v1::ALERT_SEVERITY_WARNING,
          .runs = Runs::kAlways,
          .find = FindRiskyHabit<kRisk>,
          .why_over = WhyRiskyHabitIsOver<kRisk>};
}

}  // namespace

const WatchCheck kOutAtNight = WorryCheck<OutAtNight>("OUT_AT_NIGHT");
const WatchCheck kLeftBed = WorryCheck<LeftBed>("LEFT_BED");
const WatchCheck kNightOutHabit = HabitCheck<kGoingOut>("NIGHT_OUT_HABIT");
const WatchCheck kOutOfBedHabit = HabitCheck<kLeavingBed>("OUT_OF_BED_HABIT");

}  // namespace hearth::alerting
