#include "server/api/http/session_routes.h"

#include <google/protobuf/struct.pb.h>

#include "base/json.h"
#include "base/status_macros.h"

namespace hearth::server {
namespace {

// Anyone may send one, and parsed it takes tens of times its size.
constexpr size_t kLargestSignIn = 4096;

absl::Status CheckSender(const HttpRequest& request) {
  if (request.is_from_own_page) return absl::OkStatus();
  return absl::PermissionDeniedError("this needs a POST with the header \"X-Hearth-Request: 1\"");
}

absl::StatusOr<HttpResponse> SignIn(const Tokens& tokens, Sessions& sessions, AuditTrail& audit,
                                    const HttpRequest& request) {
  RETURN_IF_ERROR(CheckSender(request));
  google::protobuf::Struct form;
  if (request.body.size() > kLargestSignIn || !FromJson(request.body, form).ok()) {
    return absl::InvalidArgumentError("send JSON with a name and a password, or with a token");
  }
  const auto field = [&](const char* key) { return (*form.mutable_fields())[key].string_value(); };
  std::string name = field("name");
  absl::Status status;
  if (field("token").empty()) {
    status = sessions.CheckPassword(name, field("password"));
  } else {
    ASSIGN_OR_RETURN(const v1::Token token, tokens.Authenticate(field("token")));
    name = token.name();
  }
  // An unknown name may be a password that was typed in the wrong box.
  if (!absl::IsResourceExhausted(status) && tokens.Find(name)) {
    audit.Record({.caller = name, .method = "SignIn", .outcome = status.code()});
  }
  RETURN_IF_ERROR(status);
  ASSIGN_OR_RETURN(std::string session, sessions.Begin(name));
  ASSIGN_OR_RETURN(const v1::Token caller, sessions.Authenticate(session));
  return HttpResponse{"application/json", ToJson(caller) + "\n", std::move(session)};
}

}  // namespace

std::vector<HttpRoute> SessionRoutes(const Tokens& tokens, Sessions& sessions, AuditTrail& audit) {
  return {{"/session", [&](const HttpRequest& r) { return SignIn(tokens, sessions, audit, r); }},
          {"/session/end", [&](const HttpRequest& request) -> absl::StatusOr<HttpResponse> {
             RETURN_IF_ERROR(CheckSender(request));
             sessions.End(request.token);
             return HttpResponse{"application/json", "{}\n", ""};
           }}};
}

}  // namespace hearth::server
