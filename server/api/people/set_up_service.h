#pragma once

#include "server/api/calls/api.h"
#include "server/derived/home_writer.h"
#include "server/records/people/details_book.h"
#include "server/records/people/directory.h"

namespace hearth::server {

void AddSetUpService(Api& api, const Directory& directory, Residents& residents, HomeWriter& writer,
                     DetailsBook& book, Tokens& tokens);

}  // namespace hearth::server
