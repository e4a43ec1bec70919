// What the bridge keeps on disk, in a folder that is private to its owner:
//
//   held/NUMBER.pb      events that the server has not acknowledged, as an IngestEventsRequest
//   held/0-NUMBER.pb    the same for alarms, which go first
//   refused/NUMBER.pb   events that the server will not take
//   active              the sensors that are on or open, one a line
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "base/bell.h"
#include "base/clock.h"
#include "clients/cli/client.h"
#include "hearth/v1/event.pb.h"

namespace hearth::clients {

// One thread may write while another forwards. A kill at any moment leaves it whole.
class Spool {
 public:
  // Creates the folder, and locks it against other bridges.
  static absl::StatusOr<std::unique_ptr<Spool>> Open(const std::filesystem::path& folder);
  ~Spool();

  // The events are on disk when this returns.
  absl::Status Hold(const v1::IngestEventsRequest& batch, bool urgent);

  // Waits up to `wait`, but no longer than until something urgent is held.
  void AwaitUrgent(absl::Duration wait);
  // Whether the last Forward left something urgent behind.
  bool HoldsUrgent() const { return holds_urgent_; }

  // Sends what is held, urgent first and then oldest first, and returns how many events the server
  // took. After an error the rest is still held, unless the error is that the resident withdrew
  // consent. `clock` is the one that timed the events.
  absl::StatusOr<int> Forward(const Client& client, const std::string& resident,
                              const Clock& clock);

  std::set<std::string> LoadActive() const;
  absl::Status SaveActive(const std::set<std::string>& sensors);

 private:
  Spool(std::filesystem::path folder, int lock) : folder_(std::move(folder)), lock_(lock) {}
  absl::StatusOr<std::vector<std::filesystem::path>> ListHeld() const;

  std::filesystem::path folder_;
  int lock_;
  int64_t last_number_ = 0;
  bool holds_urgent_ = false;
  Bell urgent_came_;  // Since Forward last looked.
};

}  // namespace hearth::clients
