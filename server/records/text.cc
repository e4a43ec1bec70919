#include "server/records/text.h"

#include <fmt/core.h>

#include <algorithm>

#include "absl/strings/ascii.h"

namespace hearth::server {
namespace {

absl::Status CheckText(std::string_view what, std::string_view text, size_t most,
                       std::string_view allowed) {
  if (text.size() > most) {
    return absl::InvalidArgumentError(
        fmt::format("{} is {} bytes long; the limit is {}", what, text.size(), most));
  }
  if (std::ranges::any_of(text, [&](char c) {
        return absl::ascii_iscntrl(c) && allowed.find(c) == std::string_view::npos;
      })) {
    return absl::InvalidArgumentError(fmt::format("{} holds a control character", what));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckName(std::string_view what, std::string_view text, size_t most) {
  return CheckText(what, text, most, "");
}

absl::Status CheckNote(std::string_view text) {
  return CheckText("the note", text, 2000, "\n\r\t");
}

}  // namespace hearth::server
