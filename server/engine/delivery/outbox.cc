#include "server/engine/delivery/outbox.h"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <chrono>
#include <list>
#include <set>
#include <utility>

#include "alerting/routing/message_plan.h"
#include "base/status_macros.h"
#include "base/times.h"
#include "server/engine/channels/twilio.h"
#include "server/records/stored_messages.h"

namespace hearth::server {
namespace {

// A new message or a result wakes the thread at once. This is how late a held one may be.
constexpr absl::Duration kOutboxTick = absl::Milliseconds(250);
constexpr absl::Duration kUnroutedRetry = absl::Seconds(30);
// Long enough to look into why one did not arrive.
constexpr absl::Duration kLettersKept = absl::Hours(30 * 24);
constexpr absl::Duration kLetterSweep = absl::Hours(24);

std::string LetterId(const std::string& resident, const std::string& key) {
  return alerting::MessageId(fmt::format("letter/{}/{}", resident, key));
}

v1::OutboxMessage MessageFor(const v1::Letter& letter, absl::Time now) {
  v1::OutboxMessage message;
  message.set_alert(LettersOf(letter.resident()));
  message.set_pressing(letter.pressing());
  *message.mutable_due_time() = ToProto(now);
  *message.mutable_letter() = letter;
  if (letter.has_to()) *message.mutable_to() = letter.to();
  v1::Delivery& delivery = *message.mutable_delivery();
  delivery.set_id(LetterId(letter.resident(), letter.key()));
  // The log shows this, so it is no name.
  delivery.set_recipient(letter.has_to() ? "a " + letter.to().audience() : letter.recipient());
  delivery.set_reason(letter.type());
  delivery.set_state(v1::DELIVERY_STATE_WAITING);
  return message;
}

void LogOutboxFault(const absl::Status& status) {
  if (!status.ok()) spdlog::error("The outbox cannot use the store: {}", status.ToString());
}

}  // namespace

Outbox::Outbox(const Clock& clock, Store& store, const Residents& residents,
               const AlertBook& alerts, prometheus::Registry& metrics,
               alerting::DeliveryConfig config, Sender send)
    : clock_(clock),
      store_(store),
      residents_(residents),
      config_(std::move(config)),
      send_(std::move(send)),
      ties_(store, residents, config_),
      health_(clock, residents, ties_, config_, metrics),
      own_clock_(clock),
      queue_(own_clock_, store, residents, alerts, ties_, config_),
      dispatcher_(own_clock_, store, config_, queue_, health_) {}

absl::Status Outbox::Load() {
  const absl::MutexLock lock(&queue_mutex_);
  own_clock_.Advance(std::nullopt);
  RETURN_IF_ERROR(ties_.Load());
  RETURN_IF_ERROR(dispatcher_.Load());
  dispatcher_.ReportBacklogs();
  return absl::OkStatus();
}

std::vector<v1::OutboxMessage> Outbox::Plan(const v1::Alert& alert, int entry) const {
  alerting::Case about = CaseOf(residents_, ties_, alert);
  // Without the earlier messages, a second contact misses word of the end at worst.
  if (!alerting::IsNews(alert.history(entry).kind()) && !config_.routes.empty()) {
    for (const auto& earlier :
         MessagesAbout(store_, alert.id()).value_or(std::vector<v1::OutboxMessage>())) {
      about.Note(earlier);
    }
  }
  return alerting::PlanMessages(config_, about, entry);
}

void Outbox::Wake(std::vector<News> news) {
  const absl::MutexLock lock(&mutex_);
  std::ranges::move(news, std::back_inserter(news_));
  woken_ = true;
}

absl::Status Outbox::Post(const v1::Letter& letter, Batch batch) {
  const absl::MutexLock lock(&queue_mutex_);
  RETURN_IF_ERROR(residents_.Find(letter.resident()).status());
  v1::OutboxMessage message = MessageFor(letter, own_clock_.Now());
  const alerting::Recipient* to = queue_.RecipientOf(message);
  if (to == nullptr || to->channel == alerting::Channel::kAlertmanager) {
    return absl::FailedPreconditionError(
        fmt::format("the config file has no way to send {}",
                    letter.has_to() ? "by " + letter.to().channel() : "to " + letter.recipient()));
  }
  message.mutable_delivery()->set_channel(NameOf(to->channel));
  const absl::Status earlier =
      StoredMessage(store_, message.alert(), message.delivery().id()).status();
  if (!absl::IsNotFound(earlier)) return earlier.ok() ? store_.Write(batch) : earlier;
  PutMessage(message, true, batch);
  RETURN_IF_ERROR(store_.Write(batch));
  queue_.Add(message);
  Wake({});
  return absl::OkStatus();
}

absl::Status Outbox::Amend(const std::string& alert, const std::string& id,
                           const std::function<void(MessageQueue::Queued&)>& change) {
  const absl::MutexLock lock(&queue_mutex_);
  RETURN_IF_ERROR(queue_.Amend(alert, id, change));
  SaveQueue();
  return absl::OkStatus();
}

absl::Status Outbox::Recall(const std::string& resident, const std::string& key) {
  const absl::Status status =
      Amend(LettersOf(resident), LetterId(resident, key), [&](MessageQueue::Queued& queued) {
        queue_mutex_.AssertHeld();
        queued.message.clear_reply_expire_time();
        if (IsUnsent(queued.message)) queue_.Cancel(queued);
      });
  return absl::IsNotFound(status) ? absl::OkStatus() : status;
}

absl::StatusOr<v1::Delivery> Outbox::Posted(const std::string& resident,
                                            const std::string& key) const {
  ASSIGN_OR_RETURN(const v1::OutboxMessage message,
                   StoredMessage(store_, LettersOf(resident), LetterId(resident, key)));
  return message.delivery();
}

alerting::Names Outbox::Speakers(const std::string& resident) const {
  const alerting::Names barred = ties_.BarredFrom(resident);
  alerting::Names speakers;
  for (const auto& [route_name, route] : config_.routes) {
    if (!route.residents.contains(resident)) continue;
    for (const std::string& name : route.to) {
      const alerting::Recipient& to = config_.recipients.at(name);
      if (to.channel == alerting::Channel::kWebhook &&
          to.audience == alerting::Audience::kResident && !barred.contains(name)) {
        speakers.insert(name);
      }
    }
  }
  return speakers;
}

absl::StatusOr<bool> Outbox::NoteKey(const std::string& alert, const std::string& id) {
  bool is_heeded = false;
  RETURN_IF_ERROR(Amend(alert, id, [&](MessageQueue::Queued& queued) {
    queue_mutex_.AssertHeld();
    v1::OutboxMessage& message = queued.message;
    if (message.answered() || FromProto(message.reply_expire_time()) <= clock_.Now()) return;
    message.set_answered(true);
    if (message.delivery().state() != v1::DELIVERY_STATE_DELIVERED) queue_.MarkDelivered(queued);
    is_heeded = true;
  }));
  return is_heeded;
}

absl::Status Outbox::NoteMiss(const std::string& alert, const std::string& id,
                              const std::string& why) {
  return Amend(alert, id, [&](MessageQueue::Queued& queued) {
    queue_mutex_.AssertHeld();
    const v1::OutboxMessage& message = queued.message;
    if (message.answered() || message.delivery().state() == v1::DELIVERY_STATE_NOT_REACHED ||
        (why == kNoKeyPressed && !message.has_reply_expire_time())) {
      return;
    }
    queue_.NoteRefusal(queued);
    queue_.GiveUp(queued, v1::DELIVERY_STATE_NOT_REACHED, why);
  });
}

absl::Status Outbox::DeleteMessages(std::set<std::string> alerts, Batch& batch,
                                    const std::string& erased_resident) {
  if (!erased_resident.empty()) alerts.insert(LettersOf(erased_resident));
  const absl::MutexLock queue_lock(&queue_mutex_);
  RETURN_IF_ERROR(DeleteRecordsAbout(store_, alerts, batch));
  RETURN_IF_ERROR(erased_resident.empty() ? store_.Write(batch)
                                          : ties_.Erase(erased_resident, batch));
  if (!alerts.empty()) dispatcher_.Forget(alerts);
  const absl::MutexLock lock(&mutex_);
  std::erase_if(news_, [&](const News& news) { return alerts.contains(news.alert); });
  return absl::OkStatus();
}

absl::StatusOr<alerting::Names> Outbox::ConfirmRoute(const alerting::Route& route,
                                                     const std::string& resident) {
  const absl::MutexLock lock(&queue_mutex_);
  ASSIGN_OR_RETURN(alerting::Names freed, ties_.Confirm(route, resident));
  if (!freed.empty()) LogOutboxFault(queue_.RerouteAll());
  return freed;
}

std::string Outbox::SendTest(const alerting::Recipient& to, const std::string& route,
                             const std::stop_token& stop) {
  const absl::Time now = clock_.Now();
  const std::string id =
      alerting::MessageId(fmt::format("test/{}/{}/{}", absl::ToUnixNanos(now), route, to.name));
  const SendResult result = send_(ComposeTest({config_, to, id, now}, route), stop);
  if (!stop.stop_requested()) health_.NoteAttempt(to, result);
  return result.ErrorWithReason();
}

void Outbox::AdvanceClock(std::optional<absl::Duration> passed) {
  const absl::MutexLock lock(&queue_mutex_);
  const absl::Duration jump = own_clock_.Advance(passed);
  if (jump == absl::ZeroDuration()) return;
  next_unrouted_retry_ = absl::InfinitePast();
  LogOutboxFault(dispatcher_.NoteJumpOfClock(jump));
}

std::vector<DeliveryJob> Outbox::Round() {
  const absl::MutexLock queue_lock(&queue_mutex_);
  std::vector<News> changes;
  {
    const absl::MutexLock lock(&mutex_);
    changes.swap(news_);
  }
  for (const News& change : changes) {
    LogOutboxFault(queue_.Admit(change.alert, change.messages));
  }
  LogOutboxFault(ties_.TieNewResidents());
  LogOutboxFault(queue_.CallOnSecondContacts());
  if (const absl::Time now = own_clock_.Now(); now >= next_unrouted_retry_) {
    next_unrouted_retry_ = now + kUnroutedRetry;
    LogOutboxFault(queue_.RetryUnrouted());
  }
  if (const absl::Time now = own_clock_.Now(); now >= next_letter_sweep_) {
    next_letter_sweep_ = now + kLetterSweep;
    LogOutboxFault(DeleteOldLetters(store_, now - kLettersKept, queue_.batch()));
  }
  std::vector<DeliveryJob> jobs = dispatcher_.TakeDue();
  SaveQueue();
  return jobs;
}

void Outbox::Finish(const DeliveryJob& job) {
  const absl::MutexLock lock(&queue_mutex_);
  dispatcher_.Finish(job);
}

void Outbox::Save() {
  const absl::MutexLock lock(&queue_mutex_);
  SaveQueue();
}

// Sending goes on when the disk is full. What could not be recorded is sent again after a restart.
void Outbox::SaveQueue() {
  const absl::Status status = queue_.Save();
  if (std::exchange(saved_, status.ok())) LogOutboxFault(status);
  dispatcher_.ReportBacklogs();
}

void Outbox::SendDue(std::optional<absl::Duration> passed) {
  AdvanceClock(passed);
  // A round that reroutes a message has no job for it until the next.
  for (int idle_rounds = 0; idle_rounds < 2; ++idle_rounds) {
    for (DeliveryJob& job : Round()) {
      job.result = send_(job.transfer, {});
      Finish(job);
      idle_rounds = -1;
    }
    Save();
  }
}

void Outbox::Start() {
  health_.WarnOfRoutes();
  thread_ = std::jthread([this](const std::stop_token& stop) { Run(stop); });
}

void Outbox::Run(const std::stop_token& stop) {
  struct Flight {
    DeliveryJob job;
    std::jthread thread;
  };
  std::list<Flight> flights;
  std::vector<std::list<Flight>::iterator> landed;  // Guarded by mutex_.
  const std::stop_callback on_stop(stop, [this] { Wake({}); });
  auto last_advance = std::chrono::steady_clock::now();
  AdvanceClock(std::nullopt);

  while (!stop.stop_requested()) {
    for (DeliveryJob& job : Round()) {
      const auto flight = flights.insert(flights.end(), {std::move(job)});
      flight->thread = std::jthread([&, flight] {
        flight->job.result = send_(flight->job.transfer, stop);
        const absl::MutexLock lock(&mutex_);
        landed.push_back(flight);
        woken_ = true;
      });
    }

    mutex_.LockWhenWithTimeout(absl::Condition(&woken_), kOutboxTick);
    woken_ = false;
    const auto finished = std::exchange(landed, {});
    mutex_.Unlock();
    const auto now = std::chrono::steady_clock::now();
    AdvanceClock(absl::FromChrono(now - std::exchange(last_advance, now)));
    for (const auto flight : finished) {
      if (stop.stop_requested()) break;
      Finish(flight->job);
      flights.erase(flight);
    }
  }
  // A transfer that was broken off is no failure of the destination's. But a call that never left
  // must not pass for one that may have.
  for (Flight& flight : flights) {
    flight.thread.join();
    if (flight.job.result.error.empty() || flight.job.to->channel == alerting::Channel::kVoice) {
      Finish(flight.job);
    }
  }
  Save();
}

}  // namespace hearth::server
