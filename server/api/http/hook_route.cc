#include "server/api/http/hook_route.h"

#include "base/json.h"
#include "base/methods.h"
#include "server/api/http/hook_events.h"

namespace hearth::server {
namespace {

class HookExchange : public Exchange {
 public:
  HookExchange(const HttpRequest& request, absl::Time now) : request_(request), now_(now) {}

  absl::StatusOr<bool> Read(google::protobuf::Message& batch) override {
    ASSIGN_OR_RETURN(static_cast<v1::IngestEventsRequest&>(batch), ReadHookEvents(request_, now_));
    return true;
  }
  bool Write(const google::protobuf::Message& response) override {
    response_.body = ToJson(response);
    return true;
  }
  bool IsCancelled() const override { return false; }

  const HttpResponse& response() const { return response_; }

 private:
  const HttpRequest& request_;
  absl::Time now_;
  HttpResponse response_ = {.content_type = "application/json"};
};

// Some hubs cannot set a header. A URL ends up in logs, so it may carry only a token that reads
// nothing.
absl::StatusOr<std::string> HookToken(const Api& api, const HttpRequest& request) {
  const auto in_url = request.query.find("token");
  if (in_url == request.query.end()) return request.token;
  ASSIGN_OR_RETURN(const Caller caller, api.Authenticate(in_url->second));
  if (caller.role() == v1::ROLE_DEVICE) return in_url->second;
  return absl::PermissionDeniedError("only a device's token may go in a URL");
}

}  // namespace

HttpRoute HookRoute(const Api& api, const Clock& clock) {
  return {"/hooks/events", [&](const HttpRequest& request) -> absl::StatusOr<HttpResponse> {
            // Link checkers send HEAD, and that is no movement.
            if (request.method != "GET" && request.method != "POST") {
              return absl::InvalidArgumentError("events come by GET or POST");
            }
            ASSIGN_OR_RETURN(const std::string token, HookToken(api, request));
            HookExchange exchange(request, clock.Now());
            RETURN_IF_ERROR(
                api.Call(MethodTaking(*v1::IngestEventsRequest::descriptor()), token, exchange));
            return exchange.response();
          }};
}

}  // namespace hearth::server
