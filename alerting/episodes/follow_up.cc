#include "alerting/episodes/follow_up.h"

#include <fmt/core.h>

#include <algorithm>

#include "alerting/episodes/casework.h"
#include "alerting/episodes/steps.h"
#include "base/status_macros.h"
#include "base/times.h"

namespace hearth::alerting {
namespace {

// Time to ring round, or to get to the home.
constexpr absl::Duration kLeftAfter = absl::Minutes(30);

std::string InWords(const v1::LogAttemptRequest& request) {
  const std::string whom = request.whom().empty() ? "the resident" : request.whom();
  switch (request.result()) {
    case v1::ATTEMPT_RESULT_SPOKE:
      return fmt::format("Spoke to {}.", whom);
    case v1::ATTEMPT_RESULT_NO_ANSWER:
      return fmt::format("Rang {}: no answer.", whom);
    case v1::ATTEMPT_RESULT_LEFT_MESSAGE:
      return fmt::format("Left a message for {}.", whom);
    case v1::ATTEMPT_RESULT_GOING:
      return request.whom().empty() ? "Going to the home." : whom + " is going to the home.";
    default:
      return "";
  }
}

}  // namespace

absl::Status LogAttempt(const v1::LogAttemptRequest& request, const std::string& author,
                        absl::Time now, v1::Alert& alert) {
  const std::string words = InWords(request);
  if (words.empty()) {
    return absl::InvalidArgumentError("give a result: spoke, no answer, left message or going");
  }
  // It is a note in all but its kind, and so has a note's limits.
  v1::WorkAlertRequest note;
  note.set_note(words);
  if (alert.state() == v1::ALERT_STATE_OPEN) note.set_acknowledge(true);
  RETURN_IF_ERROR(Work(note, author, now, alert));
  alert.mutable_history()->rbegin()->set_kind(v1::ALERT_ENTRY_KIND_ATTEMPT);
  return absl::OkStatus();
}

void ReturnIfLeft(absl::Time now, v1::Alert& alert) {
  const bool is_taken = alert.state() == v1::ALERT_STATE_ACKNOWLEDGED ||
                        (alert.state() == v1::ALERT_STATE_OPEN && !TeamsThatTook(alert).empty());
  if (!is_taken || alert.severity() != v1::ALERT_SEVERITY_URGENT) return;
  const auto last =
      std::find_if(alert.history().rbegin(), alert.history().rend(),
                   [](const v1::AlertEntry& entry) { return !entry.author().empty(); });
  // What lies well ahead was dated by a wrong clock, and is not waited for.
  if (last == alert.history().rend() ||
      absl::AbsDuration(now - FromProto(last->time())) < kLeftAfter) {
    return;
  }
  alert.set_state(v1::ALERT_STATE_OPEN);
  AddEntry(alert, v1::ALERT_ENTRY_KIND_RETURNED, now,
           fmt::format("This was acknowledged, but it has not ended, and nothing has been recorded "
                       "for {} minutes.",
                       absl::ToInt64Minutes(kLeftAfter)));
}

}  // namespace hearth::alerting
