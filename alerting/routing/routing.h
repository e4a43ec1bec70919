// Which routes an alert takes, and what each recipient on them may be told. Stateless.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "alerting/routing/case.h"

namespace hearth::alerting {

// Those that match the case, in the order of their names.
std::vector<const Route*> RoutesOf(const DeliveryConfig& config, const Case& about);

// Whether every home of the case that the route covers is one that the recipient must not hear of.
bool IsBarred(const Route& route, std::string_view recipient, const Case& about);

// Whether one of the route's first contacts refused this entry, or without one any.
bool WasRefusedOn(const Route& route, const Case& about, std::optional<int> entry = std::nullopt);

// The zone of the route's quiet hours and digest.
absl::TimeZone ZoneOf(const Route& route, const Case& about);
// When the route's quiet hours end, if they hold the case at `time`; else `time`.
absl::Time QuietUntil(const Route& route, const Case& about, absl::Time time);

// What one recipient may be told of a case.
struct Share {
  // The case, with only the homes that the recipient's routes cover.
  Case about;
  // False if homes were left out. The alert's own sentences then say too much.
  bool whole = true;
  // When the recipient's quiet hours end, if they last at the time asked about; else that time.
  absl::Time quiet_until;
};

// Nothing if no route leads from the case to the recipient.
std::optional<Share> ShareOf(const DeliveryConfig& config, std::string_view recipient,
                             const Case& about, absl::Time now);

// The same for a message's reader. One who is known from the records has the homes of the teams for
// which they are called on.
std::optional<Share> ShareOf(const DeliveryConfig& config, const v1::OutboxMessage& message,
                             const Case& about, absl::Time now);

// Whether a route or the chain leads to anyone.
bool IsRouted(const DeliveryConfig& config, const Case& about);

// Those whose urgent safety alerts no route would match, unless their monitoring has ended.
std::vector<std::string> UnroutedResidents(const DeliveryConfig& config,
                                           const std::vector<std::shared_ptr<const Home>>& homes);

}  // namespace hearth::alerting
