#include "server/engine/monitor/monitor.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "alerting/behaviour/evaluate.h"
#include "alerting/episodes/casework.h"
#include "base/repeat.h"
#include "base/status_macros.h"
#include "base/times.h"

namespace hearth::server {
namespace {

constexpr std::chrono::milliseconds kPollEvery(250);
// After a restart every home looks silent until its hub has reconnected and sent its backlog. The
// first round comes on the next whole minute after this.
constexpr absl::Duration kReconnectGrace = absl::Minutes(1);
// More than a step ever takes, or a replay moves on. The clock was set, or the machine was asleep.
constexpr absl::Duration kJump = absl::Minutes(20);

absl::Time FirstRoundAfter(absl::Time start) {
  return FloorTo(start + kReconnectGrace, absl::Minutes(1)) + absl::Minutes(1);
}

absl::Status CheckDetectorNames(const std::set<std::string>& names) {
  const std::vector<std::string> known = alerting::BehaviourDetectorNames();
  for (const std::string& name : names) {
    if (std::ranges::find(known, name) != known.end()) continue;
    return absl::InvalidArgumentError(fmt::format("\"{}\" is not a behaviour detector; they are {}",
                                                  name, fmt::join(known, ", ")));
  }
  return absl::OkStatus();
}

}  // namespace

void Monitor::Start() {
  const absl::Time start = clock_.Now();
  first_round_ = FirstRoundAfter(start);
  // Takes in the residents before any event can, so that the first events count as news.
  rounds_.Recheck(start).IgnoreError();
  evaluations_.GiveWay();
  evaluation_thread_ =
      Repeat("A daily evaluation", kPollEvery, [this](const std::stop_token& stop) {
        return evaluations_.RunDue(clock_.Now(), [&] { return stop.stop_requested(); });
      });
  check_thread_ = Repeat("A safety check", kPollEvery, [this](const std::stop_token&) {
    const absl::Time now = clock_.Now();
    absl::Status status = StepChecks(now);
    status.Update(WakeSnoozed(now));
    return status;
  });
}

absl::Status Monitor::Step() {
  const absl::Time now = clock_.Now();
  RETURN_IF_ERROR(evaluations_.RunDue(now, [] { return false; }));
  RETURN_IF_ERROR(StepChecks(now));
  return WakeSnoozed(now);
}

absl::Status Monitor::StepChecks(absl::Time now) {
  const auto hold = residents_.Hold();
  const absl::Duration moved = now - last_step_.value_or(now);
  // After a small correction, time stands still until the clock has caught up.
  if (moved < absl::ZeroDuration() && moved >= -kJump) now -= moved;
  const bool is_first = !std::exchange(last_step_, now);
  if (absl::AbsDuration(moved) > kJump) first_round_ = FirstRoundAfter(now);
  if (moved < -kJump) RETURN_IF_ERROR(board_.Load());
  if (moved < -kJump || is_first) RETURN_IF_ERROR(EndAlertsFromAhead(now));
  const absl::Time minute = FloorTo(now, absl::Minutes(1));
  const bool in_grace = now < first_round_;
  absl::Status status;
  if (in_grace) rounds_.Prepare(now);
  if (!in_grace && std::exchange(last_round_, minute) != minute) status = rounds_.Round(minute);
  status.Update(rounds_.Recheck(now));
  return status;
}

// No event could ever end an alert whose time is yet to come, and it would stand in for real ones.
absl::Status Monitor::EndAlertsFromAhead(absl::Time now) {
  std::vector<alerting::EpisodeStep> steps;
  alerts_.VisitCurrent([&](const AlertBook::Brief& brief) {
    if (brief.raised_at <= now + kJump) return;
    steps.push_back({v1::ALERT_ENTRY_KIND_ENDED,
                     std::to_string(brief.number),
                     {.summary = "It was raised while the server's clock was wrong."}});
  });
  return desk_.Report(nullptr, steps);
}

absl::Status Monitor::WakeSnoozed(absl::Time now) {
  for (const uint64_t number : alerts_.SnoozedUntil(now)) {
    const auto wake = [&](v1::Alert& alert) {
      alerting::WakeIfDue(now, alert);
      return absl::OkStatus();
    };
    RETURN_IF_ERROR(desk_.Edit(std::to_string(number), wake).status());
  }
  return absl::OkStatus();
}

absl::Status Monitor::Run(const Replay& replay, SimulatedClock& clock, const EventLog& events,
                          HomeWriter& writer) {
  RETURN_IF_ERROR(CheckDetectorNames(replay.detectors_off));
  evaluations_.TurnOff(replay.detectors_off);
  absl::Time start = replay.until;
  for (const HomePtr& home : residents_.List()) {
    ASSIGN_OR_RETURN(const auto first, events.First(home->resident.id()));
    if (!first || first->time > replay.until) continue;
    start = std::min(start, first->time);
    const auto monitor = [&](v1::Resident& resident) {
      resident.set_monitoring(v1::MONITORING_ON);
      *resident.mutable_monitoring_start_time() = ToProto(first->time);
      return absl::OkStatus();
    };
    RETURN_IF_ERROR(writer.Edit(home->resident.id(), monitor).status());
  }

  absl::Time next_report = start;
  last_step_.reset();
  for (absl::Time now = FloorTo(start, absl::Minutes(1)); now <= replay.until;
       now = rounds_.next_round()) {
    clock.Set(now);
    RETURN_IF_ERROR(Step());
    if (replay.progress && now > next_report) {
      replay.progress(absl::FDivDuration(now - start, replay.until - start));
      next_report = now + absl::Hours(24);
    }
  }
  clock.Set(replay.until);
  return board_.Load();
}

}  // namespace hearth::server
