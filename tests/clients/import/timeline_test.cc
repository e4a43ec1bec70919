#include <algorithm>
#include <numeric>

#include "tests/clients/import/read_text.h"

namespace hearth::clients {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

// The UTC clock times of rows written as "01:10,Hall", on the day that London's clocks go back.
std::vector<std::string> InRepeatedHour(const std::vector<std::string>& rows) {
  std::string text = "date,time,room,resident\n";
  for (const std::string& row : rows) text += "2024-10-27," + row + "\n";
  const v1::ImportReport report = Read(text, {{"--timezone", "Europe/London"}});
  std::vector<std::string> times;
  for (const v1::Event& event : report.first_events()) {
    times.push_back(absl::FormatTime("%H:%M", FromProto(event.time()), absl::UTCTimeZone()));
  }
  return times;
}

TEST(RepeatedHour, KeepsItsOrderInEitherDirection) {
  std::vector<std::string> rows = {"00:50,Hall,a", "01:10,Hall,a", "01:40,Hall,a",
                                   "01:20,Snug,a", "01:50,Hall,a", "02:05,Hall,a"};
  const auto expected = ElementsAre("23:50", "00:10", "00:40", "01:20", "01:50", "02:05");
  EXPECT_THAT(InRepeatedHour(rows), expected);
  std::ranges::reverse(rows);
  EXPECT_THAT(InRepeatedHour(rows), expected);
}

TEST(RepeatedHour, IsFollowedForEachHomeAndEachRunOfRows) {
  EXPECT_THAT(InRepeatedHour(
                  {"01:40,Hall,a", "01:10,Hall,b", "01:15,Hall,a", "01:20,Hall,b", "01:30,Hall,b"}),
              ElementsAre("00:40", "00:10", "01:15", "00:20", "00:30"));
  EXPECT_THAT(InRepeatedHour(
                  {"01:40,Hall,a", "01:10,Hall,a", "03:00,Hall,a", "01:20,Snug,a", "03:00,Snug,a"}),
              ElementsAre("00:40", "01:10", "03:00", "00:20", "03:00"));
}

TEST(RepeatedHour, AFewSecondsOfDisorderAreNoClockChange) {
  EXPECT_THAT(InRepeatedHour({"01:10:03,Hall,a", "01:10:01,Snug,a", "01:30,Hall,a"}),
              ElementsAre("00:10", "00:10", "00:30"));
}

TEST(RepeatedHour, AnEndComesAfterItsStart) {
  EXPECT_THAT(
      Events(Read("start,end,name\n2024-10-27 01:50,2024-10-27 01:05,Bed\n",
                  {{"--timezone", "Europe/London"}})),
      ElementsAre("ann 2024-10-27 00:50:00 Bed active", "ann 2024-10-27 01:05:00 Bed inactive"));
}

TEST(Ends, OneBeforeItsStartMakesItsRowUnreadable) {
  std::vector<std::string> rows = {
      "03/02/2024 08:00,03/02/2024 08:00,Bed\n", "03/02/2024 09:00,03/02/2024 08:59,Bed\n",
      "03/02/2024 10:00,,Bed\n", "03/02/2024 11:00,04/01/2024 08:00,Bed\n",
      "04/13/2024 08:00,04/13/2999 08:00,Bed\n"};
  for (const int first_line : {3, 2}) {
    const v1::ImportReport report = Read(fmt::format("start,end,name\n{}", fmt::join(rows, "")));
    EXPECT_THAT(
        Events(report),
        ElementsAre("ann 2024-03-02 08:00:00 Bed active", "ann 2024-03-02 08:00:00 Bed inactive",
                    "ann 2024-03-02 10:00:00 Bed active", "ann 2024-03-02 11:00:00 Bed active",
                    "ann 2024-04-01 08:00:00 Bed inactive"));
    const v1::ImportedFile& file = report.files(0);
    ASSERT_EQ(file.unreadable_count(), 2);
    EXPECT_EQ(file.unreadable(0).line(), first_line);
    EXPECT_EQ(file.unreadable(first_line == 3 ? 0 : 1).reason(),
              "it ends at 2024-03-02 08:59:00, before its start at 2024-03-02 09:00:00");
    std::ranges::reverse(rows);
  }
}

TEST(TwoDates, ThatDisagreeAreNotGuessedBetween) {
  const std::string text = "Date,Time,Room\n2024-03-14,2024-06-01 08:00,Hall\n";
  EXPECT_THAT(WhyRefused(text), HasSubstr("line 2: \"2024-06-01 08:00\" is not on \"2024-03-14\"; "
                                          "give --columns date=date"));
  EXPECT_THAT(Events(Read(text, {{"--columns", "date=date"}})),
              ElementsAre("ann 2024-03-14 08:00:00 Hall active"));
  EXPECT_THAT(Events(Read(text, {{"--columns", "date="}})),
              ElementsAre("ann 2024-06-01 08:00:00 Hall active"));
  EXPECT_THAT(WhyRefused("date,time,room\n2024-03-14,2024-03-15 08:00,Hall\n"),
              HasSubstr("is not on"));
  EXPECT_THAT(
      WhyRefused("start,end date,end,name\n2024-03-14 08:00,2024-03-15,2024-03-14 09:00,Bed\n"),
      HasSubstr("--columns end-date=enddate"));
}

TEST(TwoDates, MayDifferInSpellingZoneOrSubject) {
  for (const char* text : {"date,time,room\n03/01/2024,2024-03-01 23:30,Hall\n",
                           "date,time,room\n01/03/2024,2024-03-01 23:30,Hall\n",
                           "date,time,room\n,2024-03-01 23:30,Hall\n",
                           "date,time,room\n2024-03-02,2024-03-01T23:30Z,Hall\n",
                           "date,time_utc,room\n2024-03-02,2024-03-01 23:30,Hall\n",
                           "date (UTC),time,room\n2024-03-02,2024-03-01 23:30,Hall\n",
                           "day,time,room\n12,2024-03-01 23:30,Hall\n",
                           "created,time,room\n2024-06-01,2024-03-01 23:30,Hall\n"}) {
    EXPECT_THAT(Events(Read(text)), ElementsAre("ann 2024-03-01 23:30:00 Hall active")) << text;
  }
}

TEST(Zones, AHeaderOrAColumnMaySayWhatTimesAreIn) {
  const Flags london = {{"--timezone", "Europe/London"}};
  const auto expected = ElementsAre("ann 2024-07-01 08:00:00 Hall active");
  EXPECT_THAT(Events(Read("Time (UTC),room\n2024-07-01 08:00,Hall\n", london)), expected);
  EXPECT_THAT(Events(Read("time,room,timezone\n2024-07-01 10:00,Hall,Europe/Paris\n", london)),
              expected);
  EXPECT_EQ(Read("time,room\n2024-07-01 08:00,Hall\n").residents(0).timezone_source(),
            v1::TIMEZONE_SOURCE_ASSUMED);
}

TEST(DayAndMonth, AreSettledByTheLastRowOfALongFile) {
  std::string text = "time,room\n";
  for (int i = 0; i < 20'000; ++i) text += "03/01/2024 08:00,Hall\n";
  EXPECT_EQ(Events(Read(text + "03/14/2024 08:00,Hall\n"))[0],
            "ann 2024-03-01 08:00:00 Hall active");
  EXPECT_EQ(Events(Read(text + "14/03/2024 08:00,Hall\n"))[0],
            "ann 2024-01-03 08:00:00 Hall active");
}

TEST(DayAndMonth, AreNeverGuessed) {
  const std::string text = "time,room\n03/01/2024 08:00,Hall\n";
  EXPECT_THAT(WhyRefused(text), HasSubstr("--date-order"));
  EXPECT_THAT(WhyRefused(text + "14/03/2024 08:00,Hall\n03/14/2024 08:00,Hall\n"),
              HasSubstr("line 3 has its day first, and that on line 4"));
  EXPECT_THAT(WhyRefused("time,room\n19-06-12 08:00,Hall\n"), HasSubstr("--date-order ymd"));
  EXPECT_THAT(Events(Read(text, {{"--date-order", "mdy"}})),
              ElementsAre("ann 2024-03-01 08:00:00 Hall active"));
}

TEST(RowSpool, GivesBackAnyRangeFromDiskAndMemory) {
  constexpr uint32_t kRows = 11;
  RowSpool spool(/*block_rows=*/4);
  for (uint32_t line = 0; line < kRows; ++line) spool.Add({.line = line});
  for (uint32_t begin = 0; begin <= kRows; ++begin) {
    for (uint32_t end = begin; end <= kRows; ++end) {
      for (const bool backwards : {false, true}) {
        std::vector<uint32_t> lines;
        ASSERT_TRUE(spool
                        .Read(begin, end, backwards,
                              [&](std::span<const SpooledRow> rows) {
                                auto at = backwards ? lines.begin() : lines.end();
                                for (const SpooledRow& row : rows)
                                  at = lines.insert(at, row.line) + 1;
                                return absl::OkStatus();
                              })
                        .ok());
        std::vector<uint32_t> expected(end - begin);
        std::iota(expected.begin(), expected.end(), begin);
        ASSERT_EQ(lines, expected);
      }
    }
  }
}

}  // namespace
}  // namespace hearth::clients
