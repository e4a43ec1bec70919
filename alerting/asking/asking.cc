#include "alerting/asking/asking.h"

#include <fmt/format.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "alerting/episodes/alarm_kinds.h"
#include "alerting/safety/worry.h"
#include "alerting/wording/phrases.h"
#include "base/times.h"

namespace hearth::alerting {
namespace {

// Whoever was walking about this lately would not understand why they are rung.
constexpr absl::Duration kShortestAskedPause = absl::Minutes(20);
// More is a nuisance, and people stop answering.
constexpr absl::Duration kLeastBetweenQuestions = absl::Hours(1);
constexpr int kMostQuestionsInDay = 3;
// Someone who is confused, or does not want to be a trouble, may press 1 from the floor.
constexpr int kMostQuestionsInWorry = 2;

absl::Time AskedAt(const v1::Question& question) { return FromProto(question.time()); }

bool IsAbout(const v1::Question& question, const Finding& worry) {
  return worry.since && AskedAt(question) >= *worry.since;
}

}  // namespace

bool IsTimeToAsk(const WatchState& state, absl::Time now) {
  if (now - state.known().resident.since_walk.start < kShortestAskedPause) return false;
  const double clock = state.clock.Hours(now);
  return kWakingHours.Hold(clock) && HourOfDay(clock) >= state.habits.rising_hour;
}

bool RaisesWorry(const EpisodeStep& step) {
  return step.kind == v1::ALERT_ENTRY_KIND_RAISED && IsWorry(step.finding.kind);
}

bool MayAskAgain(const v1::Questions& asked, const Finding& worry, absl::Time now) {
  const auto within = [&](absl::Duration time) {
    return std::ranges::count_if(asked.questions(), [&](const v1::Question& question) {
      return absl::AbsDuration(now - AskedAt(question)) < time;
    });
  };
  const auto is_about = [&](const v1::Question& question) {
    return IsAbout(question, worry) && AskedAt(question) <= now;
  };
  return within(kLeastBetweenQuestions) == 0 && within(absl::Hours(24)) < kMostQuestionsInDay &&
         std::ranges::count_if(asked.questions(), is_about) < kMostQuestionsInWorry;
}

void TellOfAsking(const v1::Questions& asked, std::span<EpisodeStep> steps) {
  if (asked.questions().empty()) return;
  const v1::Question& latest = *asked.questions().rbegin();
  for (EpisodeStep& step : steps) {
    if (RaisesWorry(step) && IsAbout(latest, step.finding)) {
      step.finding.summary += " " + latest.summary();
    }
  }
}

absl::Time LastAllRight(const v1::Questions& asked, absl::Time now) {
  absl::Time last = absl::InfinitePast();
  for (const v1::Question& question : asked.questions()) {
    const absl::Time time = FromProto(question.answer_time());
    // One from a clock that was ahead must hold no alert back.
    if (question.answer() == v1::ANSWER_UNSPECIFIED || time > now) continue;
    last = question.answer() == v1::ANSWER_ALL_RIGHT ? time : absl::InfinitePast();
  }
  return last;
}

std::string SayQuestion(const Home& home, const v1::Question& question) {
  const std::string time = SayTime(home, AskedAt(question));
  const bool was_rung = question.phones_rung() > 0 && !question.call_failed();
  if (question.call_failed() && !question.by_speaker() &&
      question.answer() == v1::ANSWER_UNSPECIFIED) {
    return fmt::format("Hearth tried to ring them at {}, and the call failed.", time);
  }
  return fmt::format("Hearth {} at {}, and {}.",
                     was_rung                ? "rang them"
                     : question.by_speaker() ? "sent a question to their speaker"
                                             : "asked them",
                     time,
                     question.answer() == v1::ANSWER_HELP ? "they asked for help"
                     : question.answer() == v1::ANSWER_ALL_RIGHT
                         ? "they said that they were all right"
                         : "had no answer");
}

Finding HelpRequested(const Home& home, absl::Time now) {
  Finding finding{
      .category = v1::ALERT_CATEGORY_SAFETY,
      .kind = std::string(kHelpRequested),
      .severity = v1::ALERT_SEVERITY_URGENT,
      .summary = fmt::format("Asked whether they were all right, they answered at {} that they "
                             "need help. Call now, and get help to the home if there is no answer.",
                             SayTime(home, now))};
  v1::Evidence& evidence = finding.evidence.emplace_back();
  evidence.set_detector(absl::AsciiStrToLower(finding.kind));
  evidence.set_measure("Times that they asked for help");
  evidence.set_unit("times");
  evidence.set_recent(1);
  evidence.set_strength(1);
  return finding;
}

}  // namespace hearth::alerting
