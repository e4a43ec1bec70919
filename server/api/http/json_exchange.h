#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <utility>

#include "base/json.h"
#include "server/api/calls/api.h"
#include "server/api/calls/request_size.h"

namespace hearth::server {

// One request in, and each response as a line of JSON.
class JsonExchange : public Exchange {
 public:
  JsonExchange(std::string_view body, std::function<bool(const std::string&)> send,
               std::function<bool()> is_cancelled)
      : body_(body), send_(std::move(send)), is_cancelled_(std::move(is_cancelled)) {}

  absl::StatusOr<bool> Read(google::protobuf::Message& request) override {
    if (std::exchange(was_read_, true)) return false;
    RETURN_IF_ERROR(CheckValuesInJson(body_));
    if (!body_.empty()) RETURN_IF_ERROR(FromJson(body_, request));
    return true;
  }
  bool Write(const google::protobuf::Message& response) override {
    return send_(ToJson(response) + "\n");
  }
  bool IsCancelled() const override { return is_cancelled_(); }

 private:
  std::string_view body_;
  std::function<bool(const std::string&)> send_;
  std::function<bool()> is_cancelled_;
  bool was_read_ = false;
};

}  // namespace hearth::server
