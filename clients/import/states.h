// What a cell says of a sensor's state.
#pragma once

#include <optional>
#include <string_view>

#include "hearth/v1/event.pb.h"

namespace hearth::clients {

// ParseEventValue, and also 1.0, 0,0 and 1.00E+00, as a spreadsheet or a data frame writes them.
std::optional<v1::EventValue> ParseState(std::string_view text);
// The same, and also a phrase such as "Door opened" or "No motion".
std::optional<v1::EventValue> ParseStatePhrase(std::string_view text);

}  // namespace hearth::clients
