// How large a request may be. A value of two bytes can take a hundred once it is parsed, so values
// are counted beforehand.
#pragma once

#include <string_view>

#include "absl/status/status.h"
#include "google/protobuf/descriptor.h"
#include "google/protobuf/io/zero_copy_stream.h"

namespace hearth::server {

// A full batch of events fits in both, with the longest names or with a home for each event.
inline constexpr size_t kMostRequestBytes = 32 << 20;
inline constexpr size_t kMostRequestValues = 1'000'000;

// These pass a malformed request, which its parser refuses.
absl::Status CheckValuesOnWire(google::protobuf::io::ZeroCopyInputStream& bytes,
                               const google::protobuf::Descriptor& type);
absl::Status CheckValuesInJson(std::string_view json);

}  // namespace hearth::server
