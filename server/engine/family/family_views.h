// Gathers what a relative is shown, from triage, the interpreter and the day summaries.
// Thread-safe.
#pragma once

#include "hearth/v1/family.pb.h"
#include "server/derived/status_board.h"
#include "server/records/alert_book.h"

namespace hearth::server {

class FamilyViews {
 public:
  FamilyViews(const Clock& clock, const AlertBook& alerts, DaySummaries& summaries,
              StatusBoard& board)
      : clock_(clock), alerts_(alerts), summaries_(summaries), board_(board) {}

  // It never fails: what cannot be read is shown as not being checked.
  v1::FamilyView Of(const HomePtr& home) const;

  // Whether the safety checks have lately run for this resident.
  bool IsChecked(const std::string& resident) const;

 private:
  const Clock& clock_;
  const AlertBook& alerts_;
  DaySummaries& summaries_;
  StatusBoard& board_;
};

}  // namespace hearth::server
