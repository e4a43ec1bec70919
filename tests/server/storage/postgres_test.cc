// What a shared store must do beyond store_test.cc.
#include <gmock/gmock.h>

#include <future>
#include <thread>

#include "server/storage/postgres/commit.h"
#include "tests/server/storage/test_database.h"
#include "tests/test_folder.h"

namespace hearth::server {
namespace {

using ::testing::HasSubstr;
using testing::Must;
using testing::TestDatabase;
using testing::TestNode;

// The first is read from the database, and the second from the node's own tables.
const Key kSharedKey = Key(Table::kAlert).Add("a");
const Key kDerivedKey = Key(Table::kDay).Add("a");

absl::Status AppendTo(Store& store, const Key& key, const std::string& value,
                      Durability durability = Durability::kSynced) {
  Batch batch;
  batch.Append(key, value);
  return store.Write(batch, durability);
}

void AwaitTrue(const std::function<bool()>& condition) {
  while (!condition()) std::this_thread::sleep_for(std::chrono::milliseconds(10));
}

class SharedStore : public ::testing::Test {
 protected:
  SharedStore() { EXPECT_TRUE(first_.Lead(clock_)); }

  // Returns once it is sure.
  void KeepDerived() {
    Must(AppendTo(*first_.store, kDerivedKey, "kept"));
    Must(AppendTo(*first_.store, kSharedKey, "."));
  }

  const SystemClock clock_;
  const TestDatabase shared_;
  const testing::TestFolder folder_;
  TestNode first_{shared_, folder_.path() / "first"};
  TestNode second_{shared_, folder_.path() / "second"};
};

TEST_F(SharedStore, ANodeWhoseTermIsOverWritesNothing) {
  Must(AppendTo(*first_.store, kSharedKey, "1"));
  EXPECT_FALSE(second_.Lead(clock_));
  ASSERT_TRUE(second_.Lead(clock_, /*has_waited=*/true));
  EXPECT_THAT(AppendTo(*first_.store, kSharedKey, "x").ToString(), HasSubstr("another node"));
  EXPECT_FALSE(first_.store->lease().ok());
  Must(AppendTo(*second_.store, kSharedKey, "2"));
  EXPECT_EQ(Must(second_.store->Get(kSharedKey)), "12");
  EXPECT_FALSE(first_.Lead(clock_)) << "its end must not free the other's lease";
}

TEST_F(SharedStore, ACleanEndCommitsAllAndFreesTheLease) {
  Must(AppendTo(*first_.store, kSharedKey, "1", Durability::kUnsynced));
  first_.store.reset();
  ASSERT_TRUE(second_.Lead(clock_));
  EXPECT_EQ(Must(second_.store->Get(kSharedKey)), "1");
}

TEST_F(SharedStore, ALeaseIsNotTakenOnAStaleSight) {
  Lease::Sight sight = Must(second_.lease.Look());
  sight.has_run_out = true;
  Must(AppendTo(*first_.store, kSharedKey, "1"));
  EXPECT_FALSE(Must(second_.lease.Take(sight, *second_.own, "second")));
}

TEST_F(SharedStore, ACommitTakesEffectOnceAndNeverAfterALostOne) {
  first_.store.reset();
  const Lease::Sight sight = Must(first_.lease.Look());
  Commit commit;
  commit.Add({Batch::Change::kAppend, kSharedKey.bytes(), "1"});
  const auto send = [&](int64_t number) {
    return commit.Send(*shared_.Connect(), sight.epoch, number, absl::UnixEpoch());
  };
  Must(send(sight.commit + 1));
  Must(send(sight.commit + 1));
  EXPECT_THAT(send(sight.commit + 3).ToString(), HasSubstr("LOST commits"));
  ASSERT_TRUE(second_.Lead(clock_));
  EXPECT_EQ(Must(second_.store->Get(kSharedKey)), "1");
}

TEST_F(SharedStore, WritesAndReadsOutlastTheirConnections) {
  constexpr size_t kWrites = 25;
  std::jthread breaker([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      // It warns of a session that has just ended by itself.
      shared_.Connect()
          ->RunScript(
              "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'hearth'")
          .IgnoreError();
      std::this_thread::sleep_for(std::chrono::milliseconds(150));
    }
  });
  for (size_t count = 1; count <= kWrites; ++count) {
    Must(AppendTo(*first_.store, kSharedKey, "."));
    ASSERT_EQ(Must(first_.store->Get(kSharedKey)), std::string(count, '.'));
  }
}

TEST_F(SharedStore, ACommitWhoseWaitForAReplicaIsCancelledIsNotAcknowledged) {
  const auto wait_for = [&](const std::string& replicas) {
    shared_.Run("ALTER SYSTEM SET synchronous_standby_names = '" + replicas + "'");
    shared_.Run("SELECT pg_reload_conf()");
  };
  const auto cancel_a_wait = [&] {
    return shared_.Number(
               "SELECT count(pg_cancel_backend(pid)) FROM pg_stat_activity WHERE wait_event = "
               "'SyncRep'") > 0;
  };
  wait_for("absent");
  AwaitTrue(cancel_a_wait);
  auto written =
      std::async(std::launch::async, [&] { return AppendTo(*first_.store, kSharedKey, "1"); });
  for (int i = 0; i < 4; ++i) AwaitTrue(cancel_a_wait);
  EXPECT_EQ(written.wait_for(std::chrono::seconds(0)), std::future_status::timeout);
  wait_for("");
  Must(written.get());
  EXPECT_EQ(Must(first_.store->Get(kSharedKey)), "1");
}

TEST_F(SharedStore, WhatIsDerivedFromLostWritesIsDropped) {
  KeepDerived();
  const Key unsure = Key(Table::kDay).Add("b");
  {
    // No commit gets through from here on.
    const auto other = shared_.Connect();
    Must(other->RunScript("BEGIN; UPDATE hearth.lease SET epoch = epoch + 1"));
    Must(AppendTo(*first_.store, kSharedKey, "lost", Durability::kUnsynced));
    Must(AppendTo(*first_.store, unsure, "from what is lost", Durability::kUnsynced));
    Must(other->RunScript("COMMIT"));
  }
  first_.store.reset();
  first_.own.reset();
  TestNode again(shared_, folder_.path() / "first");
  ASSERT_TRUE(again.Lead(clock_)) << "the lease is still its own";
  EXPECT_EQ(Must(again.store->Get(kDerivedKey)), "kept");
  EXPECT_EQ(Must(again.store->Get(unsure)), std::nullopt);
}

TEST_F(SharedStore, DerivedDataLastsOnlyWhileItCanFollowTheSameRecord) {
  const auto is_kept_after = [&](const std::function<void()>& change) {
    EXPECT_TRUE(first_.Lead(clock_));
    KeepDerived();
    first_.store.reset();
    change();
    first_.Follow();
    return Must(first_.own->store().Get(kDerivedKey)).has_value();
  };
  const auto another_term = [&] {
    EXPECT_TRUE(second_.Lead(clock_));
    for (int i = 0; i < 5; ++i) Must(AppendTo(*second_.store, kSharedKey, "."));
    second_.store.reset();
  };
  EXPECT_TRUE(is_kept_after(another_term));
  EXPECT_FALSE(is_kept_after([&] {
    shared_.Run(
        "DELETE FROM hearth.commits WHERE number = (SELECT max(number) FROM hearth.commits)");
    another_term();
  })) << "the database was set back, and has gone on";
  EXPECT_FALSE(is_kept_after([&] {
    another_term();
    shared_.Run("UPDATE hearth.lease SET forgotten = (SELECT max(number) FROM hearth.commits)");
  })) << "the node was away too long";
  EXPECT_FALSE(is_kept_after([&] {
    const TestDatabase other;
    TestNode stranger(other, folder_.path() / "stranger");
    EXPECT_TRUE(stranger.Lead(clock_));
    for (int i = 0; i < 100; ++i) Must(AppendTo(*stranger.store, kSharedKey, "."));
    Must(
        Follower(stranger.database, *first_.own, testing::NeverCallOff).Follow(0, [](auto&, auto&) {
          return absl::OkStatus();
        }));
    EXPECT_EQ(Must(first_.own->store().Get(kDerivedKey)), std::nullopt);
  })) << "it was pointed at another database";
}

TEST_F(SharedStore, OldCommitsAndOutdatingsAreForgotten) {
  Batch batch;
  batch.Outdate({.resident = "a"});
  Must(first_.store->Write(batch));
  first_.store.reset();
  shared_.Run(
      "UPDATE hearth.outdatings SET noted = noted - interval '8 days';"
      "INSERT INTO hearth.commits VALUES (1022, 0)");
  ASSERT_TRUE(first_.Lead(clock_));
  Must(first_.store->Write(batch));
  EXPECT_EQ(shared_.Number("SELECT min(number) FROM hearth.commits"), 1024);
  EXPECT_EQ(shared_.Number("SELECT count(*) FROM hearth.outdatings"), 1);
  EXPECT_GT(shared_.Number("SELECT forgotten FROM hearth.lease"), 0);
}

TEST_F(SharedStore, WhatAHomesWatchReadsNeedsNoDatabase) {
  const Key home = Key(Table::kEvents).Add("a");
  for (uint64_t day = 1; day <= 9; ++day) {
    Must(AppendTo(*first_.store, Key(home).Add(day), std::to_string(day)));
  }
  Must(AppendTo(*first_.store, kSharedKey, "held"));
  first_.store.reset();
  ASSERT_TRUE(second_.Lead(clock_));
  Must(second_.store->Hold({kSharedKey}));
  shared_.Run("UPDATE hearth.records SET value = '?'");
  EXPECT_EQ(Must(second_.store->Get(kSharedKey)), "held");
  std::string days;
  Must(second_.store->Scan({home}, [&](auto, std::string_view value) {
    days += value;
    return days.size() < 2;
  }));
  Must(second_.store->Scan({.prefix = home, .backwards = true}, [&](auto, std::string_view value) {
    days += value;
    return value != "?";
  }));
  EXPECT_EQ(days, "1?987?");
}

TEST_F(SharedStore, AnOlderHearthNeverTakesANewerRecord) {
  first_.store.reset();
  const Lease::Sight sight = Must(second_.lease.Look());
  shared_.Run("UPDATE hearth.lease SET format = format + 1");
  EXPECT_FALSE(Must(second_.lease.Take(sight, *second_.own, "second")));
  EXPECT_THAT(second_.lease.Look().status().ToString(), HasSubstr("newer Hearth"));
}

TEST_F(SharedStore, AMigrationRewritesEachRecordOnce) {
  Batch batch;
  const std::string old(100'000, '.');
  for (uint64_t day = 0; day < 30; ++day) batch.Put(Key(Table::kEvents).Add("a").Add(day), old);
  Must(first_.store->Write(batch));
  int calls = 0;
  const std::vector<Migration> migrations = {
      {.passes = {{Table::kEvents, [&](std::string_view key, std::string_view value, Batch& into) {
                     into.Put(key, std::string(value) + "1");
                     return ++calls == 15 ? absl::AbortedError("stopped") : absl::OkStatus();
                   }}}}};
  EXPECT_FALSE(Migrate(*first_.store, migrations).ok());
  first_.store.reset();
  ASSERT_TRUE(second_.Lead(clock_));
  Must(Migrate(*second_.store, migrations));
  int migrated = 0;
  Must(second_.store->Scan({Key(Table::kEvents)}, [&](auto, std::string_view value) {
    migrated += value == old + "1";
    return true;
  }));
  EXPECT_EQ(migrated, 30);
}

TEST(DatabaseAddress, GivesEachHostItsOwnPortAndTls) {
  for (const char* text : {"host=127.0.0.1,db.example.org port=1,2 user=hearth",
                           "postgresql://hearth@127.0.0.1:1,db.example.org:2"}) {
    const std::vector<DatabaseHost> hosts = Must(ParseDatabaseAddress(text));
    ASSERT_EQ(hosts.size(), 2);
    EXPECT_EQ(hosts[0].at("port"), "1");
    EXPECT_FALSE(hosts[0].contains("sslmode"));
    EXPECT_EQ(hosts[1].at("host"), "db.example.org");
    EXPECT_EQ(hosts[1].at("user"), "hearth");
    EXPECT_EQ(hosts[1].at("sslmode"), "verify-full");
  }
  EXPECT_EQ(Must(ParseDatabaseAddress("host=db sslmode=require"))[0].at("sslmode"), "require");
}

TEST(DatabaseAddress, NoErrorQuotesAPassword) {
  for (const char* text : {"host=db password=hunter2", "postgresql://me:hunter2@db", "hunter2",
                           "postgresql://me:hunter2@[db", "host=a,b,hunter2 port=1,2", ""}) {
    const absl::Status status = ParseDatabaseAddress(text).status();
    EXPECT_TRUE(absl::IsInvalidArgument(status)) << text;
    EXPECT_THAT(status.ToString(), ::testing::Not(HasSubstr("hunter2")));
  }
}

}  // namespace
}  // namespace hearth::server
