// What paged lists share.
#pragma once

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/numbers.h"

namespace hearth::server {

// A page of large items ends here, which keeps it under the 4 MB that gRPC clients accept.
inline constexpr size_t kMostPageBytes = 3'000'000;

// Reads a page token or cursor that holds a number. An empty one gives `otherwise`.
inline absl::StatusOr<uint64_t> ParsePosition(const std::string& token, uint64_t otherwise) {
  if (token.empty() || absl::SimpleAtoi(token, &otherwise)) return otherwise;
  return absl::InvalidArgumentError("the page token or cursor is not one that this server gave");
}

}  // namespace hearth::server
