#include "server/app/fence.h"

#include <utility>

#include "absl/time/clock.h"
#include "base/status_macros.h"

namespace hearth::server {
namespace {

constexpr absl::Duration kAskForLeaseEvery = absl::Milliseconds(50);

class FencedPermit : public Permit {
 public:
  FencedPermit(const Store& store, std::unique_ptr<Permit> inner)
      : store_(store), inner_(std::move(inner)) {}

  const Caller& caller() const override { return inner_->caller(); }
  absl::Status Check() const override {
    RETURN_IF_ERROR(store_.lease());
    return inner_->Check();
  }
  absl::Status Receive(const google::protobuf::Message& request) override {
    RETURN_IF_ERROR(store_.lease());
    return inner_->Receive(request);
  }
  void NoteChanges(const Changes& changes) override { inner_->NoteChanges(changes); }
  void NoteAnswer(const google::protobuf::Message& response) override {
    inner_->NoteAnswer(response);
  }
  void NoteEnd(const absl::Status& outcome) override { inner_->NoteEnd(outcome); }

 private:
  const Store& store_;
  const std::unique_ptr<Permit> inner_;
};

}  // namespace

absl::StatusOr<Caller> FencedAccess::Authenticate(std::string_view token) const {
  RETURN_IF_ERROR(store_.lease());
  return inner_.Authenticate(token);
}

absl::StatusOr<std::unique_ptr<Permit>> FencedAccess::Admit(
    const google::protobuf::MethodDescriptor& method, std::string_view token) {
  RETURN_IF_ERROR(store_.lease());
  ASSIGN_OR_RETURN(std::unique_ptr<Permit> permit, inner_.Admit(method, token));
  return std::make_unique<FencedPermit>(store_, std::move(permit));
}

HttpRoute Fenced(const Store& store, HttpRoute route) {
  route.handle = [&store, inner = std::move(route.handle)](
                     const HttpRequest& request) -> absl::StatusOr<HttpResponse> {
    RETURN_IF_ERROR(store.lease());
    return inner(request);
  };
  return route;
}

Sender Fenced(const Store& store, Sender send) {
  return [&store, send = std::move(send)](Transfer transfer, const std::stop_token& stop) {
    transfer.may_go = [&store] { return store.lease().ok(); };
    while (!transfer.may_go()) {
      if (!store.health().ok() || stop.stop_requested()) return SendResult{kWithheld};
      absl::SleepFor(kAskForLeaseEvery);
    }
    return send(transfer, stop);
  };
}

}  // namespace hearth::server
