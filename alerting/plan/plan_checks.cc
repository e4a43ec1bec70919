// A care call that nobody seems to have made, and an expectation that was missed. Each further miss
// is told again, and the episode lasts until one is met.
#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <string>

#include "alerting/watch/check.h"
#include "alerting/wording/phrases.h"
#include "base/times.h"
#include "home/interpreter/care_plan.h"
#include "home/interpreter/expectations.h"

namespace hearth::alerting {
namespace {

// An older miss, as in a plan that was backdated, is history.
constexpr absl::Duration kOldestMiss = absl::Hours(12);
// An alert may come this long after the time of its verdict, which waits to hear from the hub.
constexpr absl::Duration kLagOfVerdict = absl::Minutes(65);

bool HasCallsAfter(const Situation& situation, absl::Time time) {
  return std::ranges::any_of(situation.state.home().resident.life_events(), [&](auto& event) {
    return event.kind() == v1::LIFE_EVENT_KIND_CARE_CALL && SpellOf(event).end > time;
  });
}

std::vector<PlanStanding> StandingsOf(const Situation& situation) {
  return PlanAsOf(situation.state.home(), situation.known, situation.now,
                  situation.blind_since || situation.state.interpreter.IsInOutage(situation.now))
      .standings;
}

// Of the expectation with this id, or of the calls for none.
std::optional<PlanStanding> StandingOf(std::span<const PlanStanding> all, const std::string& id) {
  const auto found = std::ranges::find_if(all, [&](const PlanStanding& each) {
    return id.empty() ? each.latest.is_call : each.latest.id == id;
  });
  return found == all.end() ? std::nullopt : std::optional(*found);
}

bool IsMissToTell(const Situation& situation, const PlanStanding& standing, absl::Time due) {
  return standing.missed_in_a_row > 0 && due <= situation.now &&
         situation.now - due < kOldestMiss &&
         standing.latest.decided >= situation.state.ExpectedSince(situation.now);
}

Finding DescribeMiss(const Situation& situation, const PlanStanding& standing) {
  const Home& home = situation.state.home();
  const Occurrence& miss = standing.latest;
  const int run = standing.missed_in_a_row;
  const std::string unit = miss.is_call ? "calls" : "days";
  Finding finding = ResidentFinding(
      nullptr, "",
      {.measure = "Missed in a row", .unit = unit, .value = static_cast<double>(run), .limit = 1});
  if (const v1::Expectation* expectation = FindExpectation(home.resident, miss.id)) {
    finding.subject = miss.id;
    finding.summary = fmt::format(
        "{}{}{} {}", expectation->name(), expectation->name().empty() ? "" : ": ", miss.evidence,
        expectation->should_not()
            ? fmt::format("That is not expected between {} and {}.", expectation->daily_start(),
                          expectation->daily_end())
            : "It is expected in those hours.");
    const SensorState* sensor = situation.FindSensor(expectation->sensor());
    const std::string& room = sensor != nullptr ? sensor->device->room() : expectation->room();
    if (!room.empty()) finding.rooms = {room};
  } else {
    finding.summary = fmt::format("Nobody seems to have come for the care call at {}. {}",
                                  SayTime(home, miss.start), miss.evidence);
  }
  if (run > 1) finding.summary += fmt::format(" That is {} {} in a row.", run, unit);
  return finding;
}

void FindCallMissed(const Situation& situation, std::vector<Finding>& findings) {
  if (!HasCallsAfter(situation, situation.now) || situation.IsOngoing(kCallMissed.kind)) return;
  const std::optional<PlanStanding> calls = StandingOf(StandingsOf(situation), "");
  if (!calls) return;
  const absl::Time due =
      std::max(calls->latest.decided,
               calls->latest.start + situation.fixed_limit.value_or(absl::ZeroDuration()));
  if (IsMissToTell(situation, *calls, due)) findings.push_back(DescribeMiss(situation, *calls));
}

void FindExpectationMissed(const Situation& situation, std::vector<Finding>& findings) {
  const auto& expectations = situation.state.home().resident.expectations();
  if (expectations.empty()) return;
  const std::vector<PlanStanding> standings = StandingsOf(situation);
  for (const v1::Expectation& expectation : expectations) {
    const std::optional<PlanStanding> standing = StandingOf(standings, expectation.id());
    if (standing && IsMissToTell(situation, *standing, standing->latest.decided) &&
        !situation.IsOngoing(kExpectationMissed.kind, expectation.id())) {
      findings.push_back(DescribeMiss(situation, *standing));
    }
  }
}

bool IsMetSince(const Situation& situation, const v1::Alert& alert) {
  const std::optional<PlanStanding> standing = StandingOf(StandingsOf(situation), alert.subject());
  return standing && standing->missed_in_a_row == 0 &&
         standing->latest.decided >= RaisedAt(alert) - kLagOfVerdict;
}

const char* WhyMissedCallIsOver(const Situation& situation, const v1::Alert& alert) {
  if (!HasCallsAfter(situation, situation.now)) return "No more calls are planned.";
  return IsMetSince(situation, alert) ? "A carer seems to have come." : nullptr;
}

const char* WhyMissedExpectationIsOver(const Situation& situation, const v1::Alert& alert) {
  const v1::Expectation* expectation =
      FindExpectation(situation.state.home().resident, alert.subject());
  if (expectation == nullptr) return "The expectation was deleted.";
  if (FromProto(expectation->start_time()) > RaisedAt(alert)) return "The expectation was changed.";
  return IsMetSince(situation, alert) ? "The expectation has been met." : nullptr;
}

std::optional<Finding> MissedAgain(const Situation& situation, const v1::Alert& alert) {
  absl::Time told = RaisedAt(alert);
  for (const v1::AlertEntry& entry : alert.history()) {
    if (entry.kind() == v1::ALERT_ENTRY_KIND_WORSENED) told = FromProto(entry.time());
  }
  const std::optional<PlanStanding> standing = StandingOf(StandingsOf(situation), alert.subject());
  if (!standing || standing->missed_in_a_row == 0 || standing->latest.decided <= told) {
    return std::nullopt;
  }
  return DescribeMiss(situation, *standing);
}

}  // namespace

const WatchCheck kCallMissed{.kind = "CARE_CALL_MISSED",
                             .category = v1::ALERT_CATEGORY_SAFETY,
                             .severity = v1::ALERT_SEVERITY_WARNING,
                             .runs = Runs::kWhileHome,
                             .find = FindCallMissed,
                             .why_over = WhyMissedCallIsOver,
                             .worse = MissedAgain};

const WatchCheck kExpectationMissed{.kind = "EXPECTATION_MISSED",
                                    .category = v1::ALERT_CATEGORY_SAFETY,
                                    .severity = v1::ALERT_SEVERITY_WARNING,
                                    .runs = Runs::kWhileHome,
                                    .find = FindExpectationMissed,
                                    .why_over = WhyMissedExpectationIsOver,
                                    .worse = MissedAgain};

}  // namespace hearth::alerting
