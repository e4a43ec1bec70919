#include "server/api/grpc/grpc_server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/support/server_interceptor.h>

#include <tuple>

#include "base/grpc_log.h"
#include "base/keepalive.h"
#include "hearth/v1/services.h"
#include "server/api/calls/request_size.h"
#include "server/api/grpc/grpc_calls.h"
#include "server/api/grpc/grpc_credentials.h"
#include "server/records/secrets.h"

namespace hearth::server {
namespace {

using google::protobuf::Message;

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

}  // namespace

struct GrpcServer::Parts {
  std::shared_ptr<grpc::ServerCredentials> credentials;
  v1::AllServices listed;
  grpc::AsyncGenericService service;
  std::unique_ptr<grpc::ServerCompletionQueue> queue;
  std::unique_ptr<grpc::Server> server;
  std::optional<GrpcCalls> calls;
  int port = 0;
};

GrpcServer::GrpcServer(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}

GrpcServer::~GrpcServer() {
  parts_->server->Shutdown(std::chrono::system_clock::now() + std::chrono::seconds(1));
}

absl::StatusOr<std::unique_ptr<GrpcServer>> GrpcServer::Start(
    const Api& api, const std::optional<Listener>& listener) {
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::EnableDefaultHealthCheckService(true);
  SilenceGrpcLog();

  auto parts = std::make_unique<Parts>();
  grpc::ServerBuilder builder;
  parts->queue = builder.AddCompletionQueue();
  builder.RegisterAsyncGenericService(&parts->service);
  // Reflection lists only registered services. Under a host name that nobody knows, they are listed
  // and leave every call to the generic one.
  const std::string host = NewSecret("");
  std::apply([&](auto&... services) { (builder.RegisterService(host, &services), ...); },
             parts->listed);
  builder.SetMaxReceiveMessageSize(kMostRequestBytes);
  // Otherwise a second server could share the port and take half the events.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, kKeepaliveMillis);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, kKeepaliveMillis);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  // By default, a client that pings more than once in five minutes is cut off.
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 5000);
  std::vector<std::unique_ptr<grpc::experimental::ServerInterceptorFactoryInterface>> guards;
  guards.push_back(std::make_unique<ReflectionGuard>(api));
  builder.experimental().SetInterceptorCreators(std::move(guards));
  if (listener) {
    parts->credentials = CredentialsFor(listener->certificate);
    builder.AddListeningPort(listener->Address(), parts->credentials, &parts->port);
  }
  parts->server = builder.BuildAndStart();
  if (!parts->server) {
    return listener ? listener->WhyNotListening() : absl::InternalError("cannot start gRPC");
  }
  for (const auto* method : api.Methods()) {
    parts->server->GetHealthCheckService()->SetServingStatus(method->service()->full_name(), true);
  }
  parts->calls.emplace(api, parts->service, *parts->queue);
  return std::unique_ptr<GrpcServer>(new GrpcServer(std::move(parts)));
}

int GrpcServer::port() const { return parts_->port; }

void GrpcServer::SetServing(bool serving) {
  parts_->server->GetHealthCheckService()->SetServingStatus(serving);
}

std::shared_ptr<grpc::Channel> GrpcServer::InProcessChannel() const {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(kMostRequestBytes);
  return parts_->server->InProcessChannel(arguments);
}

std::vector<const google::protobuf::MethodDescriptor*> DeclaredMethods() {
  std::vector<const google::protobuf::MethodDescriptor*> methods;
  for (const char* name : v1::kServiceNames) {
    const auto* service =
        google::protobuf::DescriptorPool::generated_pool()->FindServiceByName(name);
    for (int i = 0; i < service->method_count(); ++i) methods.push_back(service->method(i));
  }
  return methods;
}

}  // namespace hearth::server
