// The table of RPC handlers, which gRPC and HTTP both call through one access check.
//
//   api.Unary<v1::GetResidentRequest, v1::Resident>(
//       [&](const Caller&, const v1::GetResidentRequest& request) { return ...; });
//
// A handler's method is the one in hearth.v1 that takes its request type. Handlers see no
// transport, and run on many threads at once.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "google/protobuf/message.h"
#include "hearth/v1/access.pb.h"
#include "proto/status_macros.h"

namespace prometheus {
class Registry;
}

namespace hearth::server {

using Caller = v1::Token;

// One call, whichever way it came. A unary call reads once and writes once.
class Exchange {
 public:
  virtual ~Exchange() = default;
  // False at the end of the requests.
  virtual absl::StatusOr<bool> Read(google::protobuf::Message& request) = 0;
  // False once the caller has gone.
  virtual bool Write(const google::protobuf::Message& response) = 0;
  virtual bool IsCancelled() const = 0;
};

using Handler = std::function<absl::Status(const Caller&, Exchange&)>;

// What stands between every call and its handler.
class AccessCheck {
 public:
  virtual ~AccessCheck() = default;
  virtual absl::StatusOr<Caller> Authenticate(std::string_view token) const = 0;
  // Runs the handler, if the token's holder may make this call.
  virtual absl::Status Admit(const google::protobuf::MethodDescriptor& method,
                             std::string_view token, Exchange& exchange,
                             const Handler& handler) = 0;
};

// Add every handler first. After that it is thread-safe.
class Api {
 public:
  Api(AccessCheck& access, prometheus::Registry& metrics);
  ~Api();

  // `handler` is absl::StatusOr<Response>(const Caller&, const Request&).
  template <typename Request, typename Response, typename Function>
  void Unary(const Function& handler) {
    Add(*Request::descriptor(), [handler](const Caller& caller, Exchange& exchange) {
      google::protobuf::Arena arena;
      Request& request = *google::protobuf::Arena::CreateMessage<Request>(&arena);
      RETURN_IF_ERROR(exchange.Read(request).status());
      const absl::StatusOr<Response> response = handler(caller, request);
      if (response.ok()) exchange.Write(*response);
      return response.status();
    });
  }

  // For streams.
  void Add(const google::protobuf::Descriptor& request, Handler handler);

  std::vector<const google::protobuf::MethodDescriptor*> Methods() const;

  absl::StatusOr<Caller> Authenticate(std::string_view token) const {
    return access_.Authenticate(token);
  }

  // Checks the token, then runs and times the handler of one of Methods().
  absl::Status Call(const google::protobuf::MethodDescriptor& method, std::string_view token,
                    Exchange& exchange) const;

 private:
  struct Entry;
  AccessCheck& access_;
  prometheus::Registry& metrics_;
  std::map<const google::protobuf::MethodDescriptor*, std::unique_ptr<Entry>> entries_;
};

// The size of a page: `usual` if none was asked for, and never above `most`.
absl::StatusOr<int> PageSize(int asked, int usual = 100, int most = 1000);

}  // namespace hearth::server
