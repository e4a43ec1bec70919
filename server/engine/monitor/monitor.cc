#include "server/engine/monitor/monitor.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "alerting/behaviour/evaluate.h"
#include "alerting/episodes/casework.h"
#include "alerting/episodes/follow_up.h"
#include "base/repeat.h"
#include "base/status_macros.h"
#include "base/times.h"

namespace hearth::server {
namespace {

constexpr std::chrono::milliseconds kPollEvery(250);
// After a restart every home looks silent until its hub has reconnected and sent its backlog. It
// has until the next whole minute after this. So has the fleet, after a jump of the clock.
constexpr absl::Duration kReconnectGrace = absl::Minutes(1);
// A replay leaves out the rest of a silence that has filled every home's baseline.
constexpr absl::Duration kLongestReplayedSilence = absl::Hours(24 * kBaselineDays);
// Nobody closes an alarm in a replay. One that sounds again after this long would have been a new
// one.
constexpr absl::Duration kSameReplayedAlarmWithin = absl::Hours(1);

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
  const absl::Time start = clock_.Read().now;
  first_round_ = FirstRoundAfter(start);
  // Takes in the residents before any event can, so that the first events count as news.
  rounds_.Recheck(start).IgnoreError();
  rounds_.GoLive(first_round_);
  is_starting_ = true;
  evaluations_.GiveWay();
  evaluation_thread_ =
      Repeat("A daily evaluation", kPollEvery, [this](const std::stop_token& stop) {
        return StepEvaluations([&] { return stop.stop_requested(); });
      });
  check_thread_ =
      Repeat("A safety check", kPollEvery, [this](const std::stop_token&) { return StepChecks(); });
}

absl::Status Monitor::Step() {
  RETURN_IF_ERROR(StepEvaluations([] { return false; }));
  return StepChecks();
}

absl::Status Monitor::StepEvaluations(const std::function<bool()>& stop) {
  const ClockReading clock = clock_.Read();
  return clock.IsBelieved() ? evaluations_.RunDue(clock.now, stop) : absl::OkStatus();
}

absl::Status Monitor::StepChecks() {
  const ClockReading clock = clock_.Read();
  if (!clock.IsBelieved()) return absl::OkStatus();
  absl::Status status;
  for (const WrongSpell& spell : clock_.TakeSpells()) status.Update(mender_.Undo(spell, clock.now));
  status.Update(StepRounds(clock));
  // Not at once, since a machine that has just started may be about to set its clock.
  if (clock.now >= first_round_ && std::exchange(may_be_ahead_, false)) {
    status.Update(mender_.MendWhatLiesAhead(clock.now));
  }
  status.Update(WakeSnoozed(clock.now));
  return status;
}

absl::Status Monitor::StepRounds(const ClockReading& clock) {
  const auto hold = residents_.Hold();
  absl::Time now = clock.now;
  const absl::Duration moved = now - last_step_.value_or(now);
  // After a small correction, time stands still until the clock has caught up.
  if (moved < absl::ZeroDuration() && moved >= -kJump) now -= moved;
  last_step_ = now;
  if (absl::AbsDuration(moved) > kJump) {
    is_starting_ = false;
    first_round_ = FirstRoundAfter(clock.jump == absl::ZeroDuration() ? now : clock.jumped_at);
  }
  if (moved < -kJump) {
    may_be_ahead_ = true;
    RETURN_IF_ERROR(board_.Load());
  }
  const absl::Time minute = FloorTo(now, absl::Minutes(1));
  const bool in_grace = now < first_round_;
  absl::Status status;
  if ((!in_grace || is_starting_) && last_round_ != minute) {
    // Whoever ran before may have acted on events of this very minute.
    const bool is_first = is_starting_ && last_round_ == absl::InfinitePast();
    last_round_ = minute;
    status = rounds_.Round(is_first ? now : minute);
    has_run_round_ = true;
    if (!in_grace) status.Update(hubs_.Run(minute));
    status.Update(ReturnLeftAlerts(now));
  }
  status.Update(rounds_.Recheck(now));
  rounds_.LearnMore(now);
  return status;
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

absl::Status Monitor::ReturnLeftAlerts(absl::Time now) {
  std::vector<uint64_t> taken;
  alerts_.VisitCurrent([&](const AlertBook::Brief& brief) {
    // One about the fleet may have been taken in part.
    if ((brief.state == v1::ALERT_STATE_ACKNOWLEDGED || brief.resident.empty()) &&
        brief.severity == v1::ALERT_SEVERITY_URGENT) {
      taken.push_back(brief.number);
    }
  });
  const auto bring_back = [&](v1::Alert& alert) {
    alerting::ReturnIfLeft(now, alert);
    return absl::OkStatus();
  };
  absl::Status status;
  for (const uint64_t number : taken) {
    status.Update(desk_.Edit(std::to_string(number), bring_back).status());
  }
  return status;
}

// `now`, unless no home has been heard for very long. Then the time of the next event, or `until`.
absl::StatusOr<absl::Time> Monitor::EndOfSilence(absl::Time now, absl::Time until,
                                                 const EventLog& events) const {
  absl::Time next = until;
  for (const HomePtr& home : residents_.List()) {
    const auto first = [&](std::span<const StoredEvent> some) {
      next = std::min(next, some.front().time());
      return false;
    };
    RETURN_IF_ERROR(events.Visit(home->resident.id(), now - kLongestReplayedSilence, next, first));
    if (next <= now) return now;
  }
  return FloorTo(next, absl::Minutes(1));
}

absl::Status Monitor::Run(const Replay& replay, SimulatedClock& clock, const EventLog& events,
                          HomeWriter& writer) {
  RETURN_IF_ERROR(CheckDetectorNames(replay.detectors_off));
  evaluations_.TurnOff(replay.detectors_off);
  rounds_.KeepAwake();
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

  ASSIGN_OR_RETURN(const std::vector<Soundings> soundings,
                   StoredSoundings(residents_.List(), events, replay.until));
  auto next_alarm = soundings.begin();
  const auto move_on_to = [&](absl::Time time) {
    for (; next_alarm != soundings.end() && next_alarm->events[0].time <= time; ++next_alarm) {
      clock.Set(next_alarm->events[0].time);
      Batch batch;
      RETURN_IF_ERROR(desk_.SoundAlarms({next_alarm, 1}, batch, kSameReplayedAlarmWithin));
    }
    clock.Set(time);
    return absl::OkStatus();
  };

  may_be_ahead_ = false;
  const auto leap = [&] {
    clock_.Forget();
    last_step_.reset();
  };
  leap();
  absl::Time next_day = start;
  for (absl::Time now = FloorTo(start, absl::Minutes(1)); now <= replay.until;
       now = rounds_.next_round()) {
    if (now > next_day) {
      ASSIGN_OR_RETURN(const absl::Time resumed, EndOfSilence(now, replay.until, events));
      if (std::exchange(now, resumed) != resumed) leap();
      if (replay.progress) replay.progress(absl::FDivDuration(now - start, replay.until - start));
      next_day = now + absl::Hours(24);
    }
    RETURN_IF_ERROR(move_on_to(now));
    RETURN_IF_ERROR(Step());
  }
  RETURN_IF_ERROR(move_on_to(replay.until));
  return board_.Load();
}

}  // namespace hearth::server
