#include "alerting/watch/home_watch.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "alerting/watch/check.h"
#include "alerting/watch/packed_watch.h"
#include "alerting/wording/phrases.h"
#include "base/times.h"

namespace hearth::alerting {
namespace {

constexpr size_t kCheckCount = std::size(kWatchChecks);
// The clock must be right for as far back as a limit can reach.
constexpr absl::Duration kClockReach = absl::Hours(48);

struct CheckSetting {
  bool off = false;
  std::optional<absl::Duration> limit;
};

// A resident who is marked away cannot be left unguarded by a setting, nor a habit go untold. An
// expectation is turned off by deleting it.
bool CanBeSet(const WatchCheck& check) {
  return check.category == v1::ALERT_CATEGORY_SAFETY && &check != &kBackHome &&
         &check != &kNightOutHabit && &check != &kOutOfBedHabit && &check != &kExpectationMissed;
}

// kCheckCount for a kind that is not a check's.
size_t IndexOfCheck(std::string_view kind) {
  return std::ranges::find(kWatchChecks, kind, &WatchCheck::kind) - std::begin(kWatchChecks);
}

std::array<CheckSetting, kCheckCount> SettingsOf(const Home& home) {
  std::array<CheckSetting, kCheckCount> settings;
  for (const v1::SafetySetting& setting : home.resident.alert_settings().safety()) {
    const size_t index = IndexOfCheck(setting.kind());
    if (index == kCheckCount || !CanBeSet(*kWatchChecks[index])) continue;
    settings[index].off = setting.off();
    if (setting.has_limit()) settings[index].limit = FromProto(setting.limit());
  }
  return settings;
}

void Label(const WatchCheck& check, Finding& finding) {
  finding.category = check.category;
  finding.kind = check.kind;
  finding.severity = check.severity;
  finding.evidence[0].set_detector(absl::AsciiStrToLower(finding.kind));
}

std::optional<Finding> LastedTwiceAsLong(const WatchCheck& check, const Situation& situation,
                                         const v1::Alert& alert) {
  if (check.still.empty()) return std::nullopt;
  const std::optional<v1::Evidence> doubled = DoubledEvidence(alert, situation.now);
  if (!doubled) return std::nullopt;
  const absl::Duration length = absl::Seconds(std::round(3600 * doubled->recent()));
  return Finding{.subject = alert.subject(),
                 .rooms = {alert.rooms().begin(), alert.rooms().end()},
                 .summary = fmt::format(
                     fmt::runtime(check.still), fmt::arg("length", SayLength(length)),
                     fmt::arg("since", SayTime(situation.state.home(), situation.now - length)),
                     fmt::arg("subject", alert.subject())),
                 .evidence = {*doubled}};
}

// The conditions under which checks run.
struct Conditions {
  bool Allow(const WatchCheck& check) const {
    return check.runs == Runs::kAlways || (at_home && (check.runs == Runs::kWhileHome || in_view));
  }

  bool at_home;
  bool in_view;
};

Conditions ConditionsOf(const Situation& situation) {
  const Whereabouts& seen = situation.seen;
  const absl::Time watched_since =
      std::max({situation.known.contact.resumed, situation.fleet_outage_until,
                situation.state.ExpectedSince(situation.now)});
  const SensorState* last = situation.known.LastSensor();
  return {.at_home = !situation.absence || situation.back,
          .in_view = last != nullptr && !last->device->retired() && !situation.blind_since &&
                     seen.last_movement >= watched_since};
}

const char* WhyOver(const WatchCheck& check, const CheckSetting& setting,
                    const Conditions& conditions, const Situation& situation,
                    const v1::Alert& alert) {
  if (setting.off) return "The check was turned off.";
  if (check.runs != Runs::kAlways && !conditions.at_home) return "They are marked as away.";
  if (!alert.subject().empty() && &check != &kExpectationMissed) {
    const SensorState* sensor = situation.FindSensor(alert.subject());
    if (sensor == nullptr || sensor->device->retired()) return "The sensor was retired.";
  }
  return check.why_over(situation, alert);
}

// Follows from the alerts alone, so that a restart or a new morning changes nothing.
void NoteOutages(const FleetView& fleet, Situation& situation) {
  const absl::Time last_heard = situation.known.contact.last_heard;
  if (fleet.outages != nullptr) {
    const auto listed = fleet.outages->find(situation.state.home().resident.id());
    if (listed != fleet.outages->end()) {
      const auto [raised, ended] = listed->second;
      situation.fleet_outage_until = last_heard < raised ? std::min(situation.now, ended) : raised;
    }
  }
  if ((situation.fleet_outage_until == situation.now && last_heard < situation.now) ||
      (situation.known.contact.HasPulse() &&
       situation.state.interpreter.IsInOutage(situation.now))) {
    situation.blind_since = last_heard;
  } else if (last_heard <= fleet.in_doubt_since && fleet.in_doubt_since <= situation.now) {
    situation.blind_since = fleet.in_doubt_since;
  }
}

}  // namespace

HomeWatch::HomeWatch(Habits habits, Interpreter present, absl::Time morning) {
  const LocalClock clock(present.home().zone, morning - kClockReach);
  awake_ = std::make_shared<WatchState>(WatchState{std::move(present), clock, std::move(habits)});
}

HomeWatch::~HomeWatch() = default;

void HomeWatch::Rest() {
  if (!awake_) return;
  if (packed_) {
    packed_->Update(*awake_, has_seen_events_);
  } else {
    packed_ = std::make_unique<PackedWatch>(*awake_);
  }
  has_seen_events_ = false;
  awake_.reset();
}

WatchState& HomeWatch::Wake() {
  if (!awake_) awake_ = std::make_shared<WatchState>(packed_->Unpack());
  return *awake_;
}

const Home& HomeWatch::home() const { return awake_ ? awake_->home() : packed_->home(); }

const Contact& HomeWatch::contact() const {
  return awake_ ? awake_->known().contact : packed_->contact();
}

std::shared_ptr<const WatchState> HomeWatch::state() const {
  return awake_ ? awake_ : std::make_shared<WatchState>(packed_->Unpack());
}

void HomeWatch::Observe(const Event& event) {
  Wake().interpreter.Observe(event);
  has_seen_events_ = true;
}

void HomeWatch::NoteAnswer(absl::Time time) { Wake().answered = time; }

std::vector<EpisodeStep> HomeWatch::Check(absl::Time now, const FleetView& fleet,
                                          std::span<const v1::Alert> ongoing) {
  const WatchState& home = Wake();
  const auto settings = SettingsOf(home.home());
  std::vector<Finding> found;
  Situation situation{.state = home,
                      .known = home.known(),
                      .seen = home.known().resident,
                      .now = now,
                      .clock = home.clock.Hours(now),
                      .ongoing = ongoing,
                      .found = found};
  NoteOutages(fleet, situation);
  const std::optional<Absence> absence = AbsenceAt(home.home().resident, now);
  situation.absence = absence ? &*absence : nullptr;
  situation.back = absence && IsBack(situation);
  const Conditions conditions = ConditionsOf(situation);

  std::vector<EpisodeStep> steps;
  for (const v1::Alert& alert : ongoing) {
    const size_t index = IndexOfCheck(alert.kind());
    if (index == kCheckCount) continue;
    const WatchCheck& check = *kWatchChecks[index];
    if (const char* why = WhyOver(check, settings[index], conditions, situation, alert)) {
      steps.push_back({v1::ALERT_ENTRY_KIND_ENDED, alert.id(), {.summary = why}});
    } else if (conditions.Allow(check)) {
      std::optional<Finding> worse = check.worse != nullptr
                                         ? check.worse(situation, alert)
                                         : LastedTwiceAsLong(check, situation, alert);
      if (!worse) continue;
      Label(check, *worse);
      steps.push_back(
          {worse->is_news ? v1::ALERT_ENTRY_KIND_WORSENED : v1::ALERT_ENTRY_KIND_SEEN_AGAIN,
           alert.id(), *std::move(worse)});
    }
  }

  for (size_t index = 0; index < kCheckCount; ++index) {
    const WatchCheck& check = *kWatchChecks[index];
    if (settings[index].off || !conditions.Allow(check)) continue;
    situation.fixed_limit = settings[index].limit;
    size_t labelled = found.size();
    check.find(situation, found);
    for (; labelled < found.size(); ++labelled) Label(check, found[labelled]);
  }
  for (Finding& finding : found) steps.push_back({.finding = std::move(finding)});
  return steps;
}

std::vector<std::string> SafetyCheckKinds() {
  std::vector<std::string> kinds;
  for (const WatchCheck* check : kWatchChecks) {
    if (CanBeSet(*check)) kinds.emplace_back(check->kind);
  }
  return kinds;
}

}  // namespace hearth::alerting
