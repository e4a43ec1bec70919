// Removes a team, or merges it into another. Thread-safe.
#pragma once

#include <string>

#include "server/api/calls/api.h"
#include "server/derived/home_writer.h"
#include "server/engine/delivery/outbox.h"
#include "server/records/people/directory.h"

namespace hearth::server {

class TeamRemoval {
 public:
  TeamRemoval(const Residents& residents, const Directory& directory, const Outbox& outbox,
              Tokens& tokens, StaffBook& book, HomeWriter& writer)
      : residents_(residents),
        directory_(directory),
        outbox_(outbox),
        tokens_(tokens),
        book_(book),
        writer_(writer) {}

  absl::StatusOr<v1::DeleteTeamResponse> Run(const Caller& caller,
                                             const v1::DeleteTeamRequest& request,
                                             Changes& changes);

 private:
  v1::DeleteTeamResponse WhatMoves(const std::string& team, const std::string& into) const;
  absl::Status CheckRoutes(const std::string& team, const std::string& into) const;
  absl::Status Move(const std::string& team, const std::string& into,
                    const v1::DeleteTeamResponse& moving);

  const Residents& residents_;
  const Directory& directory_;
  const Outbox& outbox_;
  Tokens& tokens_;
  StaffBook& book_;
  HomeWriter& writer_;
};

}  // namespace hearth::server
