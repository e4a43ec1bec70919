// The check that all of users' text passes before it is stored.
#pragma once

#include <string_view>

#include "absl/status/status.h"

namespace hearth::server {

// A single line of at most `most` bytes. `what` names it in the error.
absl::Status CheckName(std::string_view what, std::string_view text, size_t most = 200);

// At most 2,000 bytes, with line breaks and tabs allowed.
absl::Status CheckNote(std::string_view text);

}  // namespace hearth::server
