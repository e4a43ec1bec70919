// A resident who is marked as away, and is not back when expected.
#include <fmt/format.h>

#include "alerting/watch/check.h"
#include "alerting/wording/phrases.h"

namespace hearth::alerting {
namespace {

// Journeys and discharges run late.
constexpr double kHoursOfLateReturn = 2;

// Negative before the return is due.
double HoursOverdue(const Situation& situation) {
  return absl::ToDoubleHours(situation.now - situation.absence->expected_return);
}

// Neither a pet nor a neighbour who came and went before they were due stands in for the resident.
bool IsSeenAtHome(const Situation& situation) {
  return situation.back && !situation.HasCompany() &&
         (situation.seen.last_movement >= situation.absence->expected_return ||
          !situation.seen.EndedAtDoor());
}

void FindReturnOverdue(const Situation& situation, std::vector<Finding>& findings) {
  if (!situation.absence) return;
  const double hours = HoursOverdue(situation);
  const double limit = situation.LimitOr(kHoursOfLateReturn);
  if (hours < limit || situation.IsOngoing(kReturnOverdue.kind) || IsSeenAtHome(situation)) return;
  findings.push_back(ResidentFinding(
      nullptr,
      fmt::format("Was expected back{} at {}, and {}. Find out where they "
                  "are, or change the expected return.",
                  situation.absence->in_hospital ? " from hospital" : "",
                  SayTime(situation.state.home(), situation.absence->expected_return),
                  situation.back ? "the movement at home may be someone else's"
                                 : "has not been seen at home"),
      {.measure = "Time since the expected return", .value = hours, .limit = limit}));
}

const char* WhyOverdueReturnIsOver(const Situation& situation, const v1::Alert& alert) {
  if (!situation.absence) return "They are no longer marked as away.";
  if (IsSeenAtHome(situation)) return "There is movement at home.";
  return situation.absence->expected_return > RaisedAt(alert) ? "They are now expected later."
                                                              : nullptr;
}

}  // namespace

const WatchCheck kReturnOverdue{
    .kind = "RETURN_OVERDUE",
    .category = v1::ALERT_CATEGORY_SAFETY,
    .severity = v1::ALERT_SEVERITY_WARNING,
    .runs = Runs::kAlways,
    .find = FindReturnOverdue,
    .why_over = WhyOverdueReturnIsOver,
    .still =
        "Still not back: {length} after they were expected, at {since}. Find out where they are."};

}  // namespace hearth::alerting
