#include "alerting/behaviour/change.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "base/weekdays.h"

namespace hearth::alerting {
namespace {

constexpr std::array<std::string_view, 8> kDirectionNames = {"more", "less", "later",  "earlier",
                                                             "out",  "in",   "slower", "other"};

template <typename Enum>
std::optional<Enum> FindName(std::span<const std::string_view> names, std::string_view name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return static_cast<Enum>(found - names.begin());
}

int SharedHours(Hours a, Hours b) {
  int shared = 0;
  for (int hour = 0; hour < 24; ++hour) shared += a.Holds(hour) && b.Holds(hour) ? 1 : 0;
  return shared;
}

bool IsBusierNight(const Change& change) {
  return change.direction == Direction::kMore && change.hours == kNightHours && !change.weekday;
}

bool StandsApart(const Change& a, const Change& b) {
  // Time out is no part of the measures of life at home. Only a resident who does less of
  // everything also stays in.
  if (a.direction == Direction::kOut) return true;
  if (a.direction == Direction::kIn) return !b.room.empty() || b.direction == Direction::kMore;
  // More use of the bathroom has causes of its own, and is never just time taken from another room.
  return a.direction == Direction::kMore && a.room == "Bathroom" && b.direction != Direction::kMore;
}

}  // namespace

std::string WeekdayName(absl::Weekday weekday) {
  return std::string(kWeekdays[static_cast<size_t>(weekday)]);
}

std::string SubjectOf(const Change& change) {
  return fmt::format("{}/{}-{}/{}/{}", kDirectionNames[static_cast<size_t>(change.direction)],
                     change.hours.first, change.hours.end,
                     change.weekday ? WeekdayName(*change.weekday) : "", change.room);
}

Change ChangeOf(std::string_view subject, std::span<const std::string> rooms) {
  const std::vector<std::string> parts =
      absl::StrSplit(std::string(subject), absl::MaxSplits('/', 3));
  Change change;
  change.direction = FindName<Direction>(kDirectionNames, parts[0]).value_or(Direction::kOther);
  if (parts.size() > 1) {
    const std::pair<std::string, std::string> text = absl::StrSplit(parts[1], '-');
    Hours hours;
    if (absl::SimpleAtoi(text.first, &hours.first) && absl::SimpleAtoi(text.second, &hours.end)) {
      change.hours = hours;
    }
  }
  if (parts.size() > 2) change.weekday = FindName<absl::Weekday>(kWeekdays, parts[2]);
  if (parts.size() > 3) {
    change.room = parts[3];
  } else if (!rooms.empty()) {
    change.room = rooms.front();
  }
  return change;
}

bool IsSameChange(const Change& a, const Change& b) {
  const int longer = std::max(SharedHours(a.hours, a.hours), SharedHours(b.hours, b.hours));
  return a.direction == b.direction && a.room == b.room && a.weekday == b.weekday &&
         2 * SharedHours(a.hours, b.hours) >= longer;
}

bool IsPartOf(const Change& part, const Change& whole) {
  // Whatever gets someone up at night takes them through the bedroom and the hallway.
  if (IsBusierNight(part) && IsBusierNight(whole) &&
      (part.room == "Bedroom" || part.room == "Hallway")) {
    return true;
  }
  return IsSameChange(part, whole) ||
         (part.direction == whole.direction && part.room == whole.room && !whole.weekday &&
          SharedHours(part.hours, whole.hours) == SharedHours(part.hours, part.hours));
}

bool AreRelated(const Change& a, const Change& b) {
  if (a.weekday != b.weekday) {
    // What happens on one weekday also shows, more faintly, over all days.
    return !(a.weekday && b.weekday) && a.direction == b.direction &&
           (a.room == b.room || a.room.empty() || b.room.empty()) &&
           SharedHours(a.hours, b.hours) > 0;
  }
  if (IsTiming(a) && IsTiming(b)) return a.direction == b.direction;
  if (IsTiming(a) || IsTiming(b)) {
    // A day that has moved holds as many meals and visits to the bathroom as before.
    const Change& other = IsTiming(a) ? b : a;
    return other.hours != kDayHours || (other.room != "Kitchen" && other.room != "Bathroom");
  }
  if (a.direction == b.direction && a.room == b.room) return true;
  return SharedHours(a.hours, b.hours) > 0 && !StandsApart(a, b) && !StandsApart(b, a);
}

}  // namespace hearth::alerting
