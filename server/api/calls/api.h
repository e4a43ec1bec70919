// The table of RPC handlers, which gRPC and HTTP both call through one access check.
//
//   api.Unary<v1::GetResidentRequest, v1::Resident>(
//       [&](const Caller&, const v1::GetResidentRequest& request) { return ...; });
//
// A handler's method is the one in hearth.v1 that takes its request type. Handlers see no
// transport, and run on many threads at once.
#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/status_macros.h"
#include "google/protobuf/message.h"
#include "hearth/v1/access.pb.h"
#include "server/records/changes.h"

namespace prometheus {
class Registry;
}

namespace hearth::server {

class Store;

using Caller = v1::Token;

// One call, whichever way it came. A unary call reads once and writes once.
class Exchange {
 public:
  virtual ~Exchange() = default;
  // False at the end of the requests.
  virtual absl::StatusOr<bool> Read(google::protobuf::Message& request) = 0;
  // False once the caller has gone.
  virtual bool Write(const google::protobuf::Message& response) = 0;
  // The same, for a response of which `rest` is serialized already. It may be merged in.
  virtual bool WriteWith(google::protobuf::Message& response, std::string&& rest) {
    return response.MergeFromString(rest) && Write(response);
  }
  virtual bool IsCancelled() const = 0;
  // Tells the audit trail what the call has stored. Call it before Write.
  virtual void NoteChanges(const Changes&) {}
};

using Handler = std::function<absl::Status(const Caller&, Exchange&)>;

// A request that has been written to the store, and is not answered until the store is synced.
// Call it once, with the outcome of that sync.
using Reply = std::function<absl::StatusOr<std::unique_ptr<google::protobuf::Message>>(
    const absl::Status& synced)>;
using WriteHandler =
    std::function<absl::StatusOr<Reply>(const Caller&, const google::protobuf::Message& request)>;

// One call's standing with the access check. Not thread-safe.
class Permit {
 public:
  virtual ~Permit() = default;
  virtual const Caller& caller() const = 0;
  // Fails once a stream's token is revoked or its session is over.
  virtual absl::Status Check() const = 0;
  // Whether the caller may make this request.
  virtual absl::Status Receive(const google::protobuf::Message& request) = 0;
  virtual void NoteChanges(const Changes& changes) = 0;
  virtual void NoteAnswer(const google::protobuf::Message& response) = 0;
  virtual void NoteEnd(const absl::Status& outcome) = 0;
};

// What stands between every call and its handler.
class AccessCheck {
 public:
  virtual ~AccessCheck() = default;
  virtual absl::StatusOr<Caller> Authenticate(std::string_view token) const = 0;
  // A permit, if the token's holder may make this call.
  virtual absl::StatusOr<std::unique_ptr<Permit>> Admit(
      const google::protobuf::MethodDescriptor& method, std::string_view token) = 0;
};

// Add every handler first. After that it is thread-safe.
class Api {
  struct Entry;

 public:
  // A call from its start to its end. Not thread-safe.
  class OpenCall {
   public:
    OpenCall(const Api& api, const google::protobuf::MethodDescriptor& method,
             std::string_view token);
    // Unless this is OK, only End may follow.
    const absl::Status& admission() const { return permit_.status(); }
    const Caller& caller() const { return (*permit_)->caller(); }
    // Runs the handler on this thread, to its end.
    absl::Status Run(Exchange& exchange);
    // Or, for a method of AddWrite, takes one request and leaves the sync to the transport.
    bool is_write() const;
    absl::StatusOr<Reply> Write(const google::protobuf::Message& request);
    // Records the call, and returns what the caller is to be told.
    absl::Status End(absl::Status outcome);

   private:
    absl::Status RunWrite(Exchange& exchange);

    const Api& api_;
    const google::protobuf::MethodDescriptor& method_;
    const Entry& entry_;
    const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    absl::StatusOr<std::unique_ptr<Permit>> permit_;
  };

  Api(AccessCheck& access, Store& store, prometheus::Registry& metrics);
  ~Api();

  // `handler` is absl::StatusOr<Response>(const Caller&, const Request&).
  template <typename Request, typename Response, typename Function>
  void Unary(const Function& handler) {
    Edit<Request, Response>([handler](const Caller& caller, const Request& request, Changes&) {
      return handler(caller, request);
    });
  }

  // The same for a handler that also takes a Changes&, and leaves in it what it has stored.
  template <typename Request, typename Response, typename Function>
  void Edit(const Function& handler) {
    Add(*Request::descriptor(), [handler](const Caller& caller, Exchange& exchange) {
      google::protobuf::Arena arena;
      Request& request = *google::protobuf::Arena::CreateMessage<Request>(&arena);
      RETURN_IF_ERROR(exchange.Read(request).status());
      Changes changes;
      const absl::StatusOr<Response> response = handler(caller, request, changes);
      exchange.NoteChanges(changes);
      if (response.ok()) exchange.Write(*response);
      return response.status();
    });
  }

  // For a stream of responses.
  void Add(const google::protobuf::Descriptor& request, Handler handler);

  // For a call or a stream whose every request is stored and answered, and comes so often that many
  // must share a thread and a sync.
  void AddWrite(const google::protobuf::Descriptor& request, WriteHandler handler);
  absl::Status Sync() const;

  std::vector<const google::protobuf::MethodDescriptor*> Methods() const;

  absl::StatusOr<Caller> Authenticate(std::string_view token) const {
    return access_.Authenticate(token);
  }

  // Checks the token, then runs and times the handler of one of Methods() on this thread.
  absl::Status Call(const google::protobuf::MethodDescriptor& method, std::string_view token,
                    Exchange& exchange) const;

 private:
  Entry& AddEntry(const google::protobuf::Descriptor& request);

  AccessCheck& access_;
  Store& store_;
  prometheus::Registry& metrics_;
  std::map<const google::protobuf::MethodDescriptor*, std::unique_ptr<Entry>> entries_;
};

// An empty request of the method, which `arena` owns.
google::protobuf::Message& NewRequest(const google::protobuf::MethodDescriptor& method,
                                      google::protobuf::Arena& arena);

// The size of a page: `usual` if none was asked for, and never above `most`.
absl::StatusOr<int> PageSize(int asked, int usual = 100, int most = 1000);

}  // namespace hearth::server
