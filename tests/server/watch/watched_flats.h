// Simulated flats under a real server, whose clock moves five minutes at a time.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tests/server/test_server.h"

namespace hearth::alerting {

struct Flat;

// Safety and equipment alerts, in the order in which they were raised.
class AlertLog {
 public:
  explicit AlertLog(std::vector<v1::Alert> alerts) : alerts_(std::move(alerts)) {}

  const std::vector<v1::Alert>& All() const { return alerts_; }
  std::vector<v1::Alert> OfKind(std::string_view kind) const;
  std::vector<std::string> Kinds() const;
  std::vector<v1::Alert> ongoing() const;

 private:
  std::vector<v1::Alert> alerts_;
};

class WatchedFlats {
 public:
  // Monitoring begins at `start`. The server has every event already, and keeps each from the
  // checks until its time has come, as in a replay.
  WatchedFlats(const std::vector<Flat>& flats, absl::Time start);

  void Send(const Flat& flat);
  void RunUntil(absl::Time end);
  void Edit(int flat, const std::function<void(v1::Resident&)>& edit);
  AlertLog AlertsOf(int flat) const { return About(ids_.at(flat)); }
  AlertLog FleetAlerts() const { return About(""); }

  int size() const { return static_cast<int>(ids_.size()); }
  hearth::testing::TestServer& server() { return server_; }

 private:
  AlertLog About(const std::string& resident) const;

  hearth::testing::TestServer server_;
  std::vector<std::string> ids_;
  absl::Time next_step_;
};

}  // namespace hearth::alerting
