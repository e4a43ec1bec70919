#include "server/engine/delivery/dispatcher.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>
#include <utility>

#include "base/status_macros.h"
#include "base/times.h"
#include "server/records/stored_messages.h"

namespace hearth::server {
namespace {

// The wait doubles from a second. Nothing is ever given up, so these bound how long a message can
// lag a destination's recovery.
constexpr absl::Duration kLongestPressingBackOff = absl::Seconds(30);
constexpr absl::Duration kLongestBackOff = absl::Minutes(5);
// A mistaken Retry-After must not hold a safety alert for hours.
constexpr absl::Duration kLongestRetryAfter = absl::Minutes(10);

// Mail servers refuse a client that opens many connections. A recipient gets a second one only
// while its server has few, so that one that hangs leaves room for the others. Pressing messages
// have twice the room.
constexpr int kConnectionsPerServer = 8;
constexpr int kSharedConnections = 2;

absl::Duration BackOff(const v1::OutboxMessage& message) {
  return std::min(absl::Seconds(std::exp2(message.failures())),
                  message.pressing() ? kLongestPressingBackOff : kLongestBackOff);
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
    alertmanagers_[&found->second].labels[each.alert()] = each.labels();
  }
  // An alert that an earlier config took away from an Alertmanager fires there again.
  return queue_.Load([&](const alerting::Recipient& to, const std::string& alert) {
    if (IsAlertmanager(to)) alertmanagers_[&to].labels.try_emplace(alert);
  });
}

void Dispatcher::Forget(const std::set<std::string>& alerts) {
  for (const std::string& alert : alerts) queue_.Forget(alert);
  for (auto& [to, firing] : alertmanagers_) {
    firing.erased.insert(alerts.begin(), alerts.end());
    firing.next_repeat = absl::InfinitePast();
    // A Save that failed may still hold their labels.
    for (const std::string& alert : alerts) {
      v1::FiringAlert none;
      none.set_recipient(to->name);
      none.set_alert(alert);
      PutFiring(none, queue_.batch());
    }
  }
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
    std::optional<DeliveryJob> job = MakeJob(to, messages, now);
    if (!job) return;
    ++lanes_[&to].in_flight;
    ++in_flight_by_server_[to.endpoint.server];
    jobs.push_back(*std::move(job));
  };
  for (Queued* queued : due) {
    const alerting::Recipient& to = *queued->to;
    if (!HasRoom(to, queued->message.pressing(), now)) continue;
    if (TravelsTogether(*queued)) {
      start(to, std::exchange(together[&to], {}));
    } else if (!FollowsUnsent(*queued, now)) {
      start(to, {queued});
    }
  }
  for (const auto& [to, firing] : alertmanagers_) {
    if (firing.next_repeat <= now && HasRoom(*to, false, now)) start(*to, {});
  }
  return jobs;
}

std::vector<Dispatcher::Queued*> Dispatcher::DueInOrder(absl::Time now) {
  std::vector<Queued*> due;
  for (auto& [alert, messages] : queue_.by_alert()) {
    for (auto& [id, queued] : messages) {
      if (!queued.in_flight && IsUnsent(queued.message) && NextAttempt(queued.message) <= now) {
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

bool Dispatcher::HasRoom(const alerting::Recipient& to, bool pressing, absl::Time now) {
  const Lane& lane = lanes_[&to];
  // Two transfers to one Alertmanager could cross, and leave it with the older state.
  if (lane.paused_until > now || (lane.in_flight > 0 && IsAlertmanager(to))) return false;
  const int room = lane.in_flight == 0 ? kConnectionsPerServer : kSharedConnections;
  return in_flight_by_server_[to.endpoint.server] < (pressing ? 2 * room : room);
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
    health_.NoteAttempt(*queued.to, status.ToString());
    queue_.MarkFailed(queued, status.ToString(), now + BackOff(queued.message));
    return std::nullopt;
  };
  const absl::StatusOr<alerting::Case> about = queue_.Read(queued.message.alert());
  if (!about.ok()) return fail(about.status());
  if (alerting::IsOvertaken(queued.message, about->alert) ||
      alerting::IsTactless(queued.message, *queued.to, *about)) {
    queue_.Cancel(queued);
    return std::nullopt;
  }
  std::optional<alerting::Share> share = alerting::ShareOf(config_, queued.to->name, *about, now);
  if (!share) {
    const absl::Status rerouted = queue_.Reroute(*about);
    return rerouted.ok() ? std::nullopt : fail(rerouted);
  }
  // A retry keeps quiet hours too.
  if (share->quiet_until > now) {
    queue_.Postpone(queued, share->quiet_until);
    return std::nullopt;
  }
  return alerting::Notice{*std::move(share), queued.message.entry(),
                          queued.message.delivery().reason() == alerting::kEscalated};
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
    job.messages.push_back(queued);
    notices.push_back(*std::move(notice));
  }
  if (IsAlertmanager(to)) {
    ComposeForAlertmanager(job, std::move(notices), now);
    if (job.firing.empty()) return std::nullopt;
  } else if (notices.empty()) {
    return std::nullopt;
  } else if (const v1::OutboxMessage& first = job.messages[0]->message; IsInDigest(first)) {
    job.transfer = ComposeDigest({config_, to, DigestId(job.messages), now}, notices);
  } else {
    job.transfer = ComposeNotice({config_, to, first.delivery().id(), now}, notices[0]);
  }
  return job;
}

void Dispatcher::ComposeForAlertmanager(DeliveryJob& job, std::vector<alerting::Notice> notices,
                                        absl::Time now) {
  Firing& firing = alertmanagers_[job.to];
  std::map<std::string, std::optional<alerting::Share>> shares;
  for (alerting::Notice& notice : notices) {
    const std::string alert = notice.alert().id();
    shares[alert] = std::move(notice.share);
  }
  if (firing.next_repeat <= now) {
    firing.next_repeat = now + kAlertmanagerRepeat;
    std::erase_if(firing.erased, [&](auto& alert) { return !firing.labels.contains(alert); });
    for (const auto& [alert, labels] : firing.labels) {
      if (firing.erased.contains(alert)) {
        shares[alert] = std::nullopt;
        continue;
      }
      const absl::StatusOr<alerting::Case> about = queue_.Read(alert);
      if (about.ok()) shares[alert] = alerting::ShareOf(config_, job.to->name, *about, now);
    }
  }
  std::vector<AlertmanagerUpdate> updates;
  for (auto& [alert, share] : shares) {
    AlertmanagerUpdate& update = updates.emplace_back();
    if (const auto found = firing.labels.find(alert); found != firing.labels.end()) {
      update.labels = found->second;
    }
    if (share) {
      const int entry = alerting::LatestNews(share->about.alert);
      update.notice = {*std::move(share), entry};
    }
    job.firing.emplace_back().set_alert(alert);
  }
  job.transfer = ComposeAlertmanager({config_, *job.to, "", now}, updates);
  for (size_t i = 0; i < updates.size(); ++i) {
    job.firing[i].set_recipient(job.to->name);
    job.firing[i].set_labels(updates[i].labels);
  }
}

void Dispatcher::Finish(const DeliveryJob& job) {
  const absl::Time now = clock_.Now();
  const std::string& error = job.result.error;
  Lane& lane = lanes_[job.to];
  --lane.in_flight;
  --in_flight_by_server_[job.to->endpoint.server];
  health_.NoteAttempt(*job.to, error);
  if (job.result.retry_after > absl::ZeroDuration()) {
    lane.paused_until = now + std::min(job.result.retry_after, kLongestRetryAfter);
  }

  // The first is the most pressing, and messages that went together are retried together.
  const absl::Time retry =
      job.messages.empty() ? now
                           : std::max(now + BackOff(job.messages[0]->message), lane.paused_until);
  for (Queued* queued : job.messages) {
    queued->in_flight = false;
    if (queued->erased) {
      queue_.Cancel(*queued);
    } else if (error.empty()) {
      queue_.MarkDelivered(*queued);
    } else {
      queue_.MarkFailed(*queued, error, retry);
    }
  }
  if (!error.empty()) return;
  for (const v1::FiringAlert& each : job.firing) {
    auto& [labels, erased, next_repeat] = alertmanagers_[job.to];
    if (std::exchange(labels[each.alert()], each.labels()) != each.labels() &&
        !erased.contains(each.alert())) {
      PutFiring(each, queue_.batch());
    }
    if (each.labels().empty()) {
      labels.erase(each.alert());
      erased.erase(each.alert());
    }
  }
}

void Dispatcher::ReportBacklogs() {
  DeliveryHealth::Backlogs backlogs;
  for (const auto& [alert, messages] : queue_.by_alert()) {
    for (const auto& [id, queued] : messages) {
      const v1::DeliveryState state = queued.message.delivery().state();
      if (state == v1::DELIVERY_STATE_WAITING) ++backlogs[queued.to].waiting;
      if (state == v1::DELIVERY_STATE_RETRYING) ++backlogs[queued.to].retrying;
    }
  }
  health_.SetBacklogs(std::move(backlogs), queue_.unrouted_alerts());
}

}  // namespace hearth::server
