// The options for something that comes round each week.
#pragma once

#include <string>

#include "clients/cli/command.h"
#include "google/protobuf/repeated_field.h"

namespace hearth::clients {

// Reads --weekdays, as "mon,wed,fri" or "mon-fri", if it was given.
absl::Status ReadWeekdays(const Arguments& arguments,
                          google::protobuf::RepeatedField<int32_t>& days);

// Of "08:30-09:00". The server checks them.
void SplitClockTimes(const std::string& text, std::string& start, std::string& end);

}  // namespace hearth::clients
