#include "server/monitor/monitor.h"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <condition_variable>

#include "alerting/behaviour/evaluate.h"
#include "alerting/episodes/casework.h"
#include "proto/status_macros.h"
#include "proto/times.h"
#include "server/monitor/guarded.h"

namespace hearth::server {
namespace {

constexpr std::chrono::milliseconds kPollEvery(250);
// After a restart every home looks silent until its hub has reconnected and sent its backlog. The
// first round comes on the next whole minute after this.
constexpr absl::Duration kReconnectGrace = absl::Minutes(1);

std::jthread Repeat(const char* what, std::function<absl::Status(const std::stop_token&)> step) {
  return std::jthread([what, step = std::move(step)](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any stopped;
    while (!stop.stop_requested()) {
      const absl::Status status = Guarded([&] { return step(stop); });
      if (!status.ok()) spdlog::error("{} failed: {}", what, status.ToString());
      stopped.wait_for(lock, stop, kPollEvery, [] { return false; });
    }
  });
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

Monitor::Monitor(Backend& backend, Sightings& sightings)
    : backend_(backend), evaluations_(backend, sightings), rounds_(backend) {}

void Monitor::Start() {
  const absl::Time start = backend_.clock.Now();
  first_round_ = FloorTo(start + kReconnectGrace, absl::Minutes(1)) + absl::Minutes(1);
  // Takes in the residents before any event can, so that the first events count as news.
  rounds_.Recheck(start).IgnoreError();
  evaluation_thread_ = Repeat("A daily evaluation", [this](const std::stop_token& stop) {
    return evaluations_.RunDue(backend_.clock.Now(), [&] { return stop.stop_requested(); });
  });
  check_thread_ = Repeat("A safety check", [this](const std::stop_token&) {
    const absl::Time now = backend_.clock.Now();
    absl::Status status = StepChecks(now);
    status.Update(WakeSnoozed(now));
    return status;
  });
}

absl::Status Monitor::Step() {
  const absl::Time now = backend_.clock.Now();
  RETURN_IF_ERROR(evaluations_.RunDue(now, [] { return false; }));
  RETURN_IF_ERROR(StepChecks(now));
  return WakeSnoozed(now);
}

absl::Status Monitor::StepChecks(absl::Time now) {
  const absl::Time minute = FloorTo(now, absl::Minutes(1));
  // The second bound matters if the clock is set back.
  const bool in_grace = now < first_round_ && now >= first_round_ - 2 * kReconnectGrace;
  absl::Status status;
  if (!in_grace && std::exchange(last_round_, minute) != minute) status = rounds_.Round(minute);
  status.Update(rounds_.Recheck(now));
  return status;
}

absl::Status Monitor::WakeSnoozed(absl::Time now) {
  for (const uint64_t number : backend_.alerts.SnoozedUntil(now)) {
    const auto wake = [&](v1::Alert& alert) {
      alerting::WakeIfDue(now, alert);
      return absl::OkStatus();
    };
    RETURN_IF_ERROR(backend_.alerts.Edit(std::to_string(number), wake).status());
  }
  return absl::OkStatus();
}

absl::Status Monitor::Run(const Replay& replay, SimulatedClock& clock) {
  RETURN_IF_ERROR(CheckDetectorNames(replay.detectors_off));
  evaluations_.TurnOff(replay.detectors_off);
  absl::Time start = replay.until;
  for (const HomePtr& home : backend_.residents.List()) {
    ASSIGN_OR_RETURN(const auto first, backend_.events.First(home->resident.id()));
    if (!first || first->time > replay.until) continue;
    start = std::min(start, first->time);
    const auto monitor = [&](v1::Resident& resident) {
      resident.set_monitoring(v1::MONITORING_ON);
      *resident.mutable_monitoring_start_time() = ToProto(first->time);
      return absl::OkStatus();
    };
    RETURN_IF_ERROR(backend_.residents.Update(home->resident.id(), monitor).status());
  }

  absl::Time next_report = start;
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
  return absl::OkStatus();
}

}  // namespace hearth::server
