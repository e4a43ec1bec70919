#pragma once

#include "base/clock.h"
#include "server/api/calls/api.h"
#include "server/records/people/details_book.h"

namespace hearth::server {

void AddContactService(Api& api, const Clock& clock, const Residents& residents, DetailsBook& book);

// Stores an edit, and adds what it changed to `changes`, without the way in itself.
absl::StatusOr<v1::Details> EditDetails(DetailsBook& book, const std::string& resident,
                                        const DetailsBook::Change& change,
                                        const std::optional<std::string>& way_in, Changes& changes);

}  // namespace hearth::server
