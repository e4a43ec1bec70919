// A day's figures are the same through every call and window.
#include <gmock/gmock.h>

#include <map>
#include <random>

#include "hearth/v1/caseload.pb.h"
#include "hearth/v1/history.pb.h"
#include "tests/server/watch/simulated_flat.h"

namespace hearth::alerting {
namespace {

using hearth::testing::Must;
using hearth::testing::TestServer;

constexpr int kDaysLived = 70;
// By date, and then by the figure's name.
using Figures = std::map<std::string, std::map<std::string, std::string>>;

std::string DateOfDay(int day) { return FormatDate(absl::CivilDay(2027, 3, 1) + day); }

// With outings, outages, silent sensors, one that chatters, a stay away and a move.
Flat TroubledFlat(int seed) {
  Flat flat(kDaysLived, seed);
  std::mt19937 random(seed);
  const auto any_time = [&] { return At(0, 0) + absl::Minutes(random() % (kDaysLived * 24 * 60)); };
  for (int outing = 0; outing < 20; ++outing) {
    const absl::Time left = any_time();
    flat.Erase(left, left + absl::Hours(3));
    for (const int hours : {0, 3}) flat.Add(left + absl::Hours(hours), kFrontDoor);
  }
  const absl::Time chatter = any_time();
  flat.Repeat(chatter, chatter + absl::Hours(30), absl::Minutes(3), kSofa);
  if (seed % 2 == 0)
    flat.Repeat(At(0, 7), At(kDaysLived, 0), absl::Hours(1), Event::kHub, Value::kHeartbeat);
  for (const uint16_t sensor : {kSofa, kBath, kKitchen, kSofa}) {
    const absl::Time died = any_time();
    flat.EraseSensor(sensor, died, died + absl::Hours(20 + random() % 250));
    const absl::Time dark = any_time();
    flat.Erase(dark, dark + absl::Hours(5 + random() % 60));
  }
  const absl::Time away = any_time();
  *flat.MarkAway(away).mutable_end_time() = ToProto(away + absl::Hours(50));
  flat.Record(v1::LIFE_EVENT_KIND_MOVE, any_time());
  return flat;
}

Figures FiguresOf(const TestServer& server, const std::string& resident, int last, int days) {
  const std::string who = "resident: '" + resident + "' end_date: '" + DateOfDay(last) + "' ";
  const std::string window = who + "days: " + std::to_string(days);
  Figures figures;
  const auto measures =
      Must(server.Call<v1::ListDailyMeasuresResponse, v1::ListDailyMeasuresRequest>(window));
  for (const v1::MeasureSeries& measure : measures.measures()) {
    for (const v1::DayValue& day : measure.days())
      figures[day.date()][measure.id()] = day.DebugString();
  }
  for (const std::string room : {"", "Lounge"}) {
    const auto map = Must(
        server.Call<v1::ActivityMap, v1::GetActivityMapRequest>(window + " room: '" + room + "'"));
    for (const v1::ActivityDay& day : map.days())
      figures[day.date()]["map " + room] = day.DebugString();
  }
  const auto summaries =
      Must(server.Call<v1::ListDaySummariesResponse, v1::ListDaySummariesRequest>(
          who + "page_size: 366 start_date: '" + DateOfDay(last + 1 - days) + "'"));
  for (const v1::DaySummary& day : summaries.days())
    figures[day.date()]["summary"] = day.SerializeAsString();
  return figures;
}

class SameDays : public ::testing::TestWithParam<int> {};

TEST_P(SameDays, ThroughEveryCallAndWindowWhateverWasAskedBefore) {
  const Flat flat = TroubledFlat(GetParam());
  const std::string& id = flat.home.resident.id();
  WatchedFlats whole({flat}, At(kDaysLived + 5, 12));
  Figures expected = FiguresOf(whole.server(), id, kDaysLived - 1, kDaysLived);
  const auto has_measure = [](const auto& day) { return day.second.contains("overall_activity"); };
  EXPECT_THAT(std::ranges::count_if(expected, has_measure),
              ::testing::AllOf(::testing::Gt(10), ::testing::Lt(kDaysLived - 5)));

  // This one gets a week of its events late, and summarises in whatever order it is asked.
  Flat early = flat;
  early.Erase(At(30, 0), At(37, 0));
  WatchedFlats pieces({early}, At(kDaysLived + 5, 12));
  FiguresOf(pieces.server(), id, 50, 10);
  pieces.Send(flat);
  std::mt19937 random(GetParam());
  for (int ask = 0; ask < 12; ++ask) {
    const int last = 5 + static_cast<int>(random() % (kDaysLived - 8));
    const int days = ask % 3 == 0 ? 1 : 1 + static_cast<int>(random() % last);
    Figures figures = FiguresOf(pieces.server(), id, last, days);
    for (int day = last + 1 - days; day <= last; ++day) {
      ASSERT_EQ(figures[DateOfDay(day)], expected[DateOfDay(day)])
          << days << " days to day " << last;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, SameDays, ::testing::Range(1, 7));

TEST(Triage, GivesTheLastMovementThatTheChecksBelieve) {
  Flat flat(11);
  flat.Erase(At(10, 9));
  flat.Add(At(10, 9), kKitchen);
  flat.Repeat(At(10, 9), At(12, 0), absl::Minutes(2), kSofa);
  WatchedFlats fleet = flat.Alone();
  fleet.RunUntil(At(11, 1));
  for (int restarts = 0; restarts < 2; ++restarts, fleet.server().Restart()) {
    const v1::Case row =
        Must(fleet.server().Call<v1::ListCaseloadResponse, v1::ListCaseloadRequest>()).cases(0);
    EXPECT_EQ(row.alert().kind(), "ONE_ROOM_STAY");
    EXPECT_EQ(FromProto(row.last_movement_time()), At(10, 9));
  }
}

}  // namespace
}  // namespace hearth::alerting
