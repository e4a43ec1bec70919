// Who is told what, and when. Stateless: the config and an alert's history decide everything, so
// the same question has the same answer after a restart.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "alerting/episodes/casework.h"
#include "alerting/routing/config.h"
#include "hearth/v1/outbox.pb.h"
#include "home/devices/home.h"

namespace hearth::alerting {

// An alert with the homes that it is about: one, or any number for the fleet.
struct Case {
  v1::Alert alert;
  std::vector<std::shared_ptr<const Home>> homes;
};

// Values of Delivery.reason. The others are the kinds of entry, such as "raised".
inline constexpr std::string_view kEscalated = "escalated";
inline constexpr std::string_view kDigest = "digest";
// No route matched. The message has no recipient, and only records that nobody was told.
inline constexpr std::string_view kUnrouted = "unrouted";

// Whether people are told of such an entry: raised, worsened or returned.
bool IsNews(v1::AlertEntryKind kind);
// The index of the last such entry.
int LatestNews(const v1::Alert& alert);

// Open or acknowledged, and not over.
bool NeedsAttention(const v1::Alert& alert);

// The messages that an entry in the alert's history calls for. Their ids depend only on the alert,
// the entry and the recipient.
std::vector<v1::OutboxMessage> PlanMessages(const DeliveryConfig& config, const Case& about,
                                            int entry);

// Whether what has happened since makes an unsent message needless.
bool IsOvertaken(const v1::OutboxMessage& message, const v1::Alert& alert);

// Once monitoring has ended, perhaps because the resident has died, people are sent nothing but a
// carer's word to stand down.
bool IsTactless(const v1::OutboxMessage& message, const Recipient& to, const Case& about);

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

bool IsRouted(const DeliveryConfig& config, const Case& about);

// Those whose urgent safety alerts no route would match, unless their monitoring has ended.
std::vector<std::string> UnroutedResidents(const DeliveryConfig& config,
                                           const std::vector<std::shared_ptr<const Home>>& homes);

// An id that depends on `identity` alone, and shows nothing of it.
std::string MessageId(std::string_view identity);

}  // namespace hearth::alerting
