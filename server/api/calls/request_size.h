// How large a request may be. A value of two bytes can take a hundred once it is parsed, so values
// are counted beforehand.
#pragma once

#include <optional>
#include <string_view>

#include "absl/status/status.h"
#include "google/protobuf/descriptor.h"
#include "google/protobuf/io/zero_copy_stream.h"

namespace hearth::server {

// A full batch of events fits in both, with the longest names or with a home for each event.
inline constexpr size_t kMostRequestBytes = 32 << 20;
inline constexpr size_t kMostRequestValues = 1'000'000;

// At least as many values as parsing would make, or else over the limit. There is no count for
// bytes that are seen to be malformed, and they must not be parsed.
std::optional<size_t> CountValuesOnWire(google::protobuf::io::ZeroCopyInputStream& bytes,
                                        int length, const google::protobuf::Descriptor& type);

absl::Status CheckValueCount(size_t count);
absl::Status CheckValuesInJson(std::string_view json);

}  // namespace hearth::server
