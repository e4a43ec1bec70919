#include "server/engine/monitor/time_mender.h"

#include <algorithm>

#include "alerting/episodes/casework.h"
#include "base/status_macros.h"
#include "base/times.h"

namespace hearth::server {
namespace {

// Returns whether any time was moved.
bool MoveRecordedTimes(const WrongSpell& spell, v1::Resident& resident) {
  bool any = false;
  const auto is_wrong = [&](const google::protobuf::Timestamp& time) {
    return spell.Holds(FromProto(time));
  };
  const auto move = [&](google::protobuf::Timestamp* time) {
    *time = ToProto(FromProto(*time) - spell.error);
    any = true;
  };
  if (is_wrong(resident.monitoring_start_time())) move(resident.mutable_monitoring_start_time());
  for (v1::MonitoredSpell& past : *resident.mutable_past_monitoring()) {
    if (is_wrong(past.start_time())) move(past.mutable_start_time());
    if (is_wrong(past.end_time())) move(past.mutable_end_time());
  }
  for (v1::Consent& consent : *resident.mutable_consents()) {
    if (is_wrong(consent.time())) move(consent.mutable_time());
  }
  for (v1::LifeEvent& event : *resident.mutable_life_events()) {
    if (!is_wrong(event.record_time())) continue;
    // A start that a person gave stands.
    if (FromProto(event.start_time()) == FromProto(event.record_time()) && !event.has_end_time()) {
      move(event.mutable_start_time());
    }
    move(event.mutable_record_time());
  }
  for (v1::Expectation& expectation : *resident.mutable_expectations()) {
    if (is_wrong(expectation.start_time())) move(expectation.mutable_start_time());
  }
  for (v1::Sensor& sensor : *resident.mutable_sensors()) {
    if (!is_wrong(sensor.test_start_time())) continue;
    move(sensor.mutable_test_start_time());
    move(sensor.mutable_test_end_time());
  }
  return any;
}

}  // namespace

absl::Status TimeMender::Undo(const WrongSpell& spell, absl::Time now) {
  absl::Status first_failure;
  for (const Arrival& stamped : spell.stamped) {
    const auto hold = residents_.Hold();
    const absl::StatusOr<Arrival> moved = writer_.Move(stamped, -spell.error);
    first_failure.Update(moved.status());
    rounds_.NoteChange(stamped);
    if (moved.ok() && !moved->events.empty()) rounds_.NoteChange(*moved);
  }
  first_failure.Update(
      EditResidents([&](v1::Resident& resident) { return MoveRecordedTimes(spell, resident); }));
  first_failure.Update(MendWhatLiesAhead(now));
  if (!spell.stamped.empty()) first_failure.Update(board_.Load());
  return first_failure;
}

absl::Status TimeMender::MendWhatLiesAhead(absl::Time now) {
  absl::Status status = EditResidents([&](v1::Resident& resident) {
    if (FromProto(resident.monitoring_start_time()) <= now + absl::Minutes(1)) return false;
    *resident.mutable_monitoring_start_time() = ToProto(now);
    return true;
  });
  status.Update(MendAlerts(now));
  return status;
}

absl::Status TimeMender::EditResidents(const std::function<bool(v1::Resident&)>& change) {
  absl::Status first_failure;
  for (const HomePtr& home : residents_.List()) {
    if (v1::Resident trial = home->resident; !change(trial)) continue;
    const auto edit = [&](v1::Resident& resident) {
      change(resident);
      return absl::OkStatus();
    };
    first_failure.Update(writer_.Edit(home->resident.id(), edit).status());
  }
  return first_failure;
}

// No event could ever end an alert whose time is yet to come, and it would stand in for real ones.
// A snooze that began then would last far longer than anyone meant.
absl::Status TimeMender::MendAlerts(absl::Time now) {
  const auto hold = residents_.Hold();
  std::vector<alerting::EpisodeStep> steps;
  alerts_.VisitCurrent([&](const AlertBook::Brief& brief) {
    if (brief.raised_at <= now + kJump) return;
    steps.push_back({v1::ALERT_ENTRY_KIND_ENDED,
                     std::to_string(brief.number),
                     {.summary = "It was raised while the server's clock was wrong."}});
  });
  RETURN_IF_ERROR(desk_.Report(nullptr, steps));
  const auto wake = [&](v1::Alert& alert) {
    const auto snoozed = std::ranges::find(alert.history().rbegin(), alert.history().rend(),
                                           v1::ALERT_ENTRY_KIND_SNOOZED, &v1::AlertEntry::kind);
    if (snoozed != alert.history().rend() && FromProto(snoozed->time()) > now + kJump) {
      *alert.mutable_snoozed_until() = ToProto(now);
      alerting::WakeIfDue(now, alert);
    }
    return absl::OkStatus();
  };
  for (const uint64_t number : alerts_.SnoozedUntil(absl::InfiniteFuture())) {
    RETURN_IF_ERROR(desk_.Edit(std::to_string(number), wake).status());
  }
  return absl::OkStatus();
}

}  // namespace hearth::server
