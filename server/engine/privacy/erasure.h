// Removes all that is held on a resident, from the store's files too. Thread-safe.
#pragma once

#include <shared_mutex>
#include <string>

#include "hearth/v1/privacy.pb.h"
#include "server/derived/sightings.h"
#include "server/records/audit_trail.h"
#include "server/records/tokens.h"

namespace hearth::server {

class Erasure {
 public:
  Erasure(Backend& backend, Tokens& tokens, Sightings& sightings, const AuditTrail& audit)
      : backend_(backend), tokens_(tokens), sightings_(sightings), audit_(audit) {}

  // Rewrites the files, if a crash came between an erasure's deletions and that step.
  absl::Status Finish();

  absl::StatusOr<v1::EraseResidentResponse> Erase(const std::string& id);

  // A long scan keeps old files on the disk, so there is no erasure while this is held.
  std::shared_lock<std::shared_mutex> Postpone() { return std::shared_lock(mutex_); }

 private:
  absl::Status Purge(const std::vector<Key>& prefixes);

  Backend& backend_;
  Tokens& tokens_;
  Sightings& sightings_;
  const AuditTrail& audit_;
  std::mutex turn_mutex_;
  std::shared_mutex mutex_;
};

}  // namespace hearth::server
