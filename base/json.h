// Messages as JSON, the same over HTTP and on the command line.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "google/protobuf/message.h"

namespace hearth {

// Fields at their defaults are written too, so that a reader finds an empty list and not a gap.
std::string ToJson(const google::protobuf::Message& message, bool indented = false);

// An unknown field is an error.
absl::Status FromJson(std::string_view json, google::protobuf::Message& message);

}  // namespace hearth
