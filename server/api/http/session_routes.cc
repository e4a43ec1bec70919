#include "server/api/http/session_routes.h"

#include "base/json.h"
#include "base/status_macros.h"
#include "server/api/sign_in/loose_json.h"

namespace hearth::server {
namespace {

// Anyone may send one, and parsed it takes tens of times its size. Some providers' codes take 2 KB.
constexpr size_t kLargestSignIn = 8192;

using SessionAnswer = absl::StatusOr<HttpResponse>;

HttpRoute FormRoute(
    std::string path,
    std::function<SessionAnswer(const HttpRequest&, const nlohmann::json&)> handle) {
  return {std::move(path),
          [handle = std::move(handle)](const HttpRequest& request) -> SessionAnswer {
            if (!request.is_from_own_page) {
              return absl::PermissionDeniedError(
                  "this needs a POST with the header \"X-Hearth-Request: 1\"");
            }
            if (request.body.size() <= kLargestSignIn) {
              const nlohmann::json form = ParseLoosely(request.body.empty() ? "{}" : request.body);
              if (form.is_object()) return handle(request, form);
            }
            return absl::InvalidArgumentError("send a small JSON object");
          }};
}

HttpResponse JsonResponse(const nlohmann::json& body) {
  return {"application/json", body.dump() + "\n"};
}

SessionAnswer WithCookie(const Api& api, const std::string& secret) {
  ASSIGN_OR_RETURN(const Caller caller, api.Authenticate(secret));
  return HttpResponse{"application/json", ToJson(caller) + "\n", secret};
}

SessionAnswer SignIn(const Api& api, const Tokens& tokens, SignIns& sign_ins,
                     const nlohmann::json& form) {
  const auto field = [&](const char* name) { return TextMember(form, name); };
  if (Sessions::IsSessionSecret(field("session"))) return WithCookie(api, field("session"));
  ASSIGN_OR_RETURN(const v1::Session session,
                   field("token").empty()
                       ? sign_ins.WithPassword(field("name"), field("password"), field("code"))
                       : sign_ins.WithToken(tokens.Authenticate(field("token")), field("code")));
  return WithCookie(api, session.secret());
}

absl::StatusOr<std::shared_ptr<const alerting::OpenIdProvider>> ProviderOf(const Outbox& outbox) {
  if (auto provider = outbox.config()->openid) return provider;
  return absl::NotFoundError("the config file names no OpenID provider");
}

SessionAnswer BeginOpenId(SignIns& sign_ins, OpenId& openid, const Outbox& outbox) {
  ASSIGN_OR_RETURN(const auto provider, ProviderOf(outbox));
  const absl::StatusOr<OpenId::Beginning> begun = openid.Begin(*provider);
  if (!begun.ok()) return sign_ins.WithOpenId(begun.status()).status();
  return JsonResponse({{"url", begun->url}, {"attempt", begun->attempt}});
}

SessionAnswer FinishOpenId(const Api& api, SignIns& sign_ins, OpenId& openid, const Outbox& outbox,
                           const nlohmann::json& form) {
  ASSIGN_OR_RETURN(const auto provider, ProviderOf(outbox));
  ASSIGN_OR_RETURN(
      const v1::Session session,
      sign_ins.WithOpenId(openid.Finish(*provider, TextMember(form, "attempt"),
                                        TextMember(form, "state"), TextMember(form, "code"))));
  return WithCookie(api, session.secret());
}

SessionAnswer KeepRelativesKey(const Api& api, const std::string& key) {
  ASSIGN_OR_RETURN(const Caller caller, api.Authenticate(key));
  if (caller.role() != v1::ROLE_RELATIVE || caller.is_invitation()) {
    return absl::PermissionDeniedError("this is not a relative's key");
  }
  return HttpResponse{"application/json", "{}\n", key};
}

}  // namespace

std::vector<HttpRoute> SessionRoutes(const Api& api, const Tokens& tokens, SignIns& sign_ins,
                                     OpenId& openid, const Outbox& outbox) {
  return {
      FormRoute("/session", [&](auto&, auto& form) { return SignIn(api, tokens, sign_ins, form); }),
      FormRoute("/session/end",
                [&](const HttpRequest& request, auto&) {
                  sign_ins.SignOut(request.token);
                  return HttpResponse{"application/json", "{}\n", ""};
                }),
      FormRoute("/session/ways",
                [&](auto&, auto&) {
                  const auto provider = outbox.config()->openid;
                  return JsonResponse({{"openid", provider ? provider->label : ""}});
                }),
      FormRoute("/session/openid",
                [&](auto&, auto&) { return BeginOpenId(sign_ins, openid, outbox); }),
      FormRoute(
          "/session/openid/finish",
          [&](auto&, auto& form) { return FinishOpenId(api, sign_ins, openid, outbox, form); }),
      FormRoute("/session/family", [&](const HttpRequest& request, auto&) {
        return KeepRelativesKey(api, request.token);
      })};
}

}  // namespace hearth::server
