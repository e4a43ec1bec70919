#include "clients/import/stamp.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>

#include "absl/strings/ascii.h"
#include "clients/import/stamp_scanner.h"

namespace hearth::clients {
namespace {

constexpr std::string_view kMonthNames[] = {"january",   "february", "march",    "april",
                                            "may",       "june",     "july",     "august",
                                            "september", "october",  "november", "december"};
constexpr std::string_view kWeekdayNames[] = {"monday", "tuesday",  "wednesday", "thursday",
                                              "friday", "saturday", "sunday"};
// Abbreviations with several common meanings, such as CST and IST, are left out.
constexpr std::pair<std::string_view, int> kZoneHours[] = {
    {"z", 0},    {"utc", 0},  {"gmt", 0},  {"bst", 1},  {"cet", 1},
    {"cest", 2}, {"est", -5}, {"edt", -4}, {"pst", -8}, {"pdt", -7}};

constexpr int32_t kMillisPerMinute = 60'000;
constexpr int32_t kMillisPerHour = 60 * kMillisPerMinute;
// Spreadsheets count days from 1899-12-30.
constexpr int32_t kSerialOf1970 = 25'569;

int64_t PowerOfTen(int exponent) {
  int64_t power = 1;
  while (exponent-- > 0) power *= 10;
  return power;
}

// The first three decimals.
int32_t Thousandths(Digits decimals) {
  const int kept = std::min(decimals.count, 18);
  return static_cast<int32_t>(kept <= 3 ? decimals.value * PowerOfTen(3 - kept)
                                        : decimals.value / PowerOfTen(kept - 3));
}

// Inlined, since every row comes here and most of it then folds away.
[[gnu::always_inline]] inline std::optional<int32_t> DayNumber(Digits year, int64_t month,
                                                               int64_t day) {
  if ((year.count != 2 && year.count != 4) || month > 12 || day > 31) return std::nullopt;
  if (year.count == 2) year.value += year.value < 90 ? 2000 : 1900;
  const auto date = std::chrono::year(static_cast<int>(year.value)) / static_cast<int>(month) /
                    static_cast<int>(day);
  if (!date.ok()) return std::nullopt;
  return std::chrono::sys_days(date).time_since_epoch().count();
}

bool TakeDate(StampScanner& text, DateOrder order, Stamp& stamp) {
  std::array<Digits, 3> parts;
  int named_month = -1;
  char separator = '\0';
  for (int i = 0; i < 3; ++i) {
    if (i == 1) separator = text.Peek();
    if (i > 0) text.Skip("-/.,");
    parts[i] = text.TakeDigits();
    if (parts[i].count == 0) {
      parts[i].value = text.TakeName(kMonthNames);
      if (parts[i].value == 0 || i == 2 || named_month >= 0) return false;
      named_month = i;
    } else if (i < 2 && absl::ascii_isalpha(text.Peek())) {
      for (const char* ending : {"st", "nd", "rd", "th"}) text.TakeWord(ending);
    }
  }
  const auto [a, b, c] = parts;
  if (text.Peek() == ':' && c.count != 4) return false;
  if (a.count == 4 || (order == DateOrder::kYearFirst && named_month != 0)) {
    stamp.day = DayNumber(a, b.value, c.value);
    return stamp.day.has_value();
  }
  const auto day_first = DayNumber(c, b.value, a.value);
  const auto month_first = DayNumber(c, a.value, b.value);
  if (named_month >= 0) {
    stamp.day = named_month == 0 ? month_first : day_first;
  } else if (order != DateOrder::kAny) {
    stamp.day = order == DateOrder::kDayFirst ? day_first : month_first;
  } else if (c.count == 2 && separator == '-') {
    // 24-03-01 could as well start with its year.
    stamp.day = 0;
    stamp.order = DateOrder::kYearFirst;
  } else {
    stamp.day = day_first ? day_first : month_first;
    // Wherever dates are written with dots, the day comes first.
    if (day_first != month_first) {
      stamp.order = !day_first                         ? DateOrder::kMonthFirst
                    : !month_first || separator == '.' ? DateOrder::kDayFirst
                                                       : DateOrder::kEither;
    }
  }
  return stamp.day.has_value();
}

// The milliseconds by which the time is ahead of UTC, if it says.
std::optional<int64_t> TakeOffset(StampScanner& text) {
  std::optional<int64_t> offset;
  StampScanner ahead = text;
  ahead.Skip();
  if (ahead.rest().empty()) return offset;
  for (const auto& [name, hours] : kZoneHours) {
    if (absl::ascii_tolower(ahead.Peek()) != name.front()) continue;
    if (!ahead.TakeWord(name)) continue;
    offset = hours * kMillisPerHour;
    text = ahead;
    if (hours != 0) return offset;
    break;
  }
  const int sign = ahead.TakeBeforeDigit('+') ? 1 : ahead.TakeBeforeDigit('-') ? -1 : 0;
  if (sign == 0) return offset;
  const Digits digits = ahead.TakeDigits();
  const int64_t hours = digits.count > 2 ? digits.value / 100 : digits.value;
  const int64_t minutes = digits.count > 2             ? digits.value % 100
                          : ahead.TakeBeforeDigit(':') ? ahead.TakeDigits().value
                                                       : 0;
  if (hours > 14 || minutes > 59) return offset;
  text = ahead;
  return sign * (hours * 60 + minutes) * kMillisPerMinute;
}

// The hours that AM or PM adds.
std::optional<int> TakeHalfOfDay(StampScanner& text) {
  if (text.rest().size() < 2) return std::nullopt;
  StampScanner ahead = text;
  ahead.Skip();
  const bool morning = ahead.TakeWord("am") || ahead.TakeWord("a.m.");
  if (!morning && !ahead.TakeWord("pm") && !ahead.TakeWord("p.m.")) return std::nullopt;
  text = ahead;
  return morning ? 0 : 12;
}

// What may follow the seconds: decimals, AM or PM, and an offset.
bool FinishClock(StampScanner& text, int64_t hour, int64_t minute, int64_t second, Stamp& stamp) {
  const bool has_decimals = text.TakeBeforeDigit('.') || text.TakeBeforeDigit(',');
  const int32_t millis = has_decimals ? Thousandths(text.TakeDigits()) : 0;
  if (const std::optional<int> half = TakeHalfOfDay(text)) {
    if (hour > 12 + *half) return false;
    if (hour <= 12) hour = hour % 12 + *half;
  }
  if (hour > 24 || minute > 59 || second > 60) return false;
  const int64_t clock = hour * kMillisPerHour + minute * kMillisPerMinute + second * 1000 + millis;
  if (clock > kMillisPerDay) return false;
  const std::optional<int64_t> offset = TakeOffset(text);
  stamp.clock = clock - offset.value_or(0);
  stamp.absolute |= offset.has_value();
  return true;
}

bool TakeClock(StampScanner& text, Stamp& stamp) {
  const Digits first = text.TakeDigits();
  int64_t hour = first.value;
  int64_t minute = 0;
  int64_t second = 0;
  if (stamp.day && first.count == 6) {
    hour = first.value / 10'000;
    minute = first.value / 100 % 100;
    second = first.value % 100;
  } else if (first.count == 0) {
    return false;
  } else if (StampScanner ahead = text; !TakeHalfOfDay(ahead)) {
    const char separator = text.Peek();
    if (!text.TakeBeforeDigit(':') && !text.TakeBeforeDigit('.') && !text.TakeBeforeDigit('h')) {
      return false;
    }
    minute = text.TakeDigits().value;
    if (text.TakeBeforeDigit(separator)) {
      second = text.TakeDigits().value;
    } else if (text.Peek() == '.') {
      return false;  // 08:01.5 is minutes and seconds: a spreadsheet has dropped the hour.
    }
  }
  return FinishClock(text, hour, minute, second, stamp);
}

// "Mar 14 18:10:01 UTC 2024", as `date` prints it.
bool TakeClockBeforeYear(StampScanner& text, Stamp& stamp) {
  const int month = text.TakeName(kMonthNames);
  text.Skip();
  const Digits day = text.TakeDigits();
  text.Skip();
  if (month == 0 || !TakeClock(text, stamp)) return false;
  text.Skip();
  const Digits year = text.TakeDigits();
  stamp.day = DayNumber(year, month, day.value);
  return stamp.day && year.count == 4;
}

// What repeats an offset in words: "CET", "(Central European Time)" or "[Europe/Paris]".
bool NamesAZone(std::string_view text) {
  return (text.starts_with('(') && text.ends_with(')')) ||
         (text.starts_with('[') && text.ends_with(']')) ||
         (text.size() >= 3 && std::ranges::all_of(text, absl::ascii_isupper));
}

// Nearly every row starts "2024-03-14 18:10:01", which is read by position at several times the
// speed.
constexpr std::string_view kUsualShape = "0000-00-00 00:00:00";

bool HasUsualShape(std::string_view text) {
  if (text.size() < kUsualShape.size()) return false;
  const auto is_digit = [&](auto... at) {
    return ((static_cast<unsigned>(text[at] - '0') < 10) && ...);
  };
  return is_digit(0, 1, 2, 3, 5, 6, 8, 9, 11, 12, 14, 15, 17, 18) && text[4] == '-' &&
         text[7] == '-' && (text[10] == ' ' || text[10] == 'T' || text[10] == '\t') &&
         text[13] == ':' && text[16] == ':' &&
         (text.size() == kUsualShape.size() || !is_digit(kUsualShape.size()));
}

std::optional<Stamp> ConsumeUsualShape(std::string_view& text) {
  const auto two = [&](int at) { return (text[at] - '0') * 10 + (text[at + 1] - '0'); };
  const std::optional<int32_t> day = DayNumber({two(0) * 100 + two(2), 4}, two(5), two(8));
  const int hour = two(11), minute = two(14), second = two(17);
  text.remove_prefix(kUsualShape.size());
  if (!day) return std::nullopt;
  if (text.empty() && hour < 24 && minute < 60 && second < 60) {
    return Stamp{.day = day, .clock = ((hour * 60 + minute) * 60 + second) * 1000};
  }
  Stamp stamp{.day = day};
  StampScanner rest(text);
  if (!FinishClock(rest, hour, minute, second, stamp)) return std::nullopt;
  text = rest.rest();
  return stamp;
}

// A spreadsheet's share of a day is rounded, so a whole second within the rounding is what it
// meant.
int32_t ClockOfShare(Digits decimals) {
  const double step = kMillisPerDay / static_cast<double>(PowerOfTen(std::min(decimals.count, 18)));
  const double millis = static_cast<double>(decimals.value) * step;
  const double whole = std::round(millis / 1000) * 1000;
  return static_cast<int32_t>(std::round(std::abs(whole - millis) <= step / 2 ? whole : millis));
}

// An epoch time, a spreadsheet's serial number, or 20240301080001.
bool TakeNumber(StampScanner& text, Stamp& stamp) {
  const Digits whole = text.TakeDigits();
  const bool has_decimals = text.TakeBeforeDigit('.') || text.TakeBeforeDigit(',');
  const Digits decimals = has_decimals ? text.TakeDigits() : Digits{};
  const int count = whole.count;
  if ((count == 1 && whole.value == 0) || count == 5) {
    if (count == 5) stamp.day = whole.value - kSerialOf1970;
    if (count == 1 || has_decimals) stamp.clock = ClockOfShare(decimals);
    return true;
  }
  if (count == 8 || count == 14 || (count == 12 && whole.value < 300'000'000'000)) {
    const int64_t date = whole.value / PowerOfTen(count - 8);
    stamp.day = DayNumber({date / 10'000, 4}, date / 100 % 100, date % 100);
    if (count == 8) return stamp.day.has_value();
    const int64_t clock = whole.value * PowerOfTen(14 - count) % 1'000'000;
    const int64_t hour = clock / 10'000;
    const int64_t minute = clock / 100 % 100;
    const int64_t second = clock % 100;
    stamp.clock = ((hour * 60 + minute) * 60 + second) * 1000 + Thousandths(decimals);
    return stamp.day && hour < 24 && minute < 60 && second < 60;
  }
  // Seconds, milliseconds, microseconds or nanoseconds, told apart by their size.
  if (count < 9 || count > 19 || count % 3 == 2) return false;
  const int surplus = (count - 12) / 3 * 3 - (count - std::min(count, 18));
  const int64_t millis =
      count <= 10 ? whole.value * 1000 + Thousandths(decimals) : whole.value / PowerOfTen(surplus);
  stamp = {.day = millis / kMillisPerDay, .clock = millis % kMillisPerDay, .absolute = true};
  return true;
}

}  // namespace

std::optional<Stamp> ConsumeStamp(std::string_view& text, DateOrder order) {
  if (HasUsualShape(text)) return ConsumeUsualShape(text);
  StampScanner start(text);
  if (start.TakeName(kWeekdayNames) != 0) start.Skip(",.");
  Stamp stamp;
  StampScanner scanner = start;
  if (!TakeDate(scanner, order, stamp) && !TakeNumber(scanner = start, stamp = {}) &&
      !TakeClock(scanner = start, stamp = {}) &&
      !TakeClockBeforeYear(scanner = start, stamp = {})) {
    return std::nullopt;
  }
  if (!stamp.day && scanner.Peek() == ':' && !TakeClock(scanner = start, stamp = {})) {
    return std::nullopt;  // The zero of 0:15 is no share of a day.
  }
  if (!stamp.clock || !stamp.day) {
    StampScanner ahead = scanner;
    ahead.Skip(stamp.day ? ",.:Tt_-" : ",");
    if (ahead.TakeWord("at") || ahead.TakeWord("on")) ahead.Skip();
    Stamp whole = stamp;
    if (stamp.day ? TakeClock(ahead, whole) : TakeDate(ahead, order, whole)) {
      stamp = whole;
      scanner = ahead;
    }
  }
  text = scanner.rest();
  return stamp;
}

std::optional<Stamp> ParseStamp(std::string_view text, DateOrder order) {
  if (text.size() == kUsualShape.size() && HasUsualShape(text)) return ConsumeUsualShape(text);
  // An apostrophe keeps a spreadsheet from rewriting a cell.
  if (text.starts_with('\'')) text.remove_prefix(1);
  std::optional<Stamp> stamp = ConsumeStamp(text, order);
  if (!stamp || text.empty()) return stamp;
  StampScanner rest(text);
  rest.Skip();
  if (!rest.rest().empty() && !(stamp->absolute && NamesAZone(rest.rest()))) stamp.reset();
  return stamp;
}

int32_t SwapDayAndMonth(int32_t day) {
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(day))};
  return DayNumber({static_cast<int>(date.year()), 4}, static_cast<unsigned>(date.day()),
                   static_cast<unsigned>(date.month()))
      .value_or(day);
}

}  // namespace hearth::clients
