#include "alerting/people/rota.h"

#include <random>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tests/server/test_server.h"

namespace hearth::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

constexpr char kDaysAndNights[] =
    "timezone: 'Europe/London' shifts { staff: 'day' start: '08:00' end: '20:00' } "
    "shifts { staff: 'night' start: '20:00' end: '08:00' } ";

std::string Between(const std::string& start, const std::string& end) {
  return absl::StrCat("start_time { seconds: ", absl::ToUnixSeconds(Utc(start)),
                      " } end_time { seconds: ", absl::ToUnixSeconds(Utc(end)), " } ");
}

// In UTC.
std::vector<std::string> Lines(const std::vector<alerting::RotaSpell>& spells) {
  std::vector<std::string> lines;
  lines.reserve(spells.size());
  for (const alerting::RotaSpell& spell : spells) {
    lines.push_back(absl::FormatTime("%d %R-", spell.start, absl::UTCTimeZone()) +
                    absl::FormatTime("%d %R ", spell.end, absl::UTCTimeZone()) +
                    absl::StrJoin(spell.staff, "+"));
  }
  return lines;
}

TEST(Rota, ANightIsAnHourShorterOrLongerWhenTheClocksChange) {
  const auto team = Parse<v1::Team>(kDaysAndNights);
  EXPECT_THAT(
      Lines(alerting::SpellsOf(team, Utc("2026-03-28 12:00"), Utc("2026-03-29 12:00"))),
      ElementsAre("28 12:00-28 20:00 day", "28 20:00-29 07:00 night", "29 07:00-29 12:00 day"));
  EXPECT_THAT(
      Lines(alerting::SpellsOf(team, Utc("2026-10-24 12:00"), Utc("2026-10-25 12:00"))),
      ElementsAre("24 12:00-24 19:00 day", "24 19:00-25 08:00 night", "25 08:00-25 12:00 day"));
}

TEST(Rota, ShiftsThatMeetInTheSkippedOrRepeatedHourLeaveNoGap) {
  const auto team = Parse<v1::Team>(
      "timezone: 'Europe/London' shifts { staff: 'a' start: '13:00' end: '01:30' } "
      "shifts { staff: 'b' start: '01:30' end: '13:00' }");
  for (const char* now : {"2026-03-25 00:00", "2026-10-20 00:00"}) {
    EXPECT_THAT(alerting::GapsAhead(team, Utc(now)), IsEmpty());
  }
  EXPECT_THAT(alerting::OnDuty(team, Utc("2026-03-29 00:59")), ElementsAre("a"));
  EXPECT_THAT(alerting::OnDuty(team, Utc("2026-03-29 01:00")), ElementsAre("b"));
  // 01:15 for the second time.
  EXPECT_THAT(alerting::OnDuty(team, Utc("2026-10-25 01:15")), ElementsAre("b"));
}

TEST(Rota, ANightBelongsToTheDayOnWhichItStarts) {
  const auto team = Parse<v1::Team>(
      "timezone: 'Europe/London' shifts { staff: 'day' start: '08:00' end: '20:00' } "
      "shifts { staff: 'night' start: '20:00' end: '08:00' weekdays: [1, 2, 3, 4, 5, 7] }");
  EXPECT_THAT(Lines(alerting::GapsAhead(team, Utc("2026-10-19 12:00"))),
              ElementsAre("24 19:00-25 08:00 ", "31 20:00-01 08:00 "));
  EXPECT_THAT(alerting::GapsAhead(v1::Team(), Utc("2026-10-19 12:00")), IsEmpty());
}

TEST(Rota, CoverTakesTheShiftsOfWhoeverIsOffAndNoOthers) {
  const auto team = Parse<v1::Team>(
      std::string(kDaysAndNights) + "backups: ['night', 'relief'] manager: 'relief' " +
      "exceptions { off: 'night' on: 'relief' " + Between("2026-01-05 12:00", "2026-01-06 12:00") +
      "} exceptions { off: 'relief' " + Between("2026-01-06 02:00", "2026-01-06 04:00") +
      "} exceptions { on: 'extra' " + Between("2026-01-06 03:00", "2026-01-06 09:00") + "}");
  EXPECT_THAT(Lines(alerting::SpellsOf(team, Utc("2026-01-05 10:00"), Utc("2026-01-06 21:00"))),
              ElementsAre("05 10:00-05 20:00 day", "05 20:00-06 02:00 relief", "06 02:00-06 03:00 ",
                          "06 03:00-06 04:00 extra", "06 04:00-06 08:00 relief+extra",
                          "06 08:00-06 09:00 day+extra", "06 09:00-06 20:00 day",
                          "06 20:00-06 21:00 night"));
  EXPECT_THAT(alerting::NextUp(team, Utc("2026-01-05 10:00")), ElementsAre("night", "relief"));
  EXPECT_THAT(alerting::NextUp(team, Utc("2026-01-05 13:00")), ElementsAre("relief"));
}

TEST(Rota, SpellsAgreeWithWhoIsOnDutyInAnyZone) {
  std::mt19937 random(1);
  const auto clock = [&] { return absl::StrCat(random() % 24, random() % 2 == 0 ? ":00" : ":30"); };
  // Half an hour's change, a change at midnight, and none.
  for (const char* zone : {"Australia/Lord_Howe", "America/Santiago", "Asia/Kolkata"}) {
    v1::Team team;
    team.set_timezone(zone);
    for (int i = 0; i < 12; ++i) {
      v1::Shift& shift = *team.add_shifts();
      shift.set_staff(std::to_string(i % 5));
      shift.set_start(clock());
      shift.set_end(clock());
      shift.add_weekdays(1 + i % 7);
    }
    absl::Time reached = Utc("2026-04-01 00:00");
    for (const alerting::RotaSpell& spell :
         alerting::SpellsOf(team, reached, Utc("2026-04-09 00:00"))) {
      ASSERT_EQ(spell.start, reached);
      for (; reached < spell.end; reached += absl::Minutes(30)) {
        ASSERT_THAT(alerting::OnDuty(team, reached),
                    ::testing::UnorderedElementsAreArray(spell.staff));
      }
    }
    EXPECT_EQ(reached, Utc("2026-04-09 00:00"));
  }
}

}  // namespace
}  // namespace hearth::testing
