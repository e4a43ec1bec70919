// Deletes what is older than the operator wants to keep.
#pragma once

#include "server/derived/status_board.h"
#include "server/engine/alerts/alert_desk.h"
#include "server/engine/asking/questioner.h"
#include "server/records/audit_trail.h"
#include "server/records/import_log.h"

namespace hearth::server {

// The baseline and the four weeks that are compared with it, and a week to spare.
inline constexpr int kFewestKeptDays = 120;

// Deletes events, derived data, questions, ended alerts and audit entries from over `days` ago.
absl::Status DeleteOldData(int days, absl::Time now, Store& store, const Residents& residents,
                           const EventLog& events, const ImportLog& imports,
                           const AuditTrail& audit, KeptData& kept, const StatusBoard& board,
                           AlertDesk& desk, Questioner& questioner);

}  // namespace hearth::server
