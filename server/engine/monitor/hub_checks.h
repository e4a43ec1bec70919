// The equipment checks that follow from a home's record and tokens, not from its events: a hub that
// has never connected, one whose clock is wrong, and one whose token expires. Not thread-safe.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "server/engine/alerts/alert_desk.h"
#include "server/records/tokens.h"

namespace hearth::server {

class HubChecks {
 public:
  HubChecks(const Residents& residents, const Tokens& tokens, const AlertBook& alerts,
            AlertDesk& desk)
      : residents_(residents), tokens_(tokens), alerts_(alerts), desk_(desk) {}

  // Call it with each round. One home's failure stops no other; the first is returned.
  absl::Status Run(absl::Time minute);

 private:
  void FollowResidents();
  // Returns whether other homes are concerned than before.
  bool NoteExpiries(absl::Time now);
  void NoteTokens(absl::Time now);
  absl::Status Check(const Home& home, absl::Time now);

  const Residents& residents_;
  const Tokens& tokens_;
  const AlertBook& alerts_;
  AlertDesk& desk_;
  uint64_t residents_version_ = 0;
  absl::Time last_period_ = absl::InfinitePast();
  // Those that may need one of these alerts, or may have one to end.
  std::vector<HomePtr> concerned_;
  // By resident, since when their hub has had a token.
  std::map<std::string, absl::Time> has_token_since_;
  // By resident, a token of their hub's that expires soon, or has expired.
  std::map<std::string, v1::Token> expiring_;
};

}  // namespace hearth::server
