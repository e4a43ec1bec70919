#include "alerting/plan/expectation_preview.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "base/amounts.h"
#include "base/times.h"
#include "base/weekdays.h"
#include "home/interpreter/care_plan.h"

namespace hearth::alerting {
namespace {

std::string SayPreview(const v1::PreviewExpectationResponse& preview) {
  const int days = preview.met() + preview.missed() + preview.cannot_tell() + preview.away();
  if (days == 0) return "The last eight weeks hold no day to judge it by.";
  return fmt::format(
      "Of {} in the last eight weeks, it would have alerted on {}. It was met on {}, and Hearth "
      "cannot tell for {}.{}",
      FormatCount(days, "day"), preview.missed(), preview.met(), preview.cannot_tell(),
      preview.away() > 0 ? fmt::format(" The resident was away on {}.", preview.away()) : "");
}

std::string SayExpectation(const v1::Expectation& expectation) {
  std::vector<std::string> days;
  for (const int day : expectation.weekdays()) days.push_back(WeekdayName(day));
  const bool by_sensor = !expectation.sensor().empty();
  return fmt::format("{}\"{}\" should {} between {} and {}{}", by_sensor ? "" : "The room ",
                     by_sensor ? expectation.sensor() : expectation.room(),
                     expectation.should_not() ? "not be in use" : "be used",
                     expectation.daily_start(), expectation.daily_end(),
                     days.empty() ? "" : fmt::format(" on {}", fmt::join(days, ", ")));
}

}  // namespace

ExpectationPreview::ExpectationPreview(const std::shared_ptr<const Home>& supposed,
                                       const Interpreter& before, absl::CivilDay first)
    : interpreter_(
          Interpreter::Resume(supposed, before.Checkpoint()).value_or(Interpreter(supposed))),
      first_(first),
      next_midnight_(supposed->StartOf(first + 1)) {}

void ExpectationPreview::Observe(const Event& event) {
  PassMidnights(event.time);
  interpreter_.Observe(event);
}

void ExpectationPreview::PassMidnights(absl::Time time) {
  const Home& home = interpreter_.home();
  while (next_midnight_ <= time) {
    Record(next_midnight_);
    next_midnight_ = home.StartOf(home.DateOf(next_midnight_) + 1);
  }
}

void ExpectationPreview::Record(absl::Time now) {
  const Home& home = interpreter_.home();
  const CarePlanState plan =
      PlanAsOf(home, interpreter_.state(), now, interpreter_.IsInOutage(now));
  for (const Occurrence& one : plan.recent) {
    if (one.id == home.resident.expectations(0).id() && home.DateOf(one.start) >= first_) {
      Update(record_, one);
    }
  }
}

v1::PreviewExpectationResponse ExpectationPreview::Finish(absl::Time now) {
  PassMidnights(now);
  Record(now);
  ApplyHindsight(record_);
  const Home& home = interpreter_.home();
  v1::PreviewExpectationResponse preview;
  for (const Occurrence& one : record_) {
    v1::ExpectationDay& day = *preview.add_days();
    day.set_date(FormatDate(home.DateOf(one.start)));
    day.set_verdict(one.verdict);
    day.set_evidence(one.evidence);
    if (one.seen > absl::InfinitePast()) *day.mutable_use_time() = ToProto(one.seen);
  }
  const auto count = [&](v1::Verdict verdict) {
    return static_cast<int>(std::ranges::count(record_, verdict, &Occurrence::verdict));
  };
  preview.set_met(count(v1::VERDICT_MET));
  preview.set_missed(count(v1::VERDICT_MISSED));
  preview.set_cannot_tell(count(v1::VERDICT_CANNOT_TELL));
  preview.set_away(count(v1::VERDICT_AWAY));
  preview.set_rule(SayExpectation(home.resident.expectations(0)) + ".");
  preview.set_summary(SayPreview(preview));
  return preview;
}

}  // namespace hearth::alerting
