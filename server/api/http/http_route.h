// An HTTP endpoint beside the JSON form of the API.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace hearth::server {

struct HttpRequest {
  std::string method;
  std::string path;
  std::multimap<std::string, std::string> query;
  std::string_view body;
  // From the Authorization header (Bearer, or Basic's password), or else from the cookie if the
  // request is from our own page. Unchecked.
  std::string token;
  // A POST with X-Hearth-Request, which a browser lets no other site send.
  bool is_from_own_page = false;
  // X-Twilio-Signature. Unchecked.
  std::string signature;
};

struct HttpResponse {
  std::string content_type;
  std::string body;
  // Sets the cookie, or if empty removes it. It is the session's, or that of the relative's page
  // which the request names.
  std::optional<std::string> session;
  // Lets browsers keep it. Only for what is public.
  bool never_changes = false;
  // The body as gzip, if that was made ahead. It is sent to clients that accept it.
  std::string_view gzipped;
  int status = 200;
  // Lets the scripts of other sites read it. Only for what needs no cookie.
  bool is_for_any_site = false;
};

struct HttpRoute {
  // Matches this path, and those below it if it ends in "/". The longest match wins.
  std::string path;
  // An error is sent as JSON, with the HTTP status that matches its code.
  std::function<absl::StatusOr<HttpResponse>(const HttpRequest&)> handle;
  // Whether those who may edit can send it files. Any other body is refused past 1 MB, unpacked.
  bool takes_uploads = false;
};

}  // namespace hearth::server
