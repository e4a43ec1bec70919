#include "base/times.h"

#include <gtest/gtest.h>

namespace hearth {
namespace {

TEST(Times, ReadsATimeWithoutAnOffsetInTheGivenZone) {
  const absl::TimeZone london = *LoadZone("Europe/London");
  const absl::Time expected = absl::FromUnixSeconds(1561878000);  // 2019-06-30 07:00 UTC
  for (const char* text : {"2019-06-30 08:00", "2019-06-30t07:00:00z", "2019-06-30T09:00+02:00"}) {
    EXPECT_EQ(ParseTime(text, london).value(), expected) << text;
  }
  for (const char* text : {"infinite-future", "75692024-03-14", "19-06-30 08:00"}) {
    EXPECT_FALSE(ParseTime(text, london).ok()) << text;
  }
}

TEST(Times, RefusesDatesAndZonesThatDoNotExist) {
  EXPECT_EQ(FormatDate(*ParseDate("2020-02-29")), "2020-02-29");
  EXPECT_FALSE(ParseDate("2019-02-29").ok());
  for (const char* name : {"", "Mars/Olympus", "localtime", "/etc/localtime", "Etc/../UTC"}) {
    EXPECT_FALSE(LoadZone(name).ok()) << name;
  }
}

TEST(Times, RoundTripsThroughTheApiForms) {
  const absl::Time time = absl::FromUnixMillis(1561878000123);
  EXPECT_EQ(FromProto(ToProto(time)), time);
  EXPECT_EQ(FromProto(ToProto(absl::Milliseconds(90500))), absl::Milliseconds(90500));
  EXPECT_EQ(ParseClockTime("08:30").value(), absl::Minutes(510));
}

}  // namespace
}  // namespace hearth
