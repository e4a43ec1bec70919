// Times, dates and zones, between the API's forms and Abseil's.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/time/civil_time.h"
#include "absl/time/time.h"
#include "google/protobuf/duration.pb.h"
#include "google/protobuf/timestamp.pb.h"

namespace hearth {

inline absl::Time FromProto(const google::protobuf::Timestamp& time) {
  return absl::FromUnixSeconds(time.seconds()) + absl::Nanoseconds(time.nanos());
}

inline absl::Duration FromProto(const google::protobuf::Duration& duration) {
  return absl::Seconds(duration.seconds()) + absl::Nanoseconds(duration.nanos());
}

google::protobuf::Timestamp ToProto(absl::Time time);
google::protobuf::Duration ToProto(absl::Duration duration);

// Dates are written "2019-06-30".
absl::StatusOr<absl::CivilDay> ParseDate(std::string_view text);
std::string FormatDate(absl::CivilDay date);

// A clock time, "08:30", as the time since midnight.
absl::StatusOr<absl::Duration> ParseClockTime(std::string_view text);

// A time as a person types it: RFC 3339, or a date with an optional clock time, read in `zone`.
absl::StatusOr<absl::Time> ParseTime(std::string_view text, absl::TimeZone zone);

// Loads an IANA zone.
absl::StatusOr<absl::TimeZone> LoadZone(const std::string& name);

}  // namespace hearth
