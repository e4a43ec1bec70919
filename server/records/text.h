// The check that all of users' text passes before it is stored.
#pragma once

#include <string_view>

#include "absl/status/status.h"
#include "hearth/v1/resident.pb.h"

namespace hearth::server {

// A single line of at most `most` bytes, which cannot pass for another. `what` names it in the
// error.
absl::Status CheckName(std::string_view what, std::string_view text, size_t most = 200);

// A single line of at most 200 bytes: a password, or a name to look for among those stored.
absl::Status CheckLine(std::string_view what, std::string_view text);

absl::Status CheckDevice(const v1::DeviceDescription& device);

// At most `most` bytes, with line breaks and tabs allowed.
absl::Status CheckNote(std::string_view text, std::string_view what = "the note",
                       size_t most = 2000);

}  // namespace hearth::server
