#pragma once

#include <string>

#include "absl/status/status.h"
#include "google/protobuf/repeated_field.h"

namespace hearth::clients {

// Reads "mon,wed,fri" or "mon-fri" as the API's numbers.
absl::Status ParseWeekdays(const std::string& text, google::protobuf::RepeatedField<int32_t>& days);

// "Monday, Friday". Empty for none, which means every day.
std::string FormatWeekdays(const google::protobuf::RepeatedField<int32_t>& days);

}  // namespace hearth::clients
