#include "server/engine/monitor/daily_evaluations.h"

#include <prometheus/histogram.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <vector>

#include "alerting/behaviour/evaluate.h"
#include "alerting/plan/short_calls.h"
#include "base/catch_exceptions.h"
#include "base/in_parallel.h"
#include "base/status_macros.h"
#include "base/times.h"
#include "server/engine/metrics/metrics.h"

namespace hearth::server {
namespace {

// Residents are evaluated in parallel in groups of this size, and then recorded in order, so that
// alerts get the same ids on every run.
constexpr size_t kGroupSize = 256;
constexpr absl::Duration kRetryAfter = absl::Minutes(10);

}  // namespace

struct DailyEvaluations::Outcome {
  absl::Status status;
  std::vector<alerting::EpisodeStep> steps;
  v1::Progress progress;
};

DailyEvaluations::DailyEvaluations(const Clock& clock, Store& store, const Residents& residents,
                                   DaySummaries& summaries, const AlertBook& alerts,
                                   AlertDesk& desk, StatusBoard& board,
                                   prometheus::Registry& metrics)
    : clock_(clock),
      store_(store),
      residents_(residents),
      summaries_(summaries),
      alerts_(alerts),
      desk_(desk),
      board_(board),
      cohorts_(store),
      duration_(prometheus::BuildHistogram()
                    .Name("hearth_evaluation_duration_seconds")
                    .Help("Time taken by one resident's daily evaluation.")
                    .Register(metrics)
                    .Add({}, prometheus::Histogram::BucketBoundaries{0.001, 0.005, 0.025, 0.1, 1})),
      failures_(Counters(metrics, "hearth_evaluation_failures_total",
                         "Daily evaluations that failed, and will be tried again.")
                    .Add({})),
      last_(Gauges(metrics, "hearth_last_evaluation_timestamp_seconds",
                   "When a daily evaluation last finished. Zero if none has since the start.")
                .Add({})),
      next_(Gauges(metrics, "hearth_next_evaluation_timestamp_seconds",
                   "When the earliest unfinished daily evaluation is, or was, due.")
                .Add({})) {
  next_.Set(INFINITY);
}

// One resident's daily evaluation.
absl::Status DailyEvaluations::Evaluate(const Turn& turn, Outcome& outcome) {
  const std::string& id = turn.home->resident.id();
  ASSIGN_OR_RETURN(const History history, summaries_.ForEvaluation(turn.home, turn.date));
  ASSIGN_OR_RETURN(const auto placements, cohorts_.Place(history));
  ASSIGN_OR_RETURN(
      const auto episodes,
      alerts_.Episodes(id, turn.home->StartOf(turn.date - kEvaluatedDays), AlertBook::IsNoAlarm));
  RETURN_IF_ERROR(store_.Get(ProgressKey(id), outcome.progress).status());

  absl::Status detail;
  const auto add_detail = [&](History& copy) {
    detail.Update(summaries_.AddDetail(copy, kEvaluatedDays));
    return detail.ok();
  };
  outcome.steps =
      alerting::EvaluateBehaviour({history, placements, episodes, detectors_off_, add_detail});
  RETURN_IF_ERROR(detail);
  if (auto step = alerting::EvaluateCallLengths(history, episodes)) {
    outcome.steps.push_back(*std::move(step));
  }

  outcome.progress.set_evaluated_date(FormatDate(turn.date));
  NoteRecentDays(history, outcome.progress);
  return absl::OkStatus();
}

// The alerts and the date are one write, so a crash can neither lose nor repeat an alert.
absl::Status DailyEvaluations::Record(const Turn& turn, const Outcome& outcome) {
  const std::string& id = turn.home->resident.id();
  ASSIGN_OR_RETURN(const HomePtr home, residents_.Find(id));
  if (home->resident.monitoring() != v1::MONITORING_ON) return absl::OkStatus();
  Batch batch;
  batch.Put(ProgressKey(id), outcome.progress);
  RETURN_IF_ERROR(desk_.Report(&home->resident, outcome.steps, std::move(batch)));
  board_.NoteProgress(id, outcome.progress);
  last_.Set(static_cast<double>(absl::ToUnixSeconds(clock_.Now())));
  return absl::OkStatus();
}

absl::Status DailyEvaluations::Run(std::span<Turn* const> turns, absl::Time now) {
  const auto hold = residents_.Hold();
  std::vector<Outcome> outcomes(turns.size());
  const auto evaluate = [&](size_t i) {
    const auto start = std::chrono::steady_clock::now();
    outcomes[i].status = CatchExceptions([&] { return Evaluate(*turns[i], outcomes[i]); });
    duration_.Observe(
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    return absl::OkStatus();
  };
  RETURN_IF_ERROR((gives_way_ ? InBackground : InParallel)(turns.size(), evaluate));
  absl::Status first_failure;
  for (size_t i = 0; i < turns.size(); ++i) {
    Turn& turn = *turns[i];
    const absl::Status status =
        outcomes[i].status.ok() ? Record(turn, outcomes[i]) : outcomes[i].status;
    if (status.ok()) {
      turn = {turn.home, turn.date + 1, turn.home->MorningOf(turn.date + 1)};
    } else {
      turn.retry = now + kRetryAfter;
    }
    if (status.ok() || absl::IsNotFound(status)) continue;  // Just erased.
    failures_.Increment();
    board_.NoteFailure(turn.home->resident.id());
    first_failure.Update(status);
  }
  return first_failure;
}

DailyEvaluations::Turn DailyEvaluations::TurnOf(const HomePtr& home, absl::Time now) const {
  const absl::Time start = FromProto(home->resident.monitoring_start_time());
  const auto evaluated = board_.Of(home->resident.id()).evaluated_date;
  // Dates that were evaluated while the clock was far ahead are evaluated again when they come. A
  // day's slack lets a home move to another zone.
  if (const absl::CivilDay today = home->DateOf(now); evaluated > today + 1) {
    return {home, today, home->MorningOf(today)};
  }
  const absl::CivilDay date =
      std::max(home->DateOf(start), evaluated.value_or(absl::CivilDay()) + 1);
  return {home, date, std::max(start, home->MorningOf(date))};
}

void DailyEvaluations::Schedule(absl::Time now) {
  const Residents::Changes changes = residents_.ChangesSince(residents_version_);
  residents_version_ = changes.version;
  if (changes.is_everyone) turns_.clear();
  for (const auto& [id, home] : changes.homes) {
    if (home && home->resident.monitoring() == v1::MONITORING_ON) {
      turns_.insert_or_assign(id, TurnOf(home, now));
    } else {
      turns_.erase(id);
    }
  }
  FindNextDue();
}

void DailyEvaluations::FindNextDue() {
  next_due_ = absl::InfiniteFuture();
  absl::Time earliest = absl::InfiniteFuture();  // Retries do not put this off.
  for (const auto& [id, turn] : turns_) {
    next_due_ = std::min(next_due_, turn.NextTry());
    earliest = std::min(earliest, turn.due);
  }
  next_.Set(absl::ToDoubleSeconds(earliest - absl::UnixEpoch()));
}

absl::Status DailyEvaluations::RunDue(absl::Time now, const std::function<bool()>& stop) {
  if (now < std::exchange(last_run_, now)) residents_version_ = 0;  // The clock was set back.
  if (residents_version_ != residents_.version()) Schedule(now);
  absl::Status first_failure;
  // The oldest go first, so that missed dates are made up in the order they came.
  while (next_due_ <= now && !stop()) {
    const absl::Time reached = std::min(now, next_due_ + absl::Minutes(10));
    std::vector<Turn*> due;
    for (auto& [id, turn] : turns_) {
      if (turn.NextTry() > reached) continue;
      // Older dates could raise nothing that still matters, and a wrong clock can skip decades.
      if (const absl::CivilDay oldest = turn.home->DateOf(now) - kBaselineDays;
          turn.date < oldest) {
        turn = {turn.home, oldest, turn.home->MorningOf(oldest)};
      } else {
        due.push_back(&turn);
      }
    }
    for (size_t i = 0; i < due.size() && !stop(); i += kGroupSize) {
      first_failure.Update(
          Run(std::span(due).subspan(i, std::min(kGroupSize, due.size() - i)), now));
    }
    if (!stop()) first_failure.Update(CatchExceptions([&] { return cohorts_.Refit(reached); }));
    FindNextDue();
  }
  return first_failure;
}

}  // namespace hearth::server
