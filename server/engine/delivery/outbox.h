// Gets each alert to the people on its routes, at least once. Thread-safe.
//
//   ASSIGN_OR_RETURN(auto outbox, Outbox::Open(backend, config_file));
//   backend.alerts.SetListener(*outbox);
//   outbox->Start();
//
// Messages are written in the same batch as the alert. After that one thread owns them, and gives
// each transfer a thread of its own, so that a destination that hangs holds up no other.
#pragma once

#include <condition_variable>
#include <filesystem>
#include <memory>
#include <mutex>
#include <set>
#include <span>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include "hearth/v1/resident.pb.h"
#include "server/app/backend.h"
#include "server/engine/channels/transport.h"
#include "server/records/alert_book.h"

namespace hearth::server {

class Api;
class DeliveryHealth;
struct DeliveryJob;

class Outbox : public AlertListener {
 public:
  // Call once the residents and alerts are loaded. Without a file there are no routes.
  static absl::StatusOr<std::unique_ptr<Outbox>> Open(Backend& backend,
                                                      const std::filesystem::path& config_file);
  static absl::StatusOr<std::unique_ptr<Outbox>> Open(Backend& backend,
                                                      alerting::DeliveryConfig config, Sender send);
  // Breaks off transfers within about a second. They are tried again after the next start.
  ~Outbox() override;

  // Sends in the background from now on.
  void Start();
  // In place of Start, on a simulated clock: sends all that is due, on this thread.
  void SendDue();

  absl::Status Stage(const v1::Alert& alert, const v1::AlertEntry& entry, Batch& batch) override;
  // A transfer that is under way is finished, and not recorded.
  absl::Status StageRemoval(std::span<const std::string> alerts, Batch& batch) override;
  void Written(bool succeeded) override;
  absl::Status Describe(v1::Alert& alert) const override;

  // Tries once, bypassing the queue. Returns the error, or nothing.
  std::string SendTest(const alerting::Recipient& to, const std::string& route,
                       const std::stop_token& stop);

  const alerting::DeliveryConfig& config() const { return config_; }
  const DeliveryHealth& health() const;

 private:
  struct Parts;
  struct Change;

  Outbox(Backend& backend, alerting::DeliveryConfig config, Sender send);
  std::vector<DeliveryJob> Round();
  void Run(const std::stop_token& stop);
  void Finish(const DeliveryJob& job);
  void Save();

  const Backend backend_;
  const alerting::DeliveryConfig config_;
  const Sender send_;
  const std::unique_ptr<Parts> parts_;

  // These three are guarded by the book's lock.
  std::vector<Change> staged_;
  std::set<std::string> staged_removals_;
  // Holds queue_mutex_ from StageRemoval to Written, so that no record is written in between.
  std::unique_lock<std::mutex> removing_;

  std::mutex queue_mutex_;  // Guards the queue and the dispatcher. Taken before mutex_.
  std::mutex mutex_;
  std::condition_variable_any woken_;
  std::vector<Change> written_;
  std::jthread thread_;
};

void AddDeliveryService(Api& api, Outbox& outbox);

}  // namespace hearth::server
