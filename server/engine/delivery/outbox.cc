#include "server/engine/delivery/outbox.h"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <chrono>
#include <list>
#include <set>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "alerting/routing/message_plan.h"
#include "base/status_macros.h"
#include "base/times.h"
#include "server/engine/channels/twilio.h"
#include "server/engine/delivery/chain_keeper.h"
#include "server/engine/delivery/letters.h"
#include "server/records/stored_messages.h"

namespace hearth::server {
namespace {

// A new message or a result wakes the thread at once. This is how late a held one may be.
constexpr absl::Duration kOutboxTick = absl::Milliseconds(250);
constexpr absl::Duration kUnroutedRetry = absl::Seconds(30);
// Long enough to look into why one did not arrive.
constexpr absl::Duration kLettersKept = absl::Hours(30 * 24);
constexpr absl::Duration kLetterSweep = absl::Hours(24);

void LogOutboxFault(const absl::Status& status) {
  if (!status.ok()) spdlog::error("The outbox cannot use the store: {}", status.ToString());
}

}  // namespace

// What follows from one config, and any thread may use.
struct Outbox::Setting {
  Setting(const Outbox& outbox, alerting::DeliveryConfig given)
      : config(std::move(given)),
        ties(outbox.store_, outbox.residents_, config),
        health(outbox.clock_, outbox.residents_, outbox.staff_, ties, config, outbox.metrics_),
        cases(outbox.clock_, outbox.residents_, outbox.staff_, outbox.details_, ties, config) {}

  const alerting::DeliveryConfig config;
  FamilyTies ties;
  DeliveryHealth health;
  const CaseReader cases;
};

// The messages on their way under one setting.
struct Outbox::Sending {
  Sending(const Outbox& outbox, const OutboxClock& clock, std::shared_ptr<Setting> given)
      : setting(std::move(given)),
        queue(clock, outbox.store_, outbox.alerts_, setting->cases, setting->config),
        dispatcher(clock, outbox.store_, setting->config, queue, setting->health),
        chain(clock, outbox.alerts_, setting->config, queue) {}

  absl::Status Load() {
    RETURN_IF_ERROR(setting->ties.Load());
    RETURN_IF_ERROR(dispatcher.Load());
    dispatcher.ReportBacklogs();
    return absl::OkStatus();
  }

  const std::shared_ptr<Setting> setting;
  MessageQueue queue;
  Dispatcher dispatcher;
  ChainKeeper chain;
};

Outbox::Outbox(const Clock& clock, Store& store, const Residents& residents, const StaffBook& staff,
               const DetailsBook& details, const AlertBook& alerts, prometheus::Registry& metrics,
               alerting::DeliveryConfig config, Sender send)
    : clock_(clock),
      store_(store),
      residents_(residents),
      staff_(staff),
      details_(details),
      alerts_(alerts),
      metrics_(metrics),
      send_(std::move(send)),
      own_clock_(clock),
      setting_(std::make_shared<Setting>(*this, std::move(config))) {
  sending_ = std::make_unique<Sending>(*this, own_clock_, setting_);
}

Outbox::~Outbox() = default;

absl::Status Outbox::Load() {
  const absl::MutexLock lock(&queue_mutex_);
  own_clock_.Advance(std::nullopt);
  return sending_->Load();
}

absl::Status Outbox::Reconfigure(alerting::DeliveryConfig config) {
  const bool was_started = thread_.joinable();
  thread_ = {};
  const absl::Cleanup go_on = [&] {
    if (was_started) Start();
  };
  const absl::MutexLock queue_lock(&queue_mutex_);
  RETURN_IF_ERROR(sending_->queue.Save());
  auto next = std::make_unique<Sending>(*this, own_clock_,
                                        std::make_shared<Setting>(*this, std::move(config)));
  RETURN_IF_ERROR(next->Load());
  sending_ = std::move(next);
  was_reconfigured_ = true;
  const absl::MutexLock lock(&mutex_);
  setting_ = sending_->setting;
  return absl::OkStatus();
}

std::shared_ptr<Outbox::Setting> Outbox::setting() const {
  const absl::MutexLock lock(&mutex_);
  return setting_;
}

std::shared_ptr<const alerting::DeliveryConfig> Outbox::config() const {
  const std::shared_ptr<Setting> now = setting();
  return {now, &now->config};
}

std::shared_ptr<DeliveryHealth> Outbox::health() const {
  const std::shared_ptr<Setting> now = setting();
  return {now, &now->health};
}

std::vector<v1::OutboxMessage> Outbox::Plan(const v1::Alert& alert, int entry) const {
  const std::shared_ptr<Setting> now = setting();
  alerting::Case about = now->cases.CaseOf(alert);
  // Without the earlier messages, someone misses word of the end at worst.
  if (alerting::Answers(alert.history(entry).kind())) {
    for (const auto& earlier :
         MessagesAbout(store_, alert.id()).value_or(std::vector<v1::OutboxMessage>())) {
      about.Note(earlier);
    }
  }
  return alerting::PlanMessages(now->config, about, entry);
}

std::optional<alerting::TeamsPart> Outbox::PartOf(const v1::OutboxMessage& message,
                                                  const v1::Alert& alert) const {
  if (!alert.resident().empty()) return std::nullopt;
  const std::shared_ptr<Setting> now = setting();
  const alerting::Case about = now->cases.CaseOf(alert);
  const auto share = alerting::ShareOf(now->config, message, about, clock_.Now());
  if (share && share->whole) return std::nullopt;
  return alerting::TeamsPart{share ? share->about.Teams() : alerting::Names(), about.Teams()};
}

void Outbox::Wake(std::vector<News> news) {
  const absl::MutexLock lock(&mutex_);
  std::ranges::move(news, std::back_inserter(news_));
  bell_.Ring();
}

absl::Status Outbox::Post(const v1::Letter& letter, Batch batch) {
  const absl::MutexLock lock(&queue_mutex_);
  RETURN_IF_ERROR(residents_.Find(letter.resident()).status());
  v1::OutboxMessage message = MessageFor(letter, own_clock_.Now());
  const alerting::Recipient* to = sending_->queue.RecipientOf(message);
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
  sending_->queue.Add(message);
  Wake({});
  return absl::OkStatus();
}

absl::Status Outbox::Post(std::span<const v1::Letter> letters, Batch batch) {
  for (const v1::Letter& letter : letters) RETURN_IF_ERROR(Post(letter, std::exchange(batch, {})));
  return store_.Write(batch);
}

absl::StatusOr<bool> Outbox::Amend(
    const std::string& alert, const std::string& id,
    const std::function<bool(MessageQueue&, MessageQueue::Queued&)>& change) {
  const absl::MutexLock lock(&queue_mutex_);
  ASSIGN_OR_RETURN(MessageQueue::Queued* const queued, sending_->queue.Fetch(alert, id));
  const bool is_changed = change(sending_->queue, *queued);
  SaveQueue();
  sending_->chain.Touch(alert);
  return is_changed;
}

absl::Status Outbox::Recall(const std::string& resident, const std::string& key) {
  const absl::Status status =
      Amend(LettersOf(resident), LetterId(resident, key), [](MessageQueue& queue, auto& queued) {
        queued.message.clear_reply_expire_time();
        if (IsUnsent(queued.message)) queue.Cancel(queued);
        return true;
      }).status();
  return absl::IsNotFound(status) ? absl::OkStatus() : status;
}

absl::StatusOr<v1::Delivery> Outbox::Posted(const std::string& resident,
                                            const std::string& key) const {
  ASSIGN_OR_RETURN(const v1::OutboxMessage message,
                   StoredMessage(store_, LettersOf(resident), LetterId(resident, key)));
  return message.delivery();
}

alerting::Names Outbox::Speakers(const std::string& resident) const {
  const std::shared_ptr<Setting> now = setting();
  return SpeakersOf(now->config, resident, now->ties.BarredFrom(resident));
}

absl::StatusOr<bool> Outbox::NoteKey(const std::string& alert, const std::string& id) {
  return Amend(alert, id, [&](MessageQueue& queue, MessageQueue::Queued& queued) {
    v1::OutboxMessage& message = queued.message;
    if (message.answered() || FromProto(message.reply_expire_time()) <= clock_.Now()) return false;
    message.set_answered(true);
    if (message.delivery().state() != v1::DELIVERY_STATE_DELIVERED) queue.MarkDelivered(queued);
    return true;
  });
}

absl::Status Outbox::NoteMiss(const std::string& alert, const std::string& id,
                              const std::string& why) {
  return Amend(alert, id,
               [&](MessageQueue& queue, MessageQueue::Queued& queued) {
                 const v1::OutboxMessage& message = queued.message;
                 if (message.answered() ||
                     message.delivery().state() == v1::DELIVERY_STATE_NOT_REACHED ||
                     (why == kNoKeyPressed && !message.has_reply_expire_time())) {
                   return false;
                 }
                 queue.NoteRefusal(queued);
                 queue.GiveUp(queued, v1::DELIVERY_STATE_NOT_REACHED, why);
                 return true;
               })
      .status();
}

absl::Status Outbox::DeleteMessages(std::set<std::string> alerts, Batch& batch,
                                    const std::string& erased_resident) {
  if (!erased_resident.empty()) alerts.insert(LettersOf(erased_resident));
  const absl::MutexLock queue_lock(&queue_mutex_);
  RETURN_IF_ERROR(DeleteRecordsAbout(store_, alerts, batch));
  RETURN_IF_ERROR(erased_resident.empty() ? store_.Write(batch)
                                          : sending_->setting->ties.Erase(erased_resident, batch));
  if (!alerts.empty()) sending_->dispatcher.Forget(alerts);
  const absl::MutexLock lock(&mutex_);
  std::erase_if(news_, [&](const News& news) { return alerts.contains(news.alert); });
  return absl::OkStatus();
}

absl::StatusOr<alerting::Names> Outbox::ConfirmRoute(const alerting::Route& route,
                                                     const std::string& resident) {
  const absl::MutexLock lock(&queue_mutex_);
  ASSIGN_OR_RETURN(alerting::Names freed, sending_->setting->ties.Confirm(route, resident));
  if (!freed.empty()) LogOutboxFault(sending_->queue.RerouteAll());
  return freed;
}

std::string Outbox::SendTest(DeliveryHealth& health, const alerting::Recipient& to,
                             const std::string& route, const std::stop_token& stop) {
  const absl::Time now = clock_.Now();
  const std::string id =
      alerting::MessageId(fmt::format("test/{}/{}/{}", absl::ToUnixNanos(now), route, to.name));
  const SendResult result = send_(ComposeTest({health.config(), to, id, now}, route), stop);
  if (to.is_in_config && !stop.stop_requested()) health.NoteAttempt(to, result);
  return result.ErrorWithReason();
}

void Outbox::AdvanceClock(std::optional<absl::Duration> passed) {
  const absl::MutexLock lock(&queue_mutex_);
  const absl::Duration jump = own_clock_.Advance(passed);
  if (jump == absl::ZeroDuration()) return;
  next_unrouted_retry_ = absl::InfinitePast();
  LogOutboxFault(sending_->dispatcher.NoteJumpOfClock(jump));
}

std::vector<DeliveryJob> Outbox::Round() {
  const absl::MutexLock queue_lock(&queue_mutex_);
  std::vector<News> changes;
  {
    const absl::MutexLock lock(&mutex_);
    changes.swap(news_);
  }
  for (const News& change : changes) {
    // It may have been planned under the config before.
    LogOutboxFault(was_reconfigured_ ? sending_->queue.AdmitStored(change.alert)
                                     : sending_->queue.Admit(change.alert, change.messages));
    sending_->chain.Touch(change.alert);
  }
  LogOutboxFault(sending_->setting->ties.TieNewResidents());
  LogOutboxFault(sending_->queue.CallOnSecondContacts());
  LogOutboxFault(sending_->chain.TakeDueSteps());
  if (const absl::Time now = own_clock_.Now(); now >= next_unrouted_retry_) {
    next_unrouted_retry_ = now + kUnroutedRetry;
    LogOutboxFault(sending_->queue.RetryUnrouted());
  }
  if (const absl::Time now = own_clock_.Now(); now >= next_letter_sweep_) {
    next_letter_sweep_ = now + kLetterSweep;
    LogOutboxFault(DeleteOldLetters(store_, now - kLettersKept, sending_->queue.batch()));
  }
  std::vector<DeliveryJob> jobs = sending_->dispatcher.TakeDue();
  SaveQueue();
  return jobs;
}

void Outbox::Finish(const DeliveryJob& job) {
  const absl::MutexLock lock(&queue_mutex_);
  sending_->dispatcher.Finish(job);
  for (const MessageQueue::Queued* queued : job.messages) {
    if (queued->message.refused()) sending_->chain.Touch(queued->message.alert());
  }
}

void Outbox::Save() {
  const absl::MutexLock lock(&queue_mutex_);
  SaveQueue();
}

// Sending goes on when the disk is full. What could not be recorded is sent again after a restart.
void Outbox::SaveQueue() {
  const absl::Status status = sending_->queue.Save();
  if (std::exchange(saved_, status.ok())) LogOutboxFault(status);
  sending_->dispatcher.ReportBacklogs();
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
  health()->WarnOfRoutes();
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
        bell_.Ring();
      });
    }

    bell_.Hear(kOutboxTick);
    mutex_.Lock();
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
