// A standby's derived data is what it would compute afresh, whatever the active node writes.
#include "server/derived/warmer.h"

#include <gmock/gmock.h>

#include <random>

#include "absl/strings/escaping.h"
#include "base/times.h"
#include "clients/cli/client.h"
#include "hearth/v1/event.pb.h"
#include "hearth/v1/privacy.pb.h"
#include "server/app/server.h"
#include "server/derived/home_writer.h"
#include "tests/server/storage/test_database.h"
#include "tests/test_folder.h"

namespace hearth::server {
namespace {

using testing::Must;
using testing::TestNode;

class Standby : public ::testing::Test {
 protected:
  using Tables = std::map<std::string, std::string>;

  Standby() {
    EXPECT_TRUE(active_.Lead(clock_));
    Must(Migrate(*active_.store, Migrations()));
    Restart();
  }

  void Restart(int keep_days = 0) {
    server_.reset();
    server_ = Must(Server::Open(
        {.data_dir = folder_.path(), .keep_days = keep_days, .shared_store = active_.store},
        clock_));
    client_.emplace(server_->Channel(), server_->admin_token());
  }

  const clients::Client& client() const { return client_.value(); }

  void AddHome(const std::string& id, int days) {
    v1::CreateResidentRequest request;
    request.mutable_resident()->set_id(id);
    request.mutable_resident()->set_timezone("UTC");
    Must(client().Call<v1::Resident>(request));
    Send(id, clock_.Now() - absl::Hours(24 * days), absl::Hours(24 * days), 20 * days);
  }

  void Send(const std::string& id, absl::Time from, absl::Duration length, int count) {
    v1::IngestEventsRequest request;
    request.set_resident(id);
    request.set_history(true);
    for (int i = 0; i < count; ++i) {
      v1::Event& event = *request.add_events();
      event.set_sensor(random_() % 2 == 0 ? "Kitchen" : "Bedroom");
      *event.mutable_time() = ToProto(from + length * (random_() % 1000) / 1000);
    }
    Must(client().Call<v1::IngestEventsResponse>(request));
  }

  static Tables WarmUp(Warmer& warmer, TestNode& node) {
    for (Must(warmer.Follow()); warmer.CountCold() > 0; Must(warmer.Follow())) {
      Must(warmer.WarmSome({}));
    }
    Tables tables;
    Must(node.own->store().ScanAll([&](std::string_view key, std::string_view value) {
      if (IsOwnKey(key)) tables.emplace(key, value);
      return true;
    }));
    return tables;
  }

  // The standby may also hold what is no longer needed.
  void ExpectTrueAndWarm() {
    const Tables kept = WarmUp(warmer_, standby_);
    const testing::TestFolder empty;
    TestNode fresh(shared_, empty.path());
    Warmer afresh(clock_, fresh.follower, general_);
    const Tables expected = WarmUp(afresh, fresh);
    for (const auto& [key, value] : expected) {
      if (Table{key.front()} == Table::kDayDetail && !kept.contains(key)) continue;
      ASSERT_TRUE(kept.contains(key) && kept.at(key) == value) << absl::CHexEscape(key);
    }
    const auto is_day = [](const auto& row) { return Table{row.first.front()} == Table::kDay; };
    EXPECT_EQ(std::ranges::count_if(kept, is_day), std::ranges::count_if(expected, is_day));
    EXPECT_GT(std::ranges::count_if(kept, is_day), 0);
  }

  SimulatedClock clock_{absl::FromCivil(absl::CivilHour(2026, 3, 2, 5), absl::UTCTimeZone())};
  std::mt19937 random_{1};
  const alerting::GeneralModels general_{};
  const testing::TestDatabase shared_;
  const testing::TestFolder folder_;
  TestNode active_{shared_, folder_.path() / "active"};
  TestNode standby_{shared_, folder_.path() / "standby"};
  Warmer warmer_{clock_, standby_.follower, general_};
  std::unique_ptr<Server> server_;
  std::optional<clients::Client> client_;
};

TEST_F(Standby, FollowsLateEventsEditsAndMornings) {
  AddHome("a", 10);
  for (int round = 0; round < 16; ++round) {
    SCOPED_TRACE(round);
    const absl::Duration passed = absl::Hours(random_() % 20);
    clock_.Set(clock_.Now() + passed);
    if (round % 4 == 1) Send("a", clock_.Now() - absl::Hours(24 * 6), absl::Hours(24 * 5), 3);
    if (round % 8 == 3) {
      Must(server_->writer().Edit("a", [&](v1::Resident& resident) {
        resident.mutable_sensors(0)->set_room("Room " + std::to_string(round));
        return absl::OkStatus();
      }));
    }
    Send("a", clock_.Now() - passed - absl::Seconds(1), passed, 10);
    ExpectTrueAndWarm();
  }
}

TEST_F(Standby, KeepsNothingAheadOfTheActiveNodesClock) {
  AddHome("a", 5);
  const SimulatedClock ahead(clock_.Now() + absl::Hours(2));
  Warmer hasty(ahead, standby_.follower, general_);
  WarmUp(hasty, standby_);
  const int64_t outdatings = shared_.Number("SELECT count(*) FROM hearth.outdatings");
  Send("a", clock_.Now() - absl::Minutes(30), absl::Minutes(30), 10);
  EXPECT_EQ(shared_.Number("SELECT count(*) FROM hearth.outdatings"), outdatings)
      << "events that are on time need no word";
  clock_.Set(ahead.Now());
  Send("a", clock_.Now() - absl::Minutes(1), absl::Minutes(1), 1);
  ExpectTrueAndWarm();
}

TEST_F(Standby, DropsWhatRetentionDeletes) {
  constexpr int kKeptDays = 120;
  AddHome("a", 10);
  WarmUp(warmer_, standby_);
  const absl::CivilDay first_kept = absl::ToCivilDay(clock_.Now(), absl::UTCTimeZone()) - 4;
  clock_.Set(clock_.Now() + absl::Hours(24 * (kKeptDays - 4)));
  Restart(kKeptDays);
  Send("a", clock_.Now() - absl::Minutes(2), absl::Minutes(1), 1);
  Must(server_->ApplyRetention());
  Must(active_.store->Sync());

  const std::optional<Event> first = Must(EventLog(*active_.store).First("a"));
  EXPECT_EQ(absl::ToCivilDay(first.value_or(Event()).time, absl::UTCTimeZone()), first_kept);
  const auto oldest_day = WarmUp(warmer_, standby_).lower_bound("D")->first;
  EXPECT_EQ(Key::LastDate(oldest_day), first_kept);
}

TEST_F(Standby, ForgetsTheErasedAlsoWhenTheirIdIsUsedAgain) {
  for (const char* id : {"a", "b", "c"}) AddHome(id, 6);
  ExpectTrueAndWarm();
  for (const char* id : {"a", "b"}) {
    v1::EraseResidentRequest request;
    request.set_resident(id);
    Must(client().Call<v1::EraseResidentResponse>(request));
  }
  AddHome("b", 3);
  ExpectTrueAndWarm();
}

}  // namespace
}  // namespace hearth::server
