#include "base/times.h"

#include <fmt/core.h>

#include "absl/strings/ascii.h"

namespace hearth {
namespace {

// Abseil takes any number for a year, such as the 24 of "24-03-14".
bool IsPlausibleYear(int64_t year) { return year >= 1900 && year <= 2999; }

}  // namespace

google::protobuf::Timestamp ToProto(absl::Time time) {
  const timespec parts = absl::ToTimespec(time);
  google::protobuf::Timestamp proto;
  proto.set_seconds(parts.tv_sec);
  proto.set_nanos(static_cast<int32_t>(parts.tv_nsec));
  return proto;
}

google::protobuf::Duration ToProto(absl::Duration duration) {
  google::protobuf::Duration proto;
  proto.set_seconds(absl::IDivDuration(duration, absl::Seconds(1), &duration));
  proto.set_nanos(static_cast<int32_t>(absl::ToInt64Nanoseconds(duration)));
  return proto;
}

absl::StatusOr<absl::CivilDay> ParseDate(std::string_view text) {
  absl::CivilDay date;
  if (!absl::ParseCivilTime({text.data(), text.size()}, &date) || !IsPlausibleYear(date.year())) {
    return absl::InvalidArgumentError(
        fmt::format("\"{}\" is not a date; write it as 2026-03-31", text));
  }
  return date;
}

std::string FormatDate(absl::CivilDay date) {
  return fmt::format("{:04}-{:02}-{:02}", date.year(), date.month(), date.day());
}

absl::StatusOr<absl::Duration> ParseClockTime(std::string_view text) {
  absl::Time time;
  if (!absl::ParseTime("%H:%M", std::string(text), &time, nullptr) ||
      time == absl::InfiniteFuture() || time == absl::InfinitePast()) {
    return absl::InvalidArgumentError(
        fmt::format("\"{}\" is not a clock time; write it as 08:30", text));
  }
  return time - absl::UnixEpoch();
}

absl::StatusOr<absl::Time> ParseTime(std::string_view text, absl::TimeZone zone) {
  std::string spelled = absl::AsciiStrToUpper({text.data(), text.size()});
  constexpr size_t kDateLength = 10;
  if (spelled.size() > kDateLength && spelled[kDateLength] == 'T') spelled[kDateLength] = ' ';
  for (const char* format : {"%Y-%m-%d %H:%M:%E*S%Ez", "%Y-%m-%d %H:%M%Ez", "%Y-%m-%d %H:%M:%E*S",
                             "%Y-%m-%d %H:%M", "%Y-%m-%d"}) {
    absl::Time time;
    if (absl::ParseTime(format, spelled, zone, &time, nullptr) &&
        IsPlausibleYear(absl::ToCivilYear(time, zone).year())) {
      return time;
    }
  }
  return absl::InvalidArgumentError(fmt::format(
      "\"{}\" is not a time; write it as 2026-03-31 08:30 or 2026-03-31T08:30:00Z", text));
}

absl::StatusOr<absl::TimeZone> LoadZone(const std::string& name) {
  // Abseil would also read a path, or the machine's own zone, as a name.
  const bool is_name = !name.empty() && absl::ascii_isupper(name.front()) &&
                       name.find_first_of(".:") == std::string::npos;
  absl::TimeZone zone;
  if (!is_name || !absl::LoadTimeZone(name, &zone)) {
    return absl::InvalidArgumentError(fmt::format(
        "unknown time zone \"{}\"; use an IANA name such as Europe/London or UTC", name));
  }
  return zone;
}

}  // namespace hearth
