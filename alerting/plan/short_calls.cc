#include "alerting/plan/short_calls.h"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>
#include <vector>

#include "alerting/episodes/evidence.h"
#include "alerting/plan/call_record.h"
#include "alerting/wording/phrases.h"
#include "base/times.h"
#include "home/interpreter/life_events.h"

namespace hearth::alerting {
namespace {

constexpr std::string_view kShortCallsKind = "CARE_CALLS_SHORT";
// The median of so many is not moved by a hurried day or two, or by a door that misleads.
constexpr size_t kLatestCalls = 7;
// The alert ends well above where it is raised, so that it does not come and go.
constexpr double kShareOfRecoveredCall = 0.8;
// Longer daily times, without a planned length, may be only a window to come in.
constexpr absl::Duration kLongestPlainCall = absl::Hours(1);

// The minutes of one regular call.
struct CallLengths {
  const v1::LifeEvent* plan;
  std::vector<DatedValue> earlier;
  std::vector<DatedValue> latest;
  double planned = 0;
  // What it should last: as planned, or as it used to where the plan does not say.
  double due = 0;

  double Share() const { return Typical(latest, /*median=*/true) / due; }
};

std::optional<CallLengths> LengthsOf(const Home& home, std::span<const Occurrence> calls,
                                     const v1::LifeEvent& plan) {
  CallLengths lengths{.plan = &plan};
  for (const Occurrence& call : calls) {
    if (call.id != plan.id() || call.verdict != v1::VERDICT_MET) continue;
    lengths.earlier.push_back({home.DateOf(call.start), absl::ToDoubleMinutes(call.length)});
    lengths.due = lengths.planned = absl::ToDoubleMinutes(call.planned_length);
  }
  if (lengths.earlier.size() < kLatestCalls) return std::nullopt;
  const auto split = lengths.earlier.end() - kLatestCalls;
  lengths.latest.assign(split, lengths.earlier.end());
  lengths.earlier.erase(split, lengths.earlier.end());
  if (!plan.has_planned_length() && absl::Minutes(lengths.planned) > kLongestPlainCall) {
    if (lengths.earlier.size() < kLatestCalls) return std::nullopt;
    lengths.due = std::min(lengths.planned, Typical(lengths.earlier, /*median=*/true));
  }
  return lengths;
}

void AddShortCall(const CallLengths& call, Finding& finding) {
  const double recent = Typical(call.latest, /*median=*/true);
  const auto say = [](double minutes) { return SayLength(absl::Minutes(minutes)); };
  const bool has_usual = call.earlier.size() >= kLatestCalls;
  finding.summary += fmt::format(
      "{}The {} care call has lately lasted about {}, against {} planned{}.",
      finding.summary.empty() ? "" : " ", call.plan->daily_start(), say(recent), say(call.planned),
      has_usual ? fmt::format(" and {} before", say(Typical(call.earlier, /*median=*/true))) : "");
  v1::Evidence& evidence = finding.evidence.emplace_back(
      MakeEvidence({.measure = fmt::format("Length of the {} call", call.plan->daily_start()),
                    .unit = "minutes",
                    .recent = recent,
                    .strength = kShareOfShortCall / call.Share(),
                    .baseline = call.earlier,
                    .since = call.latest,
                    .usual_is_median = true}));
  evidence.set_detector("care_calls_short");
}

int MostCallsTold(const v1::Alert& alert) {
  int most = alert.evidence_size();
  for (const v1::AlertEntry& entry : alert.history()) most = std::max(most, entry.evidence_size());
  return most;
}

}  // namespace

std::optional<EpisodeStep> EvaluateCallLengths(const History& history,
                                               std::span<const v1::Alert> episodes) {
  std::vector<const v1::LifeEvent*> plans;
  for (const v1::LifeEvent& event : history.home->resident.life_events()) {
    if (event.kind() == v1::LIFE_EVENT_KIND_CARE_CALL && SpellOf(event).end > history.now) {
      plans.push_back(&event);
    }
  }
  const std::vector<Occurrence> calls =
      plans.empty() ? std::vector<Occurrence>() : CallsOf(history);
  std::vector<CallLengths> known;
  for (const v1::LifeEvent* plan : plans) {
    if (auto lengths = LengthsOf(*history.home, calls, *plan)) known.push_back(*std::move(lengths));
  }
  std::ranges::stable_sort(known, {}, &CallLengths::Share);
  Finding finding{.category = v1::ALERT_CATEGORY_SAFETY,
                  .kind = std::string(kShortCallsKind),
                  .severity = v1::ALERT_SEVERITY_NOTICE};
  for (const CallLengths& call : known) {
    if (call.Share() < kShareOfShortCall) AddShortCall(call, finding);
  }

  const auto lasting = std::ranges::find_if(episodes, [](const v1::Alert& alert) {
    return alert.kind() == kShortCallsKind && !alert.has_ended_at();
  });
  if (lasting != episodes.end()) {
    if (std::ssize(finding.evidence) > MostCallsTold(*lasting)) {
      return EpisodeStep{v1::ALERT_ENTRY_KIND_WORSENED, lasting->id(), std::move(finding)};
    }
    if (!known.empty() && known.front().Share() < kShareOfRecoveredCall) return std::nullopt;
    return EpisodeStep{v1::ALERT_ENTRY_KIND_ENDED,
                       lasting->id(),
                       {.summary = !known.empty() && known.size() == plans.size()
                                       ? "The calls are no longer short."
                                       : "The plan of calls has changed."}};
  }
  if (finding.evidence.empty()) return std::nullopt;
  return EpisodeStep{.finding = std::move(finding)};
}

}  // namespace hearth::alerting
