// A connection to the API.
//
//   v1::GetResidentRequest request;
//   ASSIGN_OR_RETURN(const auto resident, client.Call<v1::Resident>(request));
//
// The request's type names the method. Thread-safe, and cheap to copy.
//
// With several addresses, a call goes to the active node and waits out a takeover. It is made again
// only if its method just reads or is declared idempotent.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "base/status_macros.h"
#include "google/protobuf/message.h"

namespace grpc {
class Channel;
}

namespace hearth::clients {

class Nodes;

class Client {
 public:
  // Connects on the first call. `addresses` has commas between them, and each is HOST:PORT, or
  // https://HOST:PORT for TLS.
  Client(const std::string& addresses, std::string token);
  Client(std::shared_ptr<grpc::Channel> channel, std::string token);

  template <typename Response>
  absl::StatusOr<Response> Call(const google::protobuf::Message& request) const {
    Response response;
    RETURN_IF_ERROR(Call(request, response));
    return response;
  }
  // `before_sending` can bring the request up to date for each attempt.
  absl::Status Call(const google::protobuf::Message& request, google::protobuf::Message& response,
                    const std::function<void()>& before_sending = {}) const;

  // Calls `visit` with each page of a list.
  template <typename Response, typename Request, typename Visit>
  absl::Status ForEachPage(Request request, Visit visit) const {
    do {
      ASSIGN_OR_RETURN(Response page, Call<Response>(request));
      request.set_page_token(page.next_page_token());
      visit(page);
    } while (!request.page_token().empty());
    return absl::OkStatus();
  }

  // A whole list as one page: its repeated fields are joined.
  template <typename Response, typename Request>
  absl::StatusOr<Response> AllPages(const Request& request) const {
    Response all;
    RETURN_IF_ERROR(
        ForEachPage<Response>(request, [&](const Response& page) { all.MergeFrom(page); }));
    all.clear_next_page_token();
    return all;
  }

  // Reads each message of a stream into `response`, while `next` returns true. A stream that
  // is lost, with its node or its connection, ends as UNAVAILABLE.
  absl::Status Watch(const google::protobuf::Message& request, google::protobuf::Message& response,
                     const std::function<bool()>& next) const;

 private:
  std::shared_ptr<const Nodes> nodes_;
  std::string token_;
};

}  // namespace hearth::clients
