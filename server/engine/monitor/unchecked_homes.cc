#include "server/engine/monitor/unchecked_homes.h"

#include <array>

#include "base/status_macros.h"

namespace hearth::server {
namespace {

// Damage does not pass. Any other failure has until the next full round to do so.
constexpr absl::Duration kLongestPassingFailure = absl::Minutes(5);
// A fault that touches more homes is one matter, which these have told. Triage lists them all.
constexpr size_t kMostUncheckedAlerts = 100;

}  // namespace

void UncheckedHomes::ReadAlerts() {
  has_read_ = true;
  alert_of_.clear();
  alerts_.VisitCurrent([&](const AlertBook::Brief& brief) {
    if (brief.detector == kUncheckedKind) alert_of_[brief.resident] = std::to_string(brief.number);
  });
}

absl::Status UncheckedHomes::Note(const v1::Resident& resident, const absl::Status& outcome,
                                  absl::Time now) {
  if (absl::IsNotFound(outcome)) return absl::OkStatus();  // Just erased.
  if (!has_read_) ReadAlerts();
  const Trouble trouble = board_.NoteCheck(resident.id(), outcome, now);
  const auto alert = alert_of_.find(resident.id());
  alerting::EpisodeStep step;
  if (alert != alert_of_.end()) {
    if (trouble.Any()) return absl::OkStatus();
    step = {v1::ALERT_ENTRY_KIND_ENDED, alert->second, {.summary = "The checks run again."}};
  } else if (alert_of_.size() < kMostUncheckedAlerts &&
             (trouble.is_damaged ||
              now - trouble.failing_since.value_or(now) >= kLongestPassingFailure)) {
    step.finding = {.category = v1::ALERT_CATEGORY_EQUIPMENT,
                    .kind = kUncheckedKind,
                    .severity = v1::ALERT_SEVERITY_URGENT,
                    .summary = trouble.Describe()};
  } else {
    return absl::OkStatus();
  }
  RETURN_IF_ERROR(desk_.Report(&resident, std::array{step}));
  ReadAlerts();
  return absl::OkStatus();
}

}  // namespace hearth::server
