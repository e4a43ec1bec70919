// Phone numbers as people type them.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace hearth::server {

// "+447700900123" for "07700 900123" in Europe/London. It also takes a number from which a
// spreadsheet has dropped the first "0" or the "+".
absl::StatusOr<std::string> ToE164(std::string_view typed, const std::string& timezone);

}  // namespace hearth::server
