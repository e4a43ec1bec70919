// The words that hubs and files use for an event's value.
#pragma once

#include <optional>
#include <string_view>

#include "hearth/v1/event.pb.h"

namespace hearth {

// Reads "ON", "open", "1", "clear", "heartbeat" and the like, in any letter case. No word at all is
// an activation. Nothing comes back for other text, such as "unavailable" or a temperature.
std::optional<v1::EventValue> ParseEventValue(std::string_view word);

// "active", "inactive", "heartbeat" or "reading".
std::string_view EventValueWord(v1::EventValue value);

}  // namespace hearth
