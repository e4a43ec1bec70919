// The parsers of short text: times, dates, values, names, --columns and the home file.
#include <cstdint>

#include "base/times.h"
#include "clients/import/columns.h"
#include "clients/import/home_file.h"
#include "clients/import/stamp.h"
#include "clients/import/states.h"
#include "home/devices/placement.h"
#include "tests/fuzz/require.h"

namespace hearth::clients {
namespace {

void FuzzTimes(std::string_view text) {
  for (const DateOrder order :
       {DateOrder::kAny, DateOrder::kDayFirst, DateOrder::kMonthFirst, DateOrder::kYearFirst}) {
    const std::optional<Stamp> stamp = ParseStamp(text, order);
    if (!stamp) continue;
    Require(stamp->day || stamp->clock, "a stamp has a date or a time of day");
    Require(std::abs(stamp->clock.value_or(0)) < 2 * kMillisPerDay, "a clock is near its day");
    if (stamp->order == DateOrder::kEither) {
      Require(stamp->day && SwapDayAndMonth(SwapDayAndMonth(*stamp->day)) == stamp->day,
              "two swaps undo");
    }
  }
  if (const auto date = ParseDate(text); date.ok()) {
    Require(ParseDate(FormatDate(*date)) == date, "a date reads back");
  }
  if (const auto clock = ParseClockTime(text); clock.ok()) {
    Require(*clock >= absl::ZeroDuration() && *clock < absl::Hours(24), "a clock is in the day");
  }
  static const absl::TimeZone zone = *LoadZone("Europe/London");
  if (const auto time = ParseTime(text, zone); time.ok()) {
    const int64_t year = absl::ToCivilYear(*time, absl::UTCTimeZone()).year();
    Require(year >= 1 && year <= 9999, "a time fits a Timestamp");
  }
}

void FuzzNames(std::string_view text) {
  ParseStatePhrase(text);
  ParseNamedColumns(std::string(text)).IgnoreError();
  const std::string name = TidyName(text);
  Require(TidyName(name) == name, "a tidy name stays as it is");
  v1::Sensor sensor;
  sensor.set_name(name);
  sensor.set_room(RoomOfLocation(name));
  CompleteSensor(sensor);
  const std::string once = sensor.SerializeAsString();
  CompleteSensor(sensor);
  Require(sensor.SerializeAsString() == once, "a complete sensor stays as it is");
}

void FuzzHome(std::string_view text) {
  const auto home = ReadHomeFile({.name = "home.toml", .bytes = text});
  if (!home.ok()) return;
  const std::string written = FormatHomeFile(*home);
  const auto again = ReadHomeFile({.name = "home.toml", .bytes = written});
  Require(again.ok() && again->SerializeAsString() == home->SerializeAsString(),
          "a home file reads back");
}

}  // namespace
}  // namespace hearth::clients

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  if (text.find('\n') != std::string_view::npos) {
    hearth::clients::FuzzHome(text);
  } else {
    hearth::clients::FuzzTimes(text);
    hearth::clients::FuzzNames(text);
  }
  return 0;
}
