// Removes all that is held on a resident, from the store's files too. Thread-safe.
#pragma once

#include <functional>
#include <string>

#include "absl/synchronization/mutex.h"
#include "hearth/v1/privacy.pb.h"
#include "server/derived/status_board.h"
#include "server/engine/alerts/alert_desk.h"
#include "server/records/audit_trail.h"
#include "server/records/import_log.h"
#include "server/records/tokens.h"

namespace hearth::server {

class Erasure {
 public:
  Erasure(Store& store, Residents& residents, const EventLog& events, const ImportLog& imports,
          Tokens& tokens, const AuditTrail& audit, KeptData& kept, StatusBoard& board,
          AlertDesk& desk)
      : store_(store),
        residents_(residents),
        events_(events),
        imports_(imports),
        tokens_(tokens),
        audit_(audit),
        kept_(kept),
        board_(board),
        desk_(desk) {}

  // Rewrites the files, if a crash came between an erasure's deletions and that step.
  absl::Status Finish();

  absl::StatusOr<v1::EraseResidentResponse> Erase(const std::string& id);

  // A long scan keeps old files on the disk, so there is no erasure while `scan` runs.
  absl::Status PostponeDuring(const std::function<absl::Status()>& scan);

 private:
  absl::Status Purge(const std::vector<Key>& prefixes);

  Store& store_;
  Residents& residents_;
  const EventLog& events_;
  const ImportLog& imports_;
  Tokens& tokens_;
  const AuditTrail& audit_;
  KeptData& kept_;
  StatusBoard& board_;
  AlertDesk& desk_;
  absl::Mutex mutex_;  // Held throughout an erasure.
  int scans_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace hearth::server
