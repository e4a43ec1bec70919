#include "clients/import/stamp.h"

#include <gtest/gtest.h>

#include <random>

#include "absl/time/time.h"

namespace hearth::clients {
namespace {

std::string Spelled(std::string_view text, DateOrder order = DateOrder::kAny) {
  const std::optional<Stamp> stamp = ParseStamp(text, order);
  if (!stamp || !stamp->day || !stamp->clock) return "none";
  const absl::Time time =
      absl::FromUnixMillis(int64_t{*stamp->day} * kMillisPerDay + *stamp->clock);
  return absl::FormatTime("%Y-%m-%d %H:%M:%E*S", time, absl::UTCTimeZone()) +
         (stamp->absolute ? "Z" : "");
}

TEST(Stamp, ReadsLocalSpellings) {
  for (const char* text : {"2024-03-14 18:10:01",
                           "2024-03-14T18:10:01",
                           "2024/3/14 18:10:01",
                           "14/03/2024 18:10:01",
                           "3/14/2024 6:10:01 PM",
                           "3/14/24, 6:10:01\u202FPM",
                           "14.03.2024 18.10.01",
                           "14-Mar-24 18:10:01",
                           "14 Mar 2024 18:10:01",
                           "Thursday, March 14th, 2024 at 6:10:01 p.m.",
                           "2024年3月14日 18:10:01",
                           "20240314181001",
                           "20240314T181001",
                           "45365.75695602",
                           "45365,756956",
                           "2024-03-14 18:10:01.000400",
                           "Thu Mar 14 18:10:01 2024",
                           "18:10:01 14/03/2024",
                           "14/Mar/2024:18:10:01",
                           "'2024-03-14 18:10:01",
                           "2024-03-14 18:10:01 PM"}) {
    EXPECT_EQ(Spelled(text), "2024-03-14 18:10:01") << text;
  }
  EXPECT_EQ(Spelled("3/14/2024 12:05 AM"), "2024-03-14 00:05:00");
  EXPECT_EQ(Spelled("3/14/2024 12:05 PM"), "2024-03-14 12:05:00");
  EXPECT_EQ(Spelled("14/03/2024 6pm"), "2024-03-14 18:00:00");
  EXPECT_EQ(Spelled("14/03/2024 8h15"), "2024-03-14 08:15:00");
  EXPECT_EQ(Spelled("2024-03-14 24:00"), "2024-03-15 00:00:00");
  EXPECT_EQ(Spelled("24-03-14 18:10", DateOrder::kYearFirst), "2024-03-14 18:10:00");
}

TEST(Stamp, ReadsInstants) {
  for (const char* text :
       {"2024-03-14T18:10:01.25Z", "2024-03-14 23:40:01,250+05:30", "2024-03-14 13:10:01.25 -0500",
        "2024-03-15 06:10:01.25+12", "2024-03-14 19:10:01.25 GMT+1", "2024-03-14 18:10:01.25 UTC",
        "1710439801.25", "1710439801250", "1710439801250000", "1710439801250000000",
        "Thu Mar 14 2024 19:10:01.25 GMT+0100 (Central European Time)",
        "2024-03-14T19:10:01.25+01:00[Europe/Paris]", "2024-03-14 18:10:01.25 +0000 UTC",
        "Thu Mar 14 18:10:01.25 UTC 2024"}) {
    EXPECT_EQ(Spelled(text), "2024-03-14 18:10:01.25Z") << text;
  }
}

TEST(Stamp, RefusesWhatIsNoTime) {
  for (const char* text :
       {"", "2023-02-29 08:00", "2024-13-01 08:00", "2024-03-14 25:00", "2024-03-14 08:60",
        "2024-03-14 13:00 AM", "2024-03-14 08:00 IST", "2024-03-14 08:00+25:00", "2024-03-14",
        "2024-03-14 10:01.5", "1.71044E+12", "12345678901234567890123", "2024-03-14 08:"}) {
    EXPECT_EQ(Spelled(text), "none") << text;
  }
}

TEST(Stamp, AgreesWithAbseilOnRandomTimes) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 2000; ++i) {
    const absl::Time time =
        absl::FromUnixMillis(700'000'000'000 + static_cast<int64_t>(random() % 2'000'000'000'000));
    const absl::TimeZone zone = absl::FixedTimeZone((static_cast<int>(random() % 105) - 48) * 900);
    const std::string expected =
        absl::FormatTime("%Y-%m-%d %H:%M:%E*SZ", time, absl::UTCTimeZone());
    for (const char* format :
         {"%Y-%m-%dT%H:%M:%E*S%Ez", "%a, %d %b %Y %H:%M:%E6S %z", "%m/%d/%y %I:%M:%E3S %p %z"}) {
      const std::string text = absl::FormatTime(format, time, zone);
      ASSERT_EQ(Spelled(text, DateOrder::kMonthFirst), expected) << text;
    }
  }
}

}  // namespace
}  // namespace hearth::clients
