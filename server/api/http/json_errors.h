// An error as HTTP sends it.
#pragma once

#include <string>

#include "absl/status/status.h"

namespace hearth::server {

int HttpStatusOf(absl::StatusCode code);

// One line, with "code" and "message".
std::string ErrorJson(const absl::Status& status);

}  // namespace hearth::server
