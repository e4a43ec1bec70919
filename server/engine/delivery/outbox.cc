#include "server/engine/delivery/outbox.h"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <chrono>
#include <list>
#include <set>
#include <utility>

#include "base/status_macros.h"
#include "server/engine/channels/config_file.h"
#include "server/engine/delivery/dispatcher.h"
#include "server/records/stored_messages.h"

namespace hearth::server {
namespace {

// A new message or a result wakes the thread at once. This is how late a held one may be.
constexpr std::chrono::milliseconds kOutboxTick(250);
constexpr absl::Duration kUnroutedRetry = absl::Seconds(30);

void LogOutboxFault(const absl::Status& status) {
  if (!status.ok()) spdlog::error("The outbox cannot use the store: {}", status.ToString());
}

}  // namespace

struct Outbox::Parts {
  Parts(const Backend& backend, const alerting::DeliveryConfig& config)
      : health(backend, config),
        queue(backend, config),
        dispatcher(backend, config, queue, health) {}

  DeliveryHealth health;
  // The rest are guarded by queue_mutex_.
  MessageQueue queue;
  Dispatcher dispatcher;
  absl::Time next_unrouted_retry = absl::InfinitePast();
  bool saved = true;
};

struct Outbox::Change {
  std::string alert;
  std::vector<v1::OutboxMessage> messages;
};

Outbox::Outbox(Backend& backend, alerting::DeliveryConfig config, Sender send)
    : backend_(backend),
      config_(std::move(config)),
      send_(std::move(send)),
      parts_(std::make_unique<Parts>(backend_, config_)) {}

Outbox::~Outbox() = default;

absl::StatusOr<std::unique_ptr<Outbox>> Outbox::Open(Backend& backend,
                                                     const std::filesystem::path& config_file) {
  alerting::DeliveryConfig config;
  if (!config_file.empty()) {
    ASSIGN_OR_RETURN(config, LoadDeliveryConfig(config_file));
  }
  return Open(backend, std::move(config), Send);
}

absl::StatusOr<std::unique_ptr<Outbox>> Outbox::Open(Backend& backend,
                                                     alerting::DeliveryConfig config, Sender send) {
  std::unique_ptr<Outbox> outbox(new Outbox(backend, std::move(config), std::move(send)));
  RETURN_IF_ERROR(outbox->parts_->dispatcher.Load());
  outbox->parts_->dispatcher.ReportBacklogs();
  return outbox;
}

const DeliveryHealth& Outbox::health() const { return parts_->health; }

absl::Status Outbox::Stage(const v1::Alert& alert, const v1::AlertEntry& entry, Batch& batch) {
  const auto found = std::ranges::find(alert.history(), &entry, [](auto& each) { return &each; });
  if (found == alert.history().end()) {
    return absl::InternalError("the outbox was given an entry from outside the alert's history");
  }
  Change change{alert.id(), alerting::PlanMessages(config_, CaseOf(backend_.residents, alert),
                                                   found - alert.history().begin())};
  for (const v1::OutboxMessage& message : change.messages) {
    PutMessage(message, IsUnsent(message), batch);
  }
  staged_.push_back(std::move(change));
  return absl::OkStatus();
}

absl::Status Outbox::StageRemoval(std::span<const std::string> alerts, Batch& batch) {
  if (!removing_) removing_ = std::unique_lock(queue_mutex_);
  staged_removals_.insert(alerts.begin(), alerts.end());
  return DeleteRecordsAbout(backend_.store, staged_removals_, batch);
}

void Outbox::Written(bool succeeded) {
  const std::unique_lock queue_lock = std::move(removing_);
  const std::set<std::string> removed = std::exchange(staged_removals_, {});
  if (succeeded) {
    if (!removed.empty()) parts_->dispatcher.Forget(removed);
    const std::lock_guard lock(mutex_);
    std::ranges::move(staged_, std::back_inserter(written_));
    std::erase_if(written_, [&](const Change& change) { return removed.contains(change.alert); });
    woken_.notify_one();
  }
  staged_.clear();
}

absl::Status Outbox::Describe(v1::Alert& alert) const {
  ASSIGN_OR_RETURN(const auto messages, MessagesAbout(backend_.store, alert.id()));
  // A fleet alert may go to thousands. With 20 errors each, this many fit in a response.
  constexpr size_t kMostDescribed = 400;
  alert.clear_deliveries();
  for (size_t i = messages.size() - std::min(messages.size(), kMostDescribed); i < messages.size();
       ++i) {
    const v1::OutboxMessage& message = messages[i];
    if (message.entry() >= alert.history_size()) break;
    v1::Delivery& delivery = *alert.add_deliveries() = message.delivery();
    // The sending thread may not have seen the latest action yet.
    if (IsUnsent(message) && alerting::IsOvertaken(message, alert)) {
      delivery.set_state(v1::DELIVERY_STATE_CANCELLED);
      delivery.clear_next_attempt_time();
    }
  }
  return absl::OkStatus();
}

std::string Outbox::SendTest(const alerting::Recipient& to, const std::string& route,
                             const std::stop_token& stop) {
  const absl::Time now = backend_.clock.Now();
  const std::string id =
      alerting::MessageId(fmt::format("test/{}/{}/{}", absl::ToUnixNanos(now), route, to.name));
  std::string error = send_(ComposeTest({config_, to, id, now}, route), stop).error;
  if (!stop.stop_requested()) parts_->health.NoteAttempt(to, error);
  return error;
}

std::vector<DeliveryJob> Outbox::Round() {
  const std::lock_guard queue_lock(queue_mutex_);
  std::vector<Change> changes;
  {
    const std::lock_guard lock(mutex_);
    changes.swap(written_);
  }
  for (const Change& change : changes) {
    LogOutboxFault(parts_->queue.Admit(change.alert, change.messages));
  }
  if (const absl::Time now = backend_.clock.Now(); now >= parts_->next_unrouted_retry) {
    parts_->next_unrouted_retry = now + kUnroutedRetry;
    LogOutboxFault(parts_->queue.RetryUnrouted());
  }
  return parts_->dispatcher.TakeDue();
}

void Outbox::Finish(const DeliveryJob& job) {
  const std::lock_guard lock(queue_mutex_);
  parts_->dispatcher.Finish(job);
}

// Sending goes on when the disk is full. What could not be recorded is sent again after a restart.
void Outbox::Save() {
  const std::lock_guard lock(queue_mutex_);
  const absl::Status status = parts_->queue.Save();
  if (std::exchange(parts_->saved, status.ok())) LogOutboxFault(status);
  parts_->dispatcher.ReportBacklogs();
}

void Outbox::SendDue() {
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
  const v1::DeliveryHealth health = parts_->health.Summary();
  for (const std::string& problem : health.problems()) spdlog::warn("{}", problem);
  thread_ = std::jthread([this](const std::stop_token& stop) { Run(stop); });
}

void Outbox::Run(const std::stop_token& stop) {
  struct Flight {
    DeliveryJob job;
    std::jthread thread;
  };
  std::list<Flight> flights;
  std::vector<std::list<Flight>::iterator> landed;  // Guarded by mutex_.

  while (!stop.stop_requested()) {
    for (DeliveryJob& job : Round()) {
      const auto flight = flights.insert(flights.end(), {std::move(job)});
      flight->thread = std::jthread([&, flight] {
        flight->job.result = send_(flight->job.transfer, stop);
        const std::lock_guard lock(mutex_);
        landed.push_back(flight);
        woken_.notify_one();
      });
    }
    Save();

    std::unique_lock lock(mutex_);
    woken_.wait_for(lock, stop, kOutboxTick, [&] { return !written_.empty() || !landed.empty(); });
    const auto finished = std::exchange(landed, {});
    lock.unlock();
    for (const auto flight : finished) {
      if (stop.stop_requested()) break;
      Finish(flight->job);
      flights.erase(flight);
    }
  }
  // A transfer that was broken off is no failure of the destination's.
  for (Flight& flight : flights) {
    flight.thread.join();
    if (flight.job.result.error.empty()) Finish(flight.job);
  }
  Save();
}

}  // namespace hearth::server
