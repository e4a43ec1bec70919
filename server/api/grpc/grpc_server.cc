#include "server/api/grpc/grpc_server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/support/method_handler.h>
#include <grpcpp/support/server_interceptor.h>

#include <deque>

#include "base/grpc_log.h"
#include "base/methods.h"
#include "base/private_file.h"
#include "grpc/health/v1/health.pb.h"
#include "server/api/calls/request_size.h"
#include "server/api/grpc/grpc_health.h"
#include "server/api/grpc/grpc_wire.h"
#include "server/api/grpc/write_loop.h"

namespace hearth::server {
namespace {

using google::protobuf::Message;
using google::protobuf::MethodDescriptor;
using ByteStream = grpc::ServerReaderWriter<grpc::ByteBuffer, grpc::ByteBuffer>;

class GrpcExchange : public Exchange {
 public:
  GrpcExchange(const MethodDescriptor& method, grpc::ServerContext& context, ByteStream& stream)
      : method_(method), context_(context), stream_(stream) {}

  absl::StatusOr<bool> Read(Message& request) override {
    grpc::ByteBuffer bytes;
    if (!stream_.Read(&bytes) && method_.client_streaming()) return false;
    RETURN_IF_ERROR(Deserialize(bytes, request));
    return true;
  }

  bool Write(const Message& response) override {
    // The last message leaves together with the status.
    return stream_.Write(Serialize(response),
                         method_.server_streaming()
                             ? grpc::WriteOptions()
                             : grpc::WriteOptions().set_last_message().set_buffer_hint());
  }

  bool IsCancelled() const override { return context_.IsCancelled(); }

 private:
  const MethodDescriptor& method_;
  grpc::ServerContext& context_;
  ByteStream& stream_;
};

// Registers methods as generated services do. On the wire every kind of method is a stream in both
// directions, so one handler serves them all.
class ApiService : public grpc::Service {
 public:
  using Run = std::function<absl::Status(const std::string& token, Exchange&)>;

  void Add(const MethodDescriptor& method, const Run& run) {
    using Handler =
        grpc::internal::BidiStreamingHandler<ApiService, grpc::ByteBuffer, grpc::ByteBuffer>;
    const auto call = [run, &method](ApiService*, grpc::ServerContext* context,
                                     ByteStream* stream) {
      GrpcExchange exchange(method, *context, *stream);
      return ToGrpc(run(TokenOf(*context), exchange));
    };
    Register(method, new Handler(call, this));
  }

  WriteLoop::Method AddWrite(const MethodDescriptor& method) {
    const int index = static_cast<int>(paths_.size());
    Register(method, nullptr);
    MarkMethodRaw(index);
    return {method, [this, index](auto& context, auto& stream, auto& queue, void* tag) {
              RequestAsyncBidiStreaming(index, &context, &stream, &queue, &queue, tag);
            }};
  }

 private:
  void Register(const MethodDescriptor& method, grpc::internal::MethodHandler* handler) {
    AddMethod(new grpc::internal::RpcServiceMethod(paths_.emplace_back(PathOf(method)).c_str(),
                                                   grpc::internal::RpcMethod::BIDI_STREAMING,
                                                   handler));
  }

  std::deque<std::string> paths_;
};

// Reflection is gRPC's own service, outside the API's access check. For a caller without a token,
// this puts the refusal in place of each answer.
class ReflectionRefusal : public grpc::experimental::Interceptor {
 public:
  explicit ReflectionRefusal(grpc::Status refusal) : refusal_(std::move(refusal)) {}

  void Intercept(grpc::experimental::InterceptorBatchMethods* batch) override {
    using Point = grpc::experimental::InterceptionHookPoints;
    if (batch->QueryInterceptionHookPoint(Point::PRE_SEND_MESSAGE)) {
      answer_.reset(static_cast<const Message*>(batch->GetSendMessage())->New());
      Message* error = answer_->GetReflection()->MutableMessage(
          answer_.get(), answer_->GetDescriptor()->FindFieldByName("error_response"));
      const google::protobuf::Descriptor& fields = *error->GetDescriptor();
      error->GetReflection()->SetInt32(error, fields.FindFieldByName("error_code"),
                                       refusal_.error_code());
      error->GetReflection()->SetString(error, fields.FindFieldByName("error_message"),
                                        refusal_.error_message());
      batch->ModifySendMessage(answer_.get());
    }
    if (batch->QueryInterceptionHookPoint(Point::PRE_SEND_STATUS)) {
      batch->ModifySendStatus(refusal_);
    }
    batch->Proceed();
  }

 private:
  grpc::Status refusal_;
  std::unique_ptr<Message> answer_;
};

class ReflectionGuard : public grpc::experimental::ServerInterceptorFactoryInterface {
 public:
  explicit ReflectionGuard(const Api& api) : api_(api) {}

  grpc::experimental::Interceptor* CreateServerInterceptor(
      grpc::experimental::ServerRpcInfo* call) override {
    if (call->method() == nullptr ||
        std::string_view(call->method()) !=
            "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo") {
      return nullptr;
    }
    const absl::Status status = api_.Authenticate(TokenOf(*call->server_context())).status();
    return status.ok() ? nullptr : new ReflectionRefusal(ToGrpc(status));
  }

 private:
  const Api& api_;
};

absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> CredentialsFor(const Listener& listener) {
  if (listener.certificate.empty()) return grpc::InsecureServerCredentials();
  grpc::SslServerCredentialsOptions tls;
  auto& pair = tls.pem_key_cert_pairs.emplace_back();
  ASSIGN_OR_RETURN(pair.private_key, ReadSmallFile(listener.key));
  ASSIGN_OR_RETURN(pair.cert_chain, ReadSmallFile(listener.certificate));
  return grpc::SslServerCredentials(tls);
}

}  // namespace

struct GrpcServer::Parts {
  std::map<std::string, ApiService> services;
  std::optional<GrpcHealth> health;
  std::unique_ptr<grpc::Server> server;
  std::optional<WriteLoop> writes;
  int port = 0;
};

GrpcServer::GrpcServer(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}

GrpcServer::~GrpcServer() {
  parts_->server->Shutdown(std::chrono::system_clock::now() + std::chrono::seconds(1));
}

absl::StatusOr<std::unique_ptr<GrpcServer>> GrpcServer::Start(
    const Api& api, const std::optional<Listener>& listener) {
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  SilenceGrpcLog();

  auto parts = std::make_unique<Parts>();
  std::vector<WriteLoop::Method> writes;
  std::set<std::string> names;
  for (const MethodDescriptor* method : api.Methods()) {
    ApiService& service = parts->services[method->service()->full_name()];
    names.insert(method->service()->full_name());
    if (api.IsWrite(*method)) {
      writes.push_back(service.AddWrite(*method));
    } else {
      service.Add(*method, [&api, method](auto& token, Exchange& exchange) {
        return api.Call(*method, token, exchange);
      });
    }
  }
  const GrpcHealth& health = parts->health.emplace(std::move(names));
  const auto& protocol = *grpc::health::v1::HealthCheckRequest::descriptor()->file()->service(0);
  for (int i = 0; i < protocol.method_count(); ++i) {
    const MethodDescriptor& method = *protocol.method(i);
    parts->services[protocol.full_name()].Add(method, [&health, &method](auto&, auto& exchange) {
      return health.Call(method, exchange);
    });
  }
  grpc::ServerBuilder builder;
  std::unique_ptr<grpc::ServerCompletionQueue> queue = builder.AddCompletionQueue();
  for (auto& [name, service] : parts->services) builder.RegisterService(&service);
  builder.SetMaxReceiveMessageSize(kMostRequestBytes);
  // Otherwise a second server could share the port and take half the events.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  // Keeps idle threads, instead of starting one for nearly every call.
  builder.SetSyncServerOption(grpc::ServerBuilder::MAX_POLLERS, 64);
  std::vector<std::unique_ptr<grpc::experimental::ServerInterceptorFactoryInterface>> guards;
  guards.push_back(std::make_unique<ReflectionGuard>(api));
  builder.experimental().SetInterceptorCreators(std::move(guards));
  if (listener) {
    ASSIGN_OR_RETURN(const auto credentials, CredentialsFor(*listener));
    builder.AddListeningPort(listener->Address(), credentials, &parts->port);
  }
  parts->server = builder.BuildAndStart();
  if (!parts->server) {
    return listener ? listener->WhyNotListening() : absl::InternalError("cannot start gRPC");
  }
  parts->writes.emplace(api, std::move(queue), std::move(writes));
  return std::unique_ptr<GrpcServer>(new GrpcServer(std::move(parts)));
}

int GrpcServer::port() const { return parts_->port; }

void GrpcServer::SetServing(bool serving) { parts_->health->SetServing(serving); }

std::shared_ptr<grpc::Channel> GrpcServer::InProcessChannel() const {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(kMostRequestBytes);
  return parts_->server->InProcessChannel(arguments);
}

}  // namespace hearth::server
