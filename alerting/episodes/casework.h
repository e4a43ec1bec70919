// How people's actions change an alert.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "hearth/v1/alert.pb.h"

namespace hearth::alerting {

// A safety alert, or an urgent one such as a home that cannot be seen. Its messages are never held,
// and it cannot be snoozed for long.
bool IsPressing(const v1::Alert& alert);

absl::Duration LongestSnooze(const v1::Alert& alert);

// Whether a person has lately ended it by accepting the change as the new normal.
bool CanUndoAccept(const v1::Alert& alert, absl::Time now);

using TeamNames = std::set<std::string, std::less<>>;

// Of an alert about the fleet: the teams for which someone answers, and all that it is about.
struct TeamsPart {
  TeamNames own;
  TeamNames all;
};

// An action that is already in effect, such as a second acknowledgement, changes nothing. With
// `part`, an acknowledgement takes the alert for those teams, and it stays open until all have.
absl::Status Work(const v1::WorkAlertRequest& request, const std::string& author, absl::Time now,
                  v1::Alert& alert, const std::optional<TeamsPart>& part = std::nullopt);

// The teams for which it has been taken in that way, since its latest news.
TeamNames TeamsThatTook(const v1::Alert& alert);
// Whether those include `teams`, of which there is at least one.
bool IsTakenFor(const TeamNames& teams, const v1::Alert& alert);

// Opens the alert again if its snooze has run out.
void WakeIfDue(absl::Time now, v1::Alert& alert);

// The assignee, or else whoever acknowledged or snoozed the alert since it was last opened.
std::string WhoHas(const v1::Alert& alert);

// When people first dealt with an alert. What has not happened is infinitely far ahead.
struct Response {
  // Or snoozed, closed or accepted, which nobody does without having seen it.
  absl::Time acknowledged_at = absl::InfiniteFuture();
  // Or accepted.
  absl::Time closed_at = absl::InfiniteFuture();
};
Response ResponseTo(const v1::Alert& alert);

// Whether it has happened, and not after the episode's end. An outcome that is given afterwards is
// no response. Each time may be infinitely far ahead.
inline bool WasInTime(absl::Time done_at, absl::Time ended_at) {
  return done_at < absl::InfiniteFuture() && done_at <= ended_at;
}

}  // namespace hearth::alerting
