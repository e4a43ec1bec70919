// Weekdays as the API numbers them: 1 is Monday, and 7 is Sunday.
#pragma once

#include <array>
#include <string>

namespace hearth {

inline std::string WeekdayName(int weekday) {
  constexpr std::array kNames = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                 "Friday", "Saturday", "Sunday"};
  return kNames.at(weekday - 1);
}

}  // namespace hearth
