// How a browser gets its cookie, and gives it up. Each is a POST of JSON from our own page.
//
//   /session                {"name", "password"} or {"token"}, with a "code" if one is needed; or
//                           {"session"}, for one that the API has started
//   /session/end
//   /session/ways           answers {"openid": LABEL}, which is empty without a provider
//   /session/openid         answers {"url", "attempt"}
//   /session/openid/finish  {"attempt", "state", "code"}
//   /session/family         puts the relative's key that it comes with into a cookie
#pragma once

#include <vector>

#include "server/api/calls/api.h"
#include "server/api/http/http_route.h"
#include "server/api/sign_in/openid.h"
#include "server/api/sign_in/sign_ins.h"
#include "server/engine/delivery/outbox.h"

namespace hearth::server {

std::vector<HttpRoute> SessionRoutes(const Api& api, const Tokens& tokens, SignIns& sign_ins,
                                     OpenId& openid, const Outbox& outbox);

}  // namespace hearth::server
