// A home that sends heartbeats, and now sends nothing.
#include <fmt/format.h>

#include <algorithm>

#include "alerting/watch/check.h"
#include "alerting/wording/phrases.h"

namespace hearth::alerting {
namespace {

void FindHubOffline(const Situation& situation, std::vector<Finding>& findings) {
  const Contact& contact = situation.known.contact;
  if (!contact.HasPulse()) return;
  // After an outage of the fleet, hubs take a while to find their way back.
  const absl::Time awaited = std::max(contact.last_heard, situation.fleet_outage_until);
  if (situation.now - awaited <= contact.offline_after || situation.IsOngoing(kHubOffline.kind))
    return;
  const absl::Duration length = situation.now - contact.last_heard;
  findings.push_back(ResidentFinding(
      nullptr,
      fmt::format("No data from the home for {}, since {}. Its heartbeats have stopped: check the "
                  "hub, its power and its connection. Until it is back, nobody is watching over "
                  "the resident.",
                  SayLength(length), SayTime(situation.state.home(), contact.last_heard)),
      {.measure = "Time without data",
       .value = absl::ToDoubleHours(length),
       .limit = absl::ToDoubleHours(contact.offline_after)}));
}

const char* WhyHubOutageIsOver(const Situation& situation, const v1::Alert& alert) {
  return situation.known.contact.last_heard >= RaisedAt(alert) ? "Data is arriving again."
                                                               : nullptr;
}

}  // namespace

const WatchCheck kHubOffline{.kind = "HUB_OFFLINE",
                             .category = v1::ALERT_CATEGORY_EQUIPMENT,
                             .severity = v1::ALERT_SEVERITY_URGENT,
                             .runs = Runs::kAlways,
                             .find = FindHubOffline,
                             .why_over = WhyHubOutageIsOver,
                             .still =
                                 "Still no data from the home: {length}, since {since}. Nobody is "
                                 "watching over the resident."};

}  // namespace hearth::alerting
