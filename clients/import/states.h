// What a cell says of a sensor's state.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "hearth/v1/event.pb.h"

namespace hearth::clients {

// ParseEventValue, and also 1.0, 0,0 and 1.00E+00, as a spreadsheet or a data frame writes them.
std::optional<v1::EventValue> ParseState(std::string_view text);
// The same, and also a phrase such as "Door opened" or "No motion".
std::optional<v1::EventValue> ParseStatePhrase(std::string_view text);
// What only an alarm or a button says: "wet", "dry", "pushed".
std::optional<v1::EventValue> ParseAlarmState(std::string_view text);

// A number, with or without a unit: "21.5", "-3,5 °C", "80%".
bool IsReading(std::string_view value);

struct Quantity {
  double number = 0;
  std::string_view unit;
};

// Nothing comes back for "1,500", whose comma may or may not be a decimal one.
std::optional<Quantity> ParseReading(std::string_view value);

// "active", or a reading's number. That always has a decimal point, which tells 1.0 from "on".
std::string ValueCell(const v1::Event& event);

}  // namespace hearth::clients
