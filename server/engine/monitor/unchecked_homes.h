// Sees that a person hears of each home whose safety checks keep failing, or whose records are
// damaged. Not thread-safe.
#pragma once

#include <map>
#include <string>

#include "server/derived/status_board.h"
#include "server/engine/alerts/alert_desk.h"

namespace hearth::server {

inline constexpr char kUncheckedKind[] = "NOT_CHECKED";

class UncheckedHomes {
 public:
  UncheckedHomes(const AlertBook& alerts, AlertDesk& desk, StatusBoard& board)
      : alerts_(alerts), desk_(desk), board_(board) {}

  // Takes the outcome of a home's check, and raises or ends its alert. Triage knows at once.
  absl::Status Note(const v1::Resident& resident, const absl::Status& outcome, absl::Time now);
  // Call before each full round: alerts also end with monitoring, and go with an erasure.
  void ReadAlerts();

 private:
  const AlertBook& alerts_;
  AlertDesk& desk_;
  StatusBoard& board_;
  bool has_read_ = false;
  std::map<std::string, std::string> alert_of_;  // By resident.
};

}  // namespace hearth::server
