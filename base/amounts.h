// Counts, clock times and measures' values in words.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace hearth {

// "1 home", "3 homes".
std::string FormatCount(int64_t count, std::string_view noun);

// "07:30", from minutes after midnight. It wraps around the day.
std::string FormatClock(int64_t minutes);

// "2.5 visits", "140 minutes", or "07:30" for the unit "clock" (see Evidence.unit).
std::string FormatAmount(double value, std::string_view unit);

}  // namespace hearth
