#include "server/records/text.h"

#include <fmt/core.h>
#include <google/protobuf/util/time_util.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "base/names.h"
#include "base/status_macros.h"

namespace hearth::server {
namespace {

absl::Status CheckText(std::string_view what, std::string_view text, size_t most,
                       bool has_control) {
  if (text.size() > most) {
    return absl::InvalidArgumentError(
        fmt::format("{} is {} bytes long; the limit is {}", what, text.size(), most));
  }
  if (!has_control) return absl::OkStatus();
  return absl::InvalidArgumentError(
      fmt::format("{} holds a control character, or one that changes the direction of text", what));
}

}  // namespace

absl::Status CheckName(std::string_view what, std::string_view text, size_t most) {
  return CheckText(what, text, most, HasControlCharacter(text.substr(0, most)));
}

absl::Status CheckNote(std::string_view text, std::string_view what, size_t most) {
  return CheckText(what, text, most, std::ranges::any_of(text, [](char c) {
                     return absl::ascii_iscntrl(c) && c != '\n' && c != '\r' && c != '\t';
                   }));
}

absl::Status CheckLine(std::string_view what, std::string_view text) {
  return CheckText(what, text, 200, std::ranges::any_of(text, absl::ascii_iscntrl));
}

absl::Status CheckDevice(const v1::DeviceDescription& device) {
  constexpr int kMostClasses = 16;
  if (device.classes_size() > kMostClasses) {
    return absl::InvalidArgumentError(fmt::format("a device has at most {} classes", kMostClasses));
  }
  const google::protobuf::Timestamp& since = device.unreachable_time();
  using google::protobuf::util::TimeUtil;
  if (since.seconds() < 0 || since.seconds() > TimeUtil::kTimestampMaxSeconds ||
      since.nanos() < 0 || since.nanos() > 999'999'999) {
    return absl::InvalidArgumentError("a device's unreachable_time is impossible");
  }
  for (const std::string& word : device.classes())
    RETURN_IF_ERROR(CheckName("a device's class", word));
  RETURN_IF_ERROR(CheckName("a device's hub", device.hub()));
  RETURN_IF_ERROR(CheckName("a device's hardware id", device.hardware_id()));
  RETURN_IF_ERROR(CheckName("a device's model", device.model()));
  return CheckName("a device's room", device.room());
}

}  // namespace hearth::server
