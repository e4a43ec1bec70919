#include "server/api/http/http_server.h"

#include <fmt/core.h>
#include <httplib.h>

#include <atomic>
#include <future>
#include <list>
#include <thread>

#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "server/api/calls/certificate.h"
#include "server/api/calls/declarations.h"
#include "server/api/http/cookies.h"
#include "server/api/http/json_errors.h"
#include "server/api/http/json_exchange.h"
#include "server/api/http/repeated_calls.h"
#include "server/records/secrets.h"

namespace hearth::server {
namespace {

using google::protobuf::MethodDescriptor;

constexpr std::string_view kApiPath = "/api/v1/";
// A connection holds a thread while it is open, so streams may take only some of them.
constexpr size_t kMostConnections = 4096;
constexpr int kMostStreams = 2048;
// Years of one home's events, as an upload. Anything else but a call is a hub's message at most.
constexpr size_t kMostUploadBytes = 256 << 20;
constexpr size_t kMostMessageBytes = 1 << 20;
// Read past a limit, since most clients see a broken pipe and no answer while they are sending.
constexpr size_t kMostExcessBytes = 2 << 20;

// httplib's own pool has a fixed size, which a few slow clients could fill.
class ThreadPerConnection : public httplib::TaskQueue {
 public:
  void enqueue(std::function<void()> serve) override {
    const auto is_done = [](const std::future<void>& connection) {
      return connection.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    };
    while (connections_.remove_if(is_done) == 0 && connections_.size() == kMostConnections) {
      connections_.front().wait_for(std::chrono::milliseconds(10));
    }
    connections_.push_back(std::async(std::launch::async, std::move(serve)));
  }
  void shutdown() override { connections_.clear(); }

 private:
  std::list<std::future<void>> connections_;
};

// Sends the body whole and as it is, which httplib does only for a provider of unstated length. It
// would compress any other with Brotli at its slowest setting, about a second per megabyte, or cut
// it to a Range that it has not checked against the size.
void SetBody(std::string body, const std::string& type, httplib::Response& response) {
  response.set_header("Content-Length", std::to_string(body.size()));
  response.set_content_provider(type, [body = std::move(body)](size_t, httplib::DataSink& sink) {
    const bool is_sent = sink.write(body.data(), body.size());
    sink.done();
    return is_sent;
  });
}

bool AcceptsGzip(const httplib::Request& request) {
  const std::string accepted =
      absl::StrReplaceAll(request.get_header_value("Accept-Encoding"), {{" ", ""}});
  for (absl::string_view coding : absl::StrSplit(accepted, ',')) {
    if (coding == "gzip") return true;
    // A weight of zero is a refusal.
    if (absl::ConsumePrefix(&coding, "gzip;q="))
      return coding.find_first_not_of("0.") != coding.npos;
  }
  return false;
}

}  // namespace

class HttpServer::Engine {
 public:
  Engine(const Api* api, std::vector<HttpRoute> routes) : api_(api), routes_(std::move(routes)) {
    std::ranges::sort(routes_, std::greater(), [](const HttpRoute& r) { return r.path.size(); });
    if (api == nullptr) return;
    for (const MethodDescriptor* method : api->Methods()) {
      methods_[std::string(kApiPath) + method->name()] = method;
    }
  }

  ~Engine() {
    stopping_ = true;
    if (!thread_.joinable()) return;
    while (!server_->is_running()) std::this_thread::yield();  // Before that, stop does nothing.
    server_->stop();
    thread_.join();
  }

  absl::Status Listen(const Listener& listener) {
    certificate_ = listener.certificate;
    if (certificate_) {
      server_ = std::make_unique<httplib::SSLServer>([this](SSL_CTX& context) {
        certificate_->ServeWith(context);
        return true;
      });
    } else {
      server_ = std::make_unique<httplib::Server>();
    }
    is_local_ = listener.IsLoopback() && !certificate_;
    Configure(listener);
    port_ = listener.port == 0 ? server_->bind_to_any_port(listener.host)
            : server_->bind_to_port(listener.host, listener.port) ? listener.port
                                                                  : -1;
    if (port_ < 0) return listener.WhyNotListening();
    // httplib's backlog is fixed at five, which a page load alone overflows.
    ::listen(socket_, SOMAXCONN);
    thread_ = std::thread([this] { server_->listen_after_bind(); });
    return absl::OkStatus();
  }

  int port() const { return port_; }

 private:
  void Configure(const Listener& listener) {
    server_->new_task_queue = [] { return new ThreadPerConnection; };
    // Its default lets a second server share the port.
    server_->set_socket_options([this](int socket) {
      socket_ = socket;
      const int on = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    });
    server_->set_tcp_nodelay(true);
    server_->set_keep_alive_max_count(100);
    server_->set_keep_alive_timeout(2);
    server_->set_payload_max_length(kMostUploadBytes);
    httplib::Headers headers = {{"Content-Security-Policy",
                                 "default-src 'self'; img-src 'self' data:; object-src 'none'; "
                                 "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"},
                                {"X-Content-Type-Options", "nosniff"},
                                {"Accept-Ranges", "none"},
                                {"Referrer-Policy", "no-referrer"},
                                {"Cache-Control", "no-store"}};
    // It binds every port of the host, and on loopback those are other programs'.
    if (!listener.IsLoopback()) headers.emplace("Strict-Transport-Security", "max-age=31536000");
    server_->set_default_headers(std::move(headers));
    server_->set_pre_routing_handler(
        [this](const httplib::Request& request, httplib::Response& response) {
          if (request.method == "POST" &&
              (request.has_header("Content-Length") || request.has_header("Transfer-Encoding"))) {
            return httplib::Server::HandlerResponse::Unhandled;
          }
          Respond(request, nullptr, response);
          return httplib::Server::HandlerResponse::Handled;
        });
    server_->Post(".{0,1000}", [this](const httplib::Request& request, httplib::Response& response,
                                      const httplib::ContentReader& reader) {
      Respond(request, &reader, response);
    });
  }

  void Respond(const httplib::Request& request, const httplib::ContentReader* reader,
               httplib::Response& response) {
    if (request.ranges.size() > 1) {  // httplib would label any answer as multipart.
      response.status = 416;
      return response.set_header("Connection", "close");
    }
    response.status = 200;  // A Range is ignored, as HTTP allows.
    const absl::Status status = Route(request, reader, response);
    if (status.ok()) return;
    response.status = HttpStatusOf(status.code());
    SetBody(ErrorJson(status), "application/json", response);
    // Not Basic, at which a browser would put its own sign-in box over the dashboard.
    if (response.status == 401) response.set_header("WWW-Authenticate", "Bearer realm=\"Hearth\"");
    // The body may be unread, and must not be taken for the next request.
    response.set_header("Connection", "close");
  }

  // Null if there is none.
  const HttpRoute* RouteTo(const std::string& path) const {
    const auto route = std::ranges::find_if(routes_, [&](const HttpRoute& r) {
      return r.path.ends_with('/') ? path.starts_with(r.path) : path == r.path;
    });
    return route == routes_.end() ? nullptr : &*route;
  }

  // A small gzip body unpacks to any size, so nobody is allowed more than they have a use for.
  size_t MostBytesFrom(const Caller& caller, const std::string& path) const {
    if (path.starts_with(kApiPath)) return kMostRequestBytes;
    const HttpRoute* route = RouteTo(path);
    return route != nullptr && route->takes_uploads && Holds(caller.role(), v1::PERMISSION_EDIT) &&
                   caller.next_step() == v1::SIGN_IN_STEP_UNSPECIFIED
               ? kMostUploadBytes
               : kMostMessageBytes;
  }

  absl::StatusOr<std::string> ReadBody(const httplib::Request& request,
                                       const httplib::ContentReader* reader,
                                       const absl::StatusOr<Caller>& caller) const {
    if (reader == nullptr) return "";
    if (request.is_multipart_form_data()) {
      return absl::InvalidArgumentError("send the content itself as the body, not a form");
    }
    const size_t most = caller.ok() ? MostBytesFrom(*caller, request.path) : kMostMessageBytes;
    std::string body;
    const size_t most_read = caller.ok() ? most + kMostExcessBytes : most;
    const bool whole = request.get_header_value<uint64_t>("Content-Length") <= most_read &&
                       (*reader)([&](const char* bytes, size_t size) {
                         return body.append(bytes, size).size() <= most_read;
                       });
    if (whole && body.size() <= most) return body;
    RETURN_IF_ERROR(caller.status());
    return absl::InvalidArgumentError(
        fmt::format("the body is cut short, or over the limit of {} MB", most >> 20));
  }

  // The body, if the request is one that its sender's page means to make. A browser's tabs share
  // one cookie, so a page says whom it shows as signed in.
  absl::StatusOr<std::string> ReadRequest(const httplib::Request& request,
                                          const httplib::ContentReader* reader,
                                          const absl::StatusOr<Caller>& caller) const {
    ASSIGN_OR_RETURN(std::string body, ReadBody(request, reader, caller));
    if (!request.has_header("X-Hearth-Caller")) return body;
    RETURN_IF_ERROR(caller.status());
    if (absl::Base64Escape(caller->name()) == request.get_header_value("X-Hearth-Caller")) {
      return body;
    }
    return absl::UnauthenticatedError("someone else has signed in from this browser");
  }

  absl::Status Route(const httplib::Request& request, const httplib::ContentReader* reader,
                     httplib::Response& response) {
    const bool is_from_own_page =
        request.method == "POST" && request.has_header("X-Hearth-Request");
    const Cookie cookie(request.get_header_value("Host"),
                        request.get_header_value("X-Hearth-Page"));
    std::string token = TokenIn(request.get_header_value("Authorization"));
    if (token.empty() && is_from_own_page) token = cookie.In(request.get_header_value("Cookie"));

    const auto found = methods_.find(request.path);
    const MethodDescriptor* method = found == methods_.end() ? nullptr : found->second;
    if (method != nullptr && request.method == "POST" &&
        (!method->server_streaming() || method->client_streaming())) {
      Api::OpenCall call(*api_, *method, token);
      absl::StatusOr<std::string> answer = Answer(call, *method, token, request, reader);
      RETURN_IF_ERROR(call.End(answer.status()));
      SetBody(*std::move(answer), "application/json", response);
      return absl::OkStatus();
    }
    const absl::StatusOr<Caller> caller =
        api_ != nullptr ? api_->Authenticate(token) : absl::NotFoundError("nothing is posted here");
    ASSIGN_OR_RETURN(std::string body, ReadRequest(request, reader, caller));
    if (api_ != nullptr && request.path.starts_with(kApiPath)) {
      if (method == nullptr) return absl::NotFoundError("no such method: " + request.path);
      if (request.method != "POST") return absl::InvalidArgumentError("call methods with POST");
      RETURN_IF_ERROR(caller.status());
      return Stream(*method, token, std::move(body), response);
    }
    const HttpRoute* route = RouteTo(request.path);
    if (route == nullptr) return absl::NotFoundError("nothing is at " + request.path);
    ASSIGN_OR_RETURN(
        const HttpResponse answer,
        route->handle({request.method, request.path, request.params, body, token, is_from_own_page,
                       request.get_header_value("X-Twilio-Signature")}));
    response.status = answer.status;
    if (answer.is_for_any_site) response.set_header("Access-Control-Allow-Origin", "*");
    if (answer.session) {
      const bool has_tls = !is_local_ || request.get_header_value("Origin").starts_with("https:");
      response.set_header("Set-Cookie", cookie.Setting(*answer.session, has_tls));
    }
    if (answer.never_changes) {
      response.headers.erase("Cache-Control");
      response.set_header("Cache-Control", "max-age=31536000, immutable");
    }
    std::string_view content = answer.body;
    if (!answer.gzipped.empty()) {
      response.set_header("Vary", "Accept-Encoding");
      if (AcceptsGzip(request)) {
        response.set_header("Content-Encoding", "gzip");
        content = answer.gzipped;
      }
    }
    SetBody(std::string(content), answer.content_type, response);
    return absl::OkStatus();
  }

  absl::StatusOr<std::string> Answer(Api::OpenCall& call, const MethodDescriptor& method,
                                     const std::string& token, const httplib::Request& request,
                                     const httplib::ContentReader* reader) {
    if (!call.admission().ok()) {
      // A client that is still sending sees no answer, and a tab must learn whose cookie it has.
      RETURN_IF_ERROR(ReadRequest(request, reader, api_->Authenticate(token)).status());
      return call.admission();
    }
    ASSIGN_OR_RETURN(const std::string body, ReadRequest(request, reader, call.caller()));
    const auto run = [&]() -> absl::StatusOr<std::string> {
      std::string answer;
      const auto keep = [&](const std::string& line) {
        answer = line;
        return true;
      };
      JsonExchange exchange(body, keep, [] { return false; });
      RETURN_IF_ERROR(call.Run(exchange));
      return answer;
    };
    const std::string key = request.get_header_value("Idempotency-Key");
    if (key.empty() || OnlyReads(method)) return run();
    // With the whole token in it, an answer is repeated only to someone who may still have it.
    return repeated_.Once(HashOfSecret(fmt::format("{}\n{}\n{}\n{}", key, method.name(),
                                                   call.caller().ShortDebugString(), body)),
                          run);
  }

  // Once the stream has begun, an error can only be its last line.
  absl::Status Stream(const MethodDescriptor& method, const std::string& token, std::string body,
                      httplib::Response& response) {
    if (++streams_ > kMostStreams) {
      --streams_;
      return absl::ResourceExhaustedError(fmt::format("{} streams are open already", kMostStreams));
    }
    response.set_chunked_content_provider(
        "application/x-ndjson",
        [this, &method, token, body = std::move(body)](size_t, httplib::DataSink& sink) {
          const auto send = [&](const std::string& line) {
            return sink.write(line.data(), line.size());
          };
          JsonExchange exchange(body, send, [&] { return stopping_ || !sink.is_writable(); });
          const absl::Status status = api_->Call(method, token, exchange);
          if (!status.ok() && !absl::IsCancelled(status)) send(ErrorJson(status));
          sink.done();
          return true;
        },
        [this](bool) { --streams_; });
    return absl::OkStatus();
  }

  const Api* api_;
  std::vector<HttpRoute> routes_;
  std::map<std::string, const MethodDescriptor*> methods_;
  RepeatedCalls repeated_;
  std::atomic<bool> stopping_ = false;
  std::atomic<int> streams_ = 0;
  std::shared_ptr<const Certificate> certificate_;
  std::unique_ptr<httplib::Server> server_;
  std::thread thread_;
  int socket_ = -1;  // The last that httplib tried to bind.
  int port_ = 0;
  bool is_local_ = false;  // Plain text, on loopback.
};

HttpServer::HttpServer(std::unique_ptr<Engine> engine) : engine_(std::move(engine)) {}
HttpServer::~HttpServer() = default;

absl::StatusOr<std::unique_ptr<HttpServer>> HttpServer::Start(const Listener& listener,
                                                              const Api* api,
                                                              std::vector<HttpRoute> routes) {
  auto engine = std::make_unique<Engine>(api, std::move(routes));
  RETURN_IF_ERROR(engine->Listen(listener));
  return std::unique_ptr<HttpServer>(new HttpServer(std::move(engine)));
}

int HttpServer::port() const { return engine_->port(); }

}  // namespace hearth::server
