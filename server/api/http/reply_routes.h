// The two routes that must be open to the world, for people to answer a message: Twilio's
// callbacks, and the page behind a message's link. Neither needs a sign-in.
#pragma once

#include <vector>

#include "server/api/http/http_route.h"
#include "server/engine/replies/replies.h"

namespace hearth::server {

std::vector<HttpRoute> ReplyRoutes(Replies& replies, Outbox& outbox);

}  // namespace hearth::server
