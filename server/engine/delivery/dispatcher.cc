#include "server/engine/delivery/dispatcher.h"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "alerting/routing/message_plan.h"
#include "base/status_macros.h"
#include "base/times.h"
#include "server/records/stored_messages.h"

namespace hearth::server {
namespace {

// A mail server may take minutes, and meanwhile its recipient is not being reached.
constexpr absl::Duration kStalledAfter = absl::Minutes(1);

absl::Time RetryTime(const v1::OutboxMessage& failed, absl::Time now) {
  return now + BackOff(failed.failures() + 1, failed.pressing());
}

absl::Time NextAttempt(const v1::OutboxMessage& message) {
  return FromProto(message.delivery().next_attempt_time());
}

bool IsAlertmanager(const alerting::Recipient& to) {
  return to.channel == alerting::Channel::kAlertmanager;
}

bool IsInDigest(const v1::OutboxMessage& message) {
  return message.delivery().reason() == alerting::kDigest;
}

bool TravelsTogether(const MessageQueue::Queued& queued) {
  return IsInDigest(queued.message) || IsAlertmanager(*queued.to);
}

bool HasExpired(const v1::OutboxMessage& message, absl::Time now) {
  return message.has_letter() && FromProto(message.letter().expire_time()) <= now;
}

// The same for as long as the digest holds the same messages.
std::string DigestId(const std::vector<MessageQueue::Queued*>& messages) {
  std::set<std::string> ids;
  for (const MessageQueue::Queued* queued : messages) ids.insert(queued->message.delivery().id());
  std::string identity;
  for (const std::string& id : ids) identity += id;
  return alerting::MessageId(identity);
}

}  // namespace

absl::Status Dispatcher::Load() {
  ASSIGN_OR_RETURN(const auto stored, AllFiring(store_));
  for (const v1::FiringAlert& each : stored) {
    const auto found = config_.recipients.find(each.recipient());
    if (found == config_.recipients.end() || !IsAlertmanager(found->second)) continue;
    FeedOf(found->second).Resume(each.alert(), each.labels());
  }
  // An alert that an earlier config took away from an Alertmanager fires there again.
  return queue_.Load([&](const alerting::Recipient& to, const std::string& alert) {
    if (IsAlertmanager(to)) FeedOf(to).Resume(alert, "");
  });
}

void Dispatcher::Forget(const std::set<std::string>& alerts) {
  for (const std::string& alert : alerts) queue_.Forget(alert);
  for (auto& [to, feed] : alertmanagers_) feed.Forget(alerts);
}

absl::Status Dispatcher::NoteJumpOfClock(absl::Duration jump) {
  pacing_.Shift(jump);
  for (auto& [to, feed] : alertmanagers_) feed.RepeatNow();
  // After a jump ahead the time may really have passed, as while a machine was suspended.
  return jump < absl::ZeroDuration() ? queue_.RerouteAll(jump) : absl::OkStatus();
}

AlertmanagerFeed& Dispatcher::FeedOf(const alerting::Recipient& to) {
  return alertmanagers_.try_emplace(&to, config_, to, queue_).first->second;
}

std::vector<DeliveryJob> Dispatcher::TakeDue() {
  const absl::Time now = clock_.Now();
  const std::vector<Queued*> due = DueInOrder(now);
  std::map<const alerting::Recipient*, std::vector<Queued*>> together;
  for (Queued* queued : due) {
    if (TravelsTogether(*queued)) together[queued->to].push_back(queued);
  }

  std::vector<DeliveryJob> jobs;
  const auto start = [&](const alerting::Recipient& to, const std::vector<Queued*>& messages) {
    const bool is_letter = !messages.empty() && messages[0]->message.has_letter();
    std::optional<DeliveryJob> job =
        is_letter ? MakeLetterJob(*messages[0], now) : MakeJob(to, messages, now);
    if (!job) return;
    pacing_.NoteStart(to, now);
    jobs.push_back(*std::move(job));
  };
  for (Queued* queued : due) {
    const alerting::Recipient& to = *queued->to;
    const Pacing::Need need{queued->message.pressing(), queued->message.failures() == 0};
    if (!pacing_.MayStart(to, need, now)) {
      PassOnIfRefused(*queued, now);
    } else if (TravelsTogether(*queued)) {
      start(to, std::exchange(together[&to], {}));
    } else if (!FollowsUnsent(*queued, now)) {
      start(to, {queued});
    }
  }
  for (const auto& [to, feed] : alertmanagers_) {
    if (feed.IsRepeatDue(now) && pacing_.MayStart(*to, {.pressing = true}, now)) start(*to, {});
  }
  return jobs;
}

std::vector<Dispatcher::Queued*> Dispatcher::DueInOrder(absl::Time now) {
  std::vector<Queued*> due;
  for (auto& [alert, messages] : queue_.by_alert()) {
    for (auto& [id, queued] : messages) {
      if (queued.in_flight || !IsUnsent(queued.message)) continue;
      if (queued.to == nullptr) {
        queue_.GiveUp(queued, v1::DELIVERY_STATE_CANCELLED,
                      "the config has no way to this recipient");
      } else if (HasExpired(queued.message, now)) {
        queue_.GiveUp(queued, v1::DELIVERY_STATE_CANCELLED, "it could not be sent in time");
      } else if (NextAttempt(queued.message) <= now) {
        due.push_back(&queued);
      }
    }
  }
  std::ranges::sort(due, {}, [](const Queued* queued) {
    const v1::OutboxMessage& message = queued->message;
    return std::tuple(!message.pressing(), message.failures() > 0,
                      message.delivery().next_attempt_time().seconds());
  });
  return due;
}

// A message does not wait for its turn to be refused before the second contacts hear of it.
void Dispatcher::PassOnIfRefused(Queued& queued, absl::Time now) {
  if (queued.in_flight || queued.message.refused() || queued.message.has_letter()) return;
  const std::optional<SendResult> refusal = pacing_.StandingRefusal(*queued.to);
  if (!refusal || !Prepare(queued, now)) return;
  // The server's own words were about another message.
  const SendResult foreseen{
      "not tried, since at the last attempt " + refusal->error, {}, refusal->fault};
  health_.NoteFailing(*queued.to, *refusal);
  Fail(queued, foreseen, RetryTime(queued.message, now));
}

// A recipient gets an alert's messages in order. One that is not due yet holds up none.
bool Dispatcher::FollowsUnsent(const Queued& queued, absl::Time now) {
  const auto place = [](const v1::OutboxMessage& message) {
    return std::pair(FromProto(message.due_time()), message.entry());
  };
  return std::ranges::any_of(queue_.by_alert()[queued.message.alert()], [&](const auto& by_id) {
    const Queued& other = by_id.second;
    return other.to == queued.to && IsUnsent(other.message) &&
           FromProto(other.message.due_time()) <= now &&
           other.message.pressing() >= queued.message.pressing() &&
           place(other.message) < place(queued.message);
  });
}

std::optional<alerting::Notice> Dispatcher::Prepare(Queued& queued, absl::Time now) {
  if (!IsUnsent(queued.message)) return std::nullopt;
  const auto fail = [&](const absl::Status& status) {
    health_.NoteAttempt(*queued.to, {status.ToString()});
    queue_.MarkFailed(queued, status.ToString(), RetryTime(queued.message, now));
    return std::nullopt;
  };
  const absl::StatusOr<alerting::Case> about = queue_.Read(queued.message.alert());
  if (!about.ok()) return fail(about.status());
  if (alerting::IsOvertaken(queued.message, about->alert) ||
      alerting::IsBarredByEndOfMonitoring(queued.message, *queued.to, *about)) {
    queue_.Cancel(queued);
    return std::nullopt;
  }
  const v1::OutboxMessage& message = queued.message;
  std::optional<alerting::Share> share = alerting::ShareOf(config_, message, *about, now);
  if (!share) {
    if (message.delivery().step() > 0) queue_.Cancel(queued);
    const absl::Status rerouted = queue_.Reroute(*about);
    return rerouted.ok() ? std::nullopt : fail(rerouted);
  }
  const std::string& reason = message.delivery().reason();
  if ((reason == alerting::kEscalated || message.delivery().step() > 0) &&
      share->about.IsTakenForItsTeams()) {
    queue_.Cancel(queued);
    return std::nullopt;
  }
  // A retry keeps quiet hours too.
  if (share->quiet_until > now) {
    queue_.Postpone(queued, share->quiet_until);
    return std::nullopt;
  }
  return alerting::Notice{*std::move(share), message.entry(), reason == alerting::kEscalated,
                          reason == alerting::kPassedOn || reason == alerting::kRepeated};
}

std::optional<DeliveryJob> Dispatcher::MakeJob(const alerting::Recipient& to,
                                               const std::vector<Queued*>& messages,
                                               absl::Time now) {
  DeliveryJob job{.to = &to};
  std::vector<alerting::Notice> notices;
  for (Queued* queued : messages) {
    std::optional<alerting::Notice> notice = Prepare(*queued, now);
    if (!notice) continue;
    queued->in_flight = true;
    queued->flight_start = now;
    job.messages.push_back(queued);
    notices.push_back(*std::move(notice));
  }
  if (IsAlertmanager(to)) {
    std::optional<Transfer> post = FeedOf(to).Compose(std::move(notices), now);
    if (!post) return std::nullopt;
    job.transfer = *std::move(post);
  } else if (notices.empty()) {
    return std::nullopt;
  } else if (const v1::OutboxMessage& first = job.messages[0]->message; IsInDigest(first)) {
    for (Queued* queued : job.messages) queue_.MarkLeaving(*queued, false);
    job.transfer = ComposeDigest({config_, to, DigestId(job.messages), now}, notices);
  } else {
    const bool can_take =
        to.IsPerson() && (to.audience == alerting::Audience::kCarer || first.has_to()) &&
        !config_.public_url.empty() && alerting::CanBeTakenBy(first, notices[0].alert());
    job.transfer = ComposeNotice(Seal(*job.messages[0], can_take, now), notices[0]);
  }
  return job;
}

DeliveryJob Dispatcher::MakeLetterJob(Queued& queued, absl::Time now) {
  queued.in_flight = true;
  queued.flight_start = now;
  return {.to = queued.to,
          .transfer = ComposeLetter(Seal(queued, false, now), queued.message.letter()),
          .messages = {&queued}};
}

Envelope Dispatcher::Seal(Queued& queued, bool can_take, absl::Time now) {
  queue_.MarkLeaving(queued, can_take);
  const v1::OutboxMessage& message = queued.message;
  return {config_, *queued.to,      message.delivery().id(),
          now,     message.alert(), can_take ? TakeToken(message) : ""};
}

void Dispatcher::Fail(Queued& queued, const SendResult& result, absl::Time retry) {
  if (result.IsRefusal()) queue_.NoteRefusal(queued);
  if (result.fault == Fault::kFinal) {
    queue_.GiveUp(queued, v1::DELIVERY_STATE_REFUSED, result.ErrorWithReason());
  } else if (result.may_have_arrived && queued.to->channel == alerting::Channel::kVoice) {
    // Twilio cannot tell a second request from the first, and would ring twice.
    queue_.GiveUp(queued, v1::DELIVERY_STATE_UNCERTAIN, result.ErrorWithReason());
  } else {
    queue_.MarkFailed(queued, result.ErrorWithReason(), retry);
  }
}

void Dispatcher::Finish(const DeliveryJob& job) {
  const absl::Time now = clock_.Now();
  const alerting::Recipient& to = *job.to;
  SendResult result = job.result;
  // An Alertmanager is owed the state of the alerts, however often it refuses.
  if (IsAlertmanager(to) && result.fault == Fault::kFinal) result.fault = Fault::kStanding;
  pacing_.NoteResult(to, result, now);
  health_.NoteAttempt(to, result);

  // The first is the most pressing, and messages that went together are retried together.
  const absl::Time retry = job.messages.empty() ? now
                                                : std::max(RetryTime(job.messages[0]->message, now),
                                                           pacing_.PausedUntil(to));
  for (Queued* queued : job.messages) {
    queued->in_flight = false;
    if (queued->erased) {
      queue_.Cancel(*queued);
    } else if (!IsUnsent(queued->message)) {
      // A callback came first, or it was cancelled meanwhile.
      queue_.Settle(*queued, queued->message.delivery().state());
    } else if (result.error.empty()) {
      queue_.MarkDelivered(*queued);
    } else {
      Fail(*queued, result, retry);
    }
  }
  if (result.error.empty() && IsAlertmanager(to)) FeedOf(to).NoteSuccess(result, now);
}

void Dispatcher::ReportBacklogs() {
  DeliveryHealth::Backlogs backlogs;
  for (const auto& [alert, messages] : queue_.by_alert()) {
    for (const auto& [id, queued] : messages) {
      if (queued.to == nullptr) continue;  // The next round cancels it.
      const v1::DeliveryState state = queued.message.delivery().state();
      if (state == v1::DELIVERY_STATE_WAITING) ++backlogs[queued.to].waiting;
      if (state == v1::DELIVERY_STATE_RETRYING) ++backlogs[queued.to].retrying;
      if (queued.in_flight && clock_.Now() - queued.flight_start > kStalledAfter) {
        backlogs[queued.to].is_stalled = true;
      }
    }
  }
  health_.SetBacklogs(std::move(backlogs), queue_.unrouted_alerts());
}

}  // namespace hearth::server
