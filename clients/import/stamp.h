// Dates and times as files spell them, before a zone or the order of day and month is known.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace hearth::clients {

inline constexpr int32_t kMillisPerDay = 86'400'000;

// The server's earliest, 1990-01-01, in days since 1970.
inline constexpr int32_t kEarliestDay = 7305;

enum class DateOrder : uint8_t {
  // Not given, or of no consequence: 2024-03-01, 1 Mar 2024, 03/03/2024.
  kAny,
  kDayFirst,
  kMonthFirst,
  kYearFirst,
  // 01/03/2024, which is read day first for now.
  kEither,
};

// A Stamp that has both a date and a time of day.
struct Moment {
  int32_t day = 0;
  int32_t clock = 0;
  bool absolute = false;
  DateOrder order = DateOrder::kAny;
};

struct Stamp {
  std::optional<Moment> Whole() const {
    return day && clock ? std::optional(Moment{*day, *clock, absolute, order}) : std::nullopt;
  }

  // Since 1970.
  std::optional<int32_t> day;
  // Milliseconds since that day's midnight, less the offset if there is one.
  std::optional<int32_t> clock;
  // It has an offset, or is an epoch time.
  bool absolute = false;
  // What its spelling shows.
  DateOrder order = DateOrder::kAny;
};

// Takes a date, a time of day or both from the front of `text`. With an `order` other than kAny,
// numeric dates are read in that order only.
std::optional<Stamp> ConsumeStamp(std::string_view& text, DateOrder order);
// The same, for the whole of `text`.
std::optional<Stamp> ParseStamp(std::string_view text, DateOrder order);

// The other reading of a date whose order is kEither.
int32_t SwapDayAndMonth(int32_t day);

}  // namespace hearth::clients
