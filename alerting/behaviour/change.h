// What a finding is about, which decides whether two findings are about the same thing.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "absl/time/civil_time.h"
#include "home/interpreter/night.h"

namespace hearth::alerting {

enum class Direction { kMore, kLess, kLater, kEarlier, kOut, kIn, kSlower, kOther };

// Local hours from `first` up to `end`. They wrap at midnight, so the night is {23, 6}.
struct Hours {
  int first = 0;
  int end = 24;

  bool Holds(int hour) const {
    return first < end ? first <= hour && hour < end : first <= hour || hour < end;
  }
  bool operator==(const Hours&) const = default;
};

inline constexpr Hours kNightHours = {kNightStartHour, kNightEndHour};
inline constexpr Hours kDayHours = {kNightEndHour, kNightStartHour};

struct Change {
  Direction direction = Direction::kOther;
  Hours hours;
  std::string room;  // Empty for the whole home.
  std::optional<absl::Weekday> weekday;

  bool operator==(const Change&) const = default;
};

inline bool IsTiming(const Change& change) {
  return change.direction == Direction::kLater || change.direction == Direction::kEarlier;
}

inline bool IsMoveOfDay(const Change& change) {
  return IsTiming(change) && change.hours == Hours{};
}

inline bool IsNightBathroom(const Change& change) {
  return change.hours == kNightHours && change.room == "Bathroom";
}

// Alert.subject of a behaviour alert: "less/16-20/Tuesday/Kitchen", or "more/23-6//" for the whole
// home on every day.
std::string SubjectOf(const Change& change);

// A subject that stops after its hours is about the first of `rooms`, on every day.
Change ChangeOf(std::string_view subject, std::span<const std::string> rooms);

std::string WeekdayName(absl::Weekday weekday);

// The same place and direction, at much the same hours.
bool IsSameChange(const Change& a, const Change& b);

// The same change, or the same one within some of `whole`'s hours or days.
bool IsPartOf(const Change& part, const Change& whole);

// One cause could be behind both, if they also began together: a day in bed is less of every other
// room, and a later day is a quieter morning and a busier night.
bool AreRelated(const Change& a, const Change& b);

}  // namespace hearth::alerting
