// Keeps one Alertmanager true to the alerts. It is told what holds now, and told again while that
// does. Not thread-safe, and one post is under way at a time.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "server/engine/channels/channels.h"
#include "server/engine/delivery/message_queue.h"

namespace hearth::server {

class AlertmanagerFeed {
 public:
  AlertmanagerFeed(const alerting::DeliveryConfig& config, const alerting::Recipient& to,
                   MessageQueue& queue)
      : config_(config), to_(to), queue_(queue) {}

  // Takes up an alert that is firing there, or with no labels one that should be.
  void Resume(const std::string& alert, const std::string& labels);
  // Takes alerts whose records have been deleted.
  void Forget(const std::set<std::string>& alerts);

  void RepeatNow() { next_repeat_ = absl::InfinitePast(); }
  bool IsRepeatDue(absl::Time now) const { return next_repeat_ <= now; }

  // A post of these notices, and of the rest if that is due. Nothing if there is nothing to say.
  std::optional<Transfer> Compose(std::vector<alerting::Notice> notices, absl::Time now);
  void NoteSuccess(const SendResult& result, absl::Time now);

 private:
  struct Resolve {
    std::string alert;
    AlertmanagerAlert resolved;
    int repeats_left = 0;
  };
  // By alert. Nothing for one that is no longer the recipient's business.
  using Shares = std::map<std::string, std::optional<alerting::Share>>;

  void AddAllFiring(Shares& shares, absl::Time now);
  void AddResolve(const std::string& alert, AlertmanagerAlert resolved);

  const alerting::DeliveryConfig& config_;
  const alerting::Recipient& to_;
  MessageQueue& queue_;
  std::map<std::string, std::string> labels_;  // By alert.
  // Their labels are kept only in memory, until the Alertmanager has been told to resolve them.
  std::set<std::string> erased_;
  std::map<std::string, Resolve> resolves_;  // By labels.
  absl::Time next_repeat_ = absl::InfinitePast();
  // How far its clock is ahead of ours.
  absl::Duration lead_;
  // Of the post that is under way: each alert's labels once it has succeeded.
  std::map<std::string, std::string> posted_;
  bool is_repeating_ = false;
};

}  // namespace hearth::server
