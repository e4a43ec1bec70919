// Gets each alert to the people on its routes and in its chain, and each letter to its reader: at
// least once, but a call at most once. Thread-safe.
//
// AlertDesk writes messages together with their alert. After that one thread owns them, and gives
// each transfer a thread of its own, so that a destination that hangs holds up no other.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "base/bell.h"
#include "server/engine/channels/transport.h"
#include "server/engine/delivery/dispatcher.h"

namespace hearth::server {

// Its end breaks off transfers within about a second. They are tried again after the next start.
class Outbox {
 public:
  // A change to an alert, with the messages that tell of it.
  struct News {
    std::string alert;
    std::vector<v1::OutboxMessage> messages;
  };

  Outbox(const Clock& clock, Store& store, const Residents& residents, const StaffBook& staff,
         const DetailsBook& details, const AlertBook& alerts, prometheus::Registry& metrics,
         alerting::DeliveryConfig config, Sender send = Send);
  ~Outbox();
  // Call once the residents, staff and alerts are loaded.
  absl::Status Load();
  // Goes on as after a restart with this config, or if that fails with the old one. For the thread
  // that calls Start or SendDue.
  absl::Status Reconfigure(alerting::DeliveryConfig config);

  // Sends in the background from now on.
  void Start();
  // In place of Start, on a simulated clock: sends all that is due, on this thread. For
  // `passed`, see OutboxClock::Advance.
  void SendDue(std::optional<absl::Duration> passed = std::nullopt);

  // The messages that an entry in the alert's history calls for.
  std::vector<v1::OutboxMessage> Plan(const v1::Alert& alert, int entry) const;
  // The teams for which a message's reader can take its alert. Nothing if that is all of it.
  std::optional<alerting::TeamsPart> PartOf(const v1::OutboxMessage& message,
                                            const v1::Alert& alert) const;

  // Takes news that has been written.
  void Wake(std::vector<News> news);
  // Writes a letter together with `batch`, and sends it. If the resident has one with the same key,
  // only `batch` is written. FAILED_PRECONDITION if the config has no way to its reader.
  absl::Status Post(const v1::Letter& letter, Batch batch = {});
  // The same for any number. `batch` goes with the first, so that after a crash nobody hears of
  // what is not on record, and what is on record has been told.
  absl::Status Post(std::span<const v1::Letter> letters, Batch batch);
  // Cancels a letter that has not gone yet, and heeds no key in its call.
  absl::Status Recall(const std::string& resident, const std::string& key);
  // What has become of a letter. NOT_FOUND if there is none.
  absl::StatusOr<v1::Delivery> Posted(const std::string& resident, const std::string& key) const;
  // The config's webhooks that speak to this resident in their home.
  alerting::Names Speakers(const std::string& resident) const;

  // Takes word that a key was pressed in a call. False if the call asked for none, has had one, or
  // is too long ago. NOT_FOUND if there is no such message.
  absl::StatusOr<bool> NoteKey(const std::string& alert, const std::string& id);
  // Takes word of why a call or a text reached nobody. A second time, it changes nothing.
  absl::Status NoteMiss(const std::string& alert, const std::string& id, const std::string& why);

  // Writes `batch` together with the deletion of every record about these alerts. A transfer that
  // is under way is finished, and not recorded. With `erased_resident`, their ties and letters go
  // too.
  absl::Status DeleteMessages(std::set<std::string> alerts, Batch& batch,
                              const std::string& erased_resident = "");
  // See FamilyTies::Confirm. They are told at once of the alerts that need attention.
  absl::StatusOr<alerting::Names> ConfirmRoute(const alerting::Route& route,
                                               const std::string& resident);

  // Tries once, bypassing the queue, under the config of `health`. Returns the error, or nothing.
  std::string SendTest(DeliveryHealth& health, const alerting::Recipient& to,
                       const std::string& route, const std::stop_token& stop);

  // Snapshots: Reconfigure makes new ones.
  std::shared_ptr<const alerting::DeliveryConfig> config() const;
  std::shared_ptr<DeliveryHealth> health() const;

 private:
  struct Setting;
  struct Sending;

  std::shared_ptr<Setting> setting() const;
  void AdvanceClock(std::optional<absl::Duration> passed);
  // What must be known of its jobs after a crash has been saved.
  std::vector<DeliveryJob> Round();
  // Saves what `change` does to a message, and returns its answer.
  absl::StatusOr<bool> Amend(
      const std::string& alert, const std::string& id,
      const std::function<bool(MessageQueue&, MessageQueue::Queued&)>& change);
  void Run(const std::stop_token& stop);
  void Finish(const DeliveryJob& job);
  void Save();
  void SaveQueue() ABSL_EXCLUSIVE_LOCKS_REQUIRED(queue_mutex_);

  const Clock& clock_;
  Store& store_;
  const Residents& residents_;
  const StaffBook& staff_;
  const DetailsBook& details_;
  const AlertBook& alerts_;
  prometheus::Registry& metrics_;
  const Sender send_;

  absl::Mutex queue_mutex_;
  OutboxClock own_clock_ ABSL_GUARDED_BY(queue_mutex_);
  std::unique_ptr<Sending> sending_ ABSL_GUARDED_BY(queue_mutex_);
  bool was_reconfigured_ ABSL_GUARDED_BY(queue_mutex_) = false;
  absl::Time next_unrouted_retry_ ABSL_GUARDED_BY(queue_mutex_) = absl::InfinitePast();
  absl::Time next_letter_sweep_ ABSL_GUARDED_BY(queue_mutex_) = absl::InfinitePast();
  bool saved_ ABSL_GUARDED_BY(queue_mutex_) = true;

  mutable absl::Mutex mutex_ ABSL_ACQUIRED_AFTER(queue_mutex_);
  std::shared_ptr<Setting> setting_ ABSL_GUARDED_BY(mutex_);
  std::vector<News> news_ ABSL_GUARDED_BY(mutex_);
  Bell bell_;
  std::jthread thread_;
};

}  // namespace hearth::server
