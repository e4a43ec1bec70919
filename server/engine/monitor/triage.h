// Where each resident stands, and why.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hearth/v1/caseload.pb.h"
#include "server/derived/status_board.h"
#include "server/records/alert_book.h"

namespace hearth::server {

// Worst first.
enum class Standing {
  kAlarm,
  kUrgentSafetyAlert,
  kUnseenAlert,  // An urgent equipment alert, of the home or of the fleet.
  kNotChecked,
  kNoData,
  kSafetyWarning,  // Any other safety alert. Worse could be hidden in a home that cannot be seen.
  kNoMovement,
  kNotEvaluated,
  kQuietenedAlert,  // A safety alert that is snoozed, or an urgent one closed as real that goes on.
  kLesserAlert,     // Of behaviour or equipment.
  kQuietenedLesserAlert,  // Any other that is snoozed, or a safety warning closed as real.
  kLearning,
  kAway,
  kFine,
  kNotMonitored,
};

struct Triaged {
  HomePtr home;
  ResidentStatus status;
  Standing standing = Standing::kFine;
  // The resident's alerts whose episodes last, the worst first.
  std::vector<AlertBook::Brief> alerts;
  bool in_fleet_outage = false;

  v1::CaseState State() const;
  // It needs attention, but comes after every home that cannot be seen and every safety alert.
  bool CanWait() const;
  // The alert that the standing comes from, if it does. It may be closed.
  const AlertBook::Brief* LeadingAlert() const;
};

struct Triage {
  std::vector<Triaged> residents;  // In the order of their ids.
  std::vector<v1::Alert> fleet_alerts;
};

// `homes` are in the order of their ids.
absl::StatusOr<Triage> TriageOf(std::vector<HomePtr> homes, absl::Time now, const AlertBook& book,
                                StatusBoard& board);

// Where an alert whose episode lasts puts its resident.
Standing StandingOfAlert(const AlertBook::Brief& alert);

// The one order of such alerts: by standing, then those that nobody has taken up, the more severe
// and the older.
bool IsWorseAlert(const AlertBook::Brief& a, const AlertBook::Brief& b);
// The same order, of residents.
bool IsWorse(const Triaged& a, const Triaged& b);

}  // namespace hearth::server
