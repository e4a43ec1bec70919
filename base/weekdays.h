// Weekdays as the API numbers them: 1 is Monday, and 7 is Sunday.
#pragma once

#include <array>
#include <string>
#include <string_view>

namespace hearth {

inline constexpr std::array<std::string_view, 7> kWeekdays = {
    "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"};

inline std::string WeekdayName(int weekday) { return std::string(kWeekdays.at(weekday - 1)); }

}  // namespace hearth
