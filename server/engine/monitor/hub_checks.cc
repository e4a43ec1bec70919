#include "server/engine/monitor/hub_checks.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "absl/strings/ascii.h"
#include "alerting/episodes/evidence.h"
#include "alerting/wording/phrases.h"
#include "base/status_macros.h"
#include "base/times.h"
#include "server/records/wrong_clocks.h"

namespace hearth::server {
namespace {

constexpr std::string_view kHubClock = "HUB_CLOCK";
constexpr std::string_view kHubTokenExpiring = "HUB_TOKEN_EXPIRING";
constexpr absl::Duration kHubsCheckedEvery = absl::Minutes(5);
// A token is often made in the office on the day before the hub is installed.
constexpr absl::Duration kTimeToConnect = absl::Hours(24);
// A hub that has just started sets its clock by itself within this.
constexpr absl::Duration kTimeToSetClock = absl::Minutes(10);

std::string DetectorOf(std::string_view kind) { return absl::AsciiStrToLower(std::string(kind)); }

bool IsAwaited(const v1::Resident& resident) {
  return resident.monitoring() == v1::MONITORING_NOT_STARTED;
}

alerting::EpisodeStep RaiseForHub(std::string_view kind, v1::AlertSeverity severity,
                                  std::string summary, std::string measure, absl::Duration length,
                                  absl::Duration limit) {
  v1::Evidence evidence = alerting::MakeEvidence({.measure = std::move(measure),
                                                  .unit = "hours",
                                                  .recent = absl::ToDoubleHours(length),
                                                  .strength = absl::FDivDuration(length, limit)});
  evidence.set_detector(DetectorOf(kind));
  return {.finding = {.category = v1::ALERT_CATEGORY_EQUIPMENT,
                      .kind = std::string(kind),
                      .severity = severity,
                      .summary = std::move(summary),
                      .evidence = {std::move(evidence)}}};
}

std::optional<alerting::EpisodeStep> FindUnconnectedHub(const Home& home, absl::Time since,
                                                        absl::Time now) {
  // After a withdrawal of consent, the hub is awaited from when it was given again.
  const auto& consents = home.resident.consents();
  for (int i = 1; i < consents.size(); ++i) {
    if (consents[i - 1].state() != v1::CONSENT_STATE_WITHDRAWN) continue;
    since = std::max(since, FromProto(consents[i].time()));
  }
  if (now - since < kTimeToConnect) return std::nullopt;
  return RaiseForHub(
      kHubNeverConnected, v1::ALERT_SEVERITY_URGENT,
      fmt::format("The home's hub has sent nothing live in {}, since it was set up at {}. Nobody "
                  "is watching over the resident: check the hub, its connection and its token.",
                  alerting::SayLength(now - since), alerting::SayTime(home, since)),
      "Time without data", now - since, kTimeToConnect);
}

std::optional<alerting::EpisodeStep> FindWrongClock(const Home& home, absl::Time now) {
  for (const auto& [sender, correction] : WrongClocks(home.resident)) {
    if (absl::AbsDuration(now - FromProto(correction->create_time())) < kTimeToSetClock) continue;
    const absl::Duration shift = FromProto(correction->shift());
    const absl::Duration error =
        absl::Floor(absl::AbsDuration(shift) + absl::Seconds(30), absl::Minutes(1));
    return RaiseForHub(
        kHubClock, v1::ALERT_SEVERITY_WARNING,
        fmt::format("The hub's clock is {} {}. Hearth corrects its times, and the resident is "
                    "still watched. Set the clock of \"{}\", or the server's if many homes have "
                    "this alert.",
                    alerting::SayLength(error), shift > absl::ZeroDuration() ? "slow" : "fast",
                    sender),
        "Error of the hub's clock", error, kClockTolerance);
  }
  return std::nullopt;
}

std::optional<alerting::EpisodeStep> FindExpiry(const Home& home, const v1::Token& token,
                                                absl::Time now) {
  const absl::Time expiry = FromProto(token.expire_time());
  return RaiseForHub(
      kHubTokenExpiring, v1::ALERT_SEVERITY_WARNING,
      fmt::format("The hub's token \"{}\" lasts until {} on {}. From then on its events are "
                  "refused. Have an administrator extend it, or replace it and revoke it.",
                  token.name(), absl::FormatTime("%R", expiry, home.zone),
                  FormatDate(absl::ToCivilDay(expiry, home.zone))),
      "Time until the token expires", std::max(expiry - now, absl::ZeroDuration()),
      kNoticeOfExpiry);
}

}  // namespace

absl::Status HubChecks::Run(absl::Time minute) {
  const absl::Time period = FloorTo(minute, kHubsCheckedEvery);
  const bool is_due = std::exchange(last_period_, period) != period;
  const uint64_t version = residents_.version();
  const bool has_edits = std::exchange(residents_version_, version) != version;
  if (!has_edits && !is_due) return absl::OkStatus();
  if ((is_due && NoteExpiries(minute)) || has_edits) FollowResidents();
  if (concerned_.empty()) return absl::OkStatus();
  NoteTokens(minute);
  absl::Status first_failure;
  for (const HomePtr& home : concerned_) first_failure.Update(Check(*home, minute));
  return first_failure;
}

void HubChecks::FollowResidents() {
  std::set<std::string> alerted;
  alerts_.VisitCurrent([&](const AlertBook::Brief& brief) {
    if (brief.detector == DetectorOf(kHubNeverConnected) ||
        brief.detector == DetectorOf(kHubTokenExpiring)) {
      alerted.insert(brief.resident);
    }
  });
  concerned_ = residents_.List();
  std::erase_if(concerned_, [&](const HomePtr& home) {
    return !IsAwaited(home->resident) && home->resident.clock_corrections().empty() &&
           !alerted.contains(home->resident.id()) && !expiring_.contains(home->resident.id());
  });
}

bool HubChecks::NoteExpiries(absl::Time now) {
  const std::map<std::string, v1::Token> before = std::exchange(expiring_, {});
  for (const v1::Token& token : tokens_.ExpiringBy(now + kNoticeOfExpiry)) {
    if (token.role() != v1::ROLE_DEVICE) continue;
    v1::Token& first = expiring_.try_emplace(token.resident(), token).first->second;
    if (FromProto(token.expire_time()) < FromProto(first.expire_time())) first = token;
  }
  return !std::ranges::equal(before, expiring_,
                             [](const auto& a, const auto& b) { return a.first == b.first; });
}

void HubChecks::NoteTokens(absl::Time now) {
  const std::map<std::string, absl::Time> before = std::exchange(has_token_since_, {});
  for (const v1::Token& token : tokens_.List()) {
    if (token.role() != v1::ROLE_DEVICE) continue;
    absl::Time since = FromProto(token.create_time());
    // One that was made while the clock was ahead counts from when it was first seen here.
    if (const auto seen = before.find(token.resident()); since > now) {
      since = seen == before.end() ? now : seen->second;
    }
    absl::Time& earliest = has_token_since_.try_emplace(token.resident(), since).first->second;
    earliest = std::min(earliest, since);
  }
}

absl::Status HubChecks::Check(const Home& home, absl::Time now) {
  const v1::Resident& resident = home.resident;
  ASSIGN_OR_RETURN(const auto lasting,
                   alerts_.Episodes(resident.id(), absl::InfiniteFuture(), AlertBook::IsNoAlarm));
  std::vector<alerting::EpisodeStep> steps;
  const auto follow = [&](std::string_view kind, const char* why_over, const auto& find) {
    const auto alert = std::ranges::find(lasting, kind, &v1::Alert::kind);
    if (why_over != nullptr && alert != lasting.end()) {
      steps.push_back({v1::ALERT_ENTRY_KIND_ENDED, alert->id(), {.summary = why_over}});
    } else if (why_over == nullptr && alert == lasting.end()) {
      if (std::optional<alerting::EpisodeStep> step = find()) steps.push_back(*std::move(step));
    }
  };
  const auto token = has_token_since_.find(resident.id());
  const bool is_monitored = resident.monitoring() == v1::MONITORING_ON;
  follow(kHubNeverConnected,
         is_monitored                      ? "Monitoring has started."
         : !IsAwaited(resident)            ? "Monitoring was ended."
         : token == has_token_since_.end() ? "The hub's token was revoked."
                                           : nullptr,
         [&] { return FindUnconnectedHub(home, token->second, now); });
  follow(kHubClock,
         !is_monitored                   ? "Monitoring was ended."
         : WrongClocks(resident).empty() ? "The clock is right again."
                                         : nullptr,
         [&] { return FindWrongClock(home, now); });
  const auto expiring = expiring_.find(resident.id());
  follow(kHubTokenExpiring,
         !is_monitored                 ? "Monitoring was ended."
         : expiring == expiring_.end() ? "The token was extended or revoked."
                                       : nullptr,
         [&] { return FindExpiry(home, expiring->second, now); });
  return steps.empty() ? absl::OkStatus() : desk_.Report(&resident, steps);
}

}  // namespace hearth::server
