// Reads a shared record without holding its lease, and keeps the node's own tables true to it. Not
// thread-safe.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "server/storage/postgres/database.h"
#include "server/storage/postgres/own_tables.h"

namespace hearth::server {

class Follower {
 public:
  struct News {
    // Nothing derived is left: the node was away too long, or last followed another record.
    bool starts_afresh = false;
    std::vector<Batch::Outdating> outdatings;
    // Nothing may be kept as of a later time, since no word is sent of what outdates that.
    absl::Time horizon;
  };

  Follower(Database& database, OwnTables& own, CallOff call_off)
      : database_(database), own_(own), call_off_(std::move(call_off)) {}

  // Has `drop` delete what has been outdated since the last time, and removes all that is derived
  // from erased residents. Fails unless the database has the commit `known`.
  absl::Status Follow(int64_t known, const std::function<absl::Status(const News&, Store&)>& drop);

  // Gives `use` the record at one moment, beside the tables that are recomputed. Only those can be
  // written.
  absl::Status Read(const std::function<absl::Status(Store&)>& use);

 private:
  absl::Status DropAllBut(const std::vector<std::string>& known);

  Database& database_;
  OwnTables& own_;
  const CallOff call_off_;
  std::unique_ptr<Connection> connection_;
  int64_t known_ = 0;
};

// The ids of all residents, in order.
absl::StatusOr<std::vector<std::string>> ResidentsOnRoster(const Store& record);

}  // namespace hearth::server
