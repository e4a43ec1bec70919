// A measure's value in words.
#pragma once

#include <string>
#include <string_view>

namespace hearth {

// "2.5 visits", "140 minutes", or "07:30" for the unit "clock" (see Evidence.unit).
std::string FormatAmount(double value, std::string_view unit);

}  // namespace hearth
