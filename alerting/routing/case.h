// An alert as delivery sees it, and what its history means for the messages about it.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "alerting/episodes/casework.h"
#include "alerting/episodes/steps.h"
#include "alerting/routing/config.h"
#include "alerting/routing/ladder.h"
#include "hearth/v1/outbox.pb.h"
#include "home/devices/home.h"

namespace hearth::alerting {

// A person from the records to whom the chain has taken an entry of news.
struct Alarmed {
  int entry = 0;
  std::string name;
  v1::Address way;
};

// An alert with the homes that it is about: one, or any number for the fleet.
struct Case {
  v1::Alert alert;
  std::vector<std::shared_ptr<const Home>> homes;
  // By recipient, the residents of whom they must not hear, whatever the routes say.
  std::map<std::string, Names, std::less<>> barred;
  // For an urgent alert: that of each of the homes' teams, if it has anyone on it.
  std::vector<Ladder> ladders;
  // By entry of news, the recipients whose servers refused it.
  std::map<int, Names> refusals;
  // The second contacts to whom it has been sent.
  Names called_on;
  std::vector<Alarmed> alarmed;

  Names Teams() const;
  // Whether someone has taken it for each of these homes, though it may be open for others.
  bool IsTakenForItsTeams() const;

  // Adds to the last three members what became of one of the alert's messages.
  void Note(const v1::OutboxMessage& message);
};

// Values of Delivery.reason. The others are the kinds of entry, such as "raised".
inline constexpr std::string_view kEscalated = "escalated";
inline constexpr std::string_view kDigest = "digest";
// The chain's: its first step, a later one, and any in a later round.
inline constexpr std::string_view kFirstCalled = "first in the chain";
inline constexpr std::string_view kPassedOn = "passed on";
inline constexpr std::string_view kRepeated = "repeated";
// No route matched. The message has no recipient, and only records that nobody was told.
inline constexpr std::string_view kUnrouted = "unrouted";

// The index of the last entry of news.
int LatestNews(const v1::Alert& alert);
// Whether it ends the wait for a second contact.
bool Answers(v1::AlertEntryKind kind);
// Whether this entry is the first since the last news to end or close a pressing alert. Whoever was
// asked to act is told when the need has passed.
bool IsStandDown(const v1::Alert& alert, int entry);
// That, or news.
bool IsForPeople(const v1::Alert& alert, int entry);

// Open or acknowledged, and not over.
bool NeedsAttention(const v1::Alert& alert);

// Whether the message's reader may take the alert: it is pressing, and nobody has answered it
// since.
bool CanBeTakenBy(const v1::OutboxMessage& message, const v1::Alert& alert);

// Whether what has happened since makes an unsent message needless.
bool IsOvertaken(const v1::OutboxMessage& message, const v1::Alert& alert);

// Once monitoring has ended, perhaps because the resident has died, people are sent nothing but a
// carer's word to stand down.
bool IsBarredByEndOfMonitoring(const v1::OutboxMessage& message, const Recipient& to,
                               const Case& about);

}  // namespace hearth::alerting
