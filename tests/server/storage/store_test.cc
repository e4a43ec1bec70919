// What every engine must do. To test another, add it to the list at the end.
#include "server/storage/store.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <map>
#include <random>
#include <thread>

#include "tests/must.h"
#include "tests/server/storage/test_database.h"
#include "tests/test_folder.h"

namespace hearth::server {
namespace {

using testing::Must;

struct Engine {
  std::string name;
  // Opens the same store again if given the same folder.
  std::function<absl::StatusOr<std::shared_ptr<Store>>(const std::filesystem::path&)> open;
};

void PrintTo(const Engine& engine, std::ostream* out) { *out << engine.name; }

class AnyStore : public ::testing::TestWithParam<Engine> {
 protected:
  using Rows = std::vector<std::pair<std::string, std::string>>;

  AnyStore() { Reopen(); }

  void Reopen() {
    store_.reset();
    store_ = Must(GetParam().open(folder_.path()));
  }

  void Put(const Key& key, const std::string& value) {
    Batch batch;
    batch.Put(key, value);
    Must(store_->Write(batch));
  }

  static Store::Visitor Collect(Rows& rows, size_t most = SIZE_MAX) {
    return [&rows, most](std::string_view key, std::string_view value) {
      rows.emplace_back(key, value);
      return rows.size() < most;
    };
  }

  const testing::TestFolder folder_;
  std::shared_ptr<Store> store_;
};

TEST_P(AnyStore, BehavesAsAMap) {
  std::map<std::string, std::string> model;
  std::mt19937 random(1);
  // An engine may keep these tables in different ways. One name starts another, and one name and
  // one number end in 0xff.
  const auto any_prefix = [&] {
    const Table table =
        std::array{Table::kEvents, Table::kEvents, Table::kAlert, Table::kDay}.at(random() % 4);
    return Key(table).Add(std::array{"a", "ab", "b\xff"}.at(random() % 3));
  };
  const auto any_key = [&](Key prefix) { return prefix.Add(uint64_t{random() % 12} * 51); };
  for (int round = 0; round < 600; ++round) {
    SCOPED_TRACE(round);
    Batch batch;
    if (round % 20 == 7) {
      const Key prefix = any_prefix();
      const Key from = any_key(prefix);
      const Key past = any_key(prefix);
      const auto deleted = std::erase_if(model, [&](const auto& row) {
        return row.first >= from.bytes() && row.first < past.bytes();
      });
      ASSERT_EQ(Must(store_->StageDeletion({prefix, from}, past, batch)), deleted);
    }
    if (round % 30 == 11) {
      const Key prefix = any_prefix();
      batch.DeleteAll(prefix);
      std::erase_if(model, [&](const auto& row) { return row.first.starts_with(prefix.bytes()); });
    }
    for (int i = 0; i < 3; ++i) {
      const Key key = any_key(any_prefix());
      const std::string value(random() % 4, static_cast<char>(random()));
      if (const auto kind = random() % 3; kind == 0) {
        batch.Delete(key);
        model.erase(key.bytes());
      } else if (kind == 1) {
        batch.Append(key, value);
        model[key.bytes()] += value;
      } else {
        batch.Put(key, value);
        model[key.bytes()] = value;
      }
    }
    Must(store_->Write(batch, round % 10 == 0 ? Durability::kSynced : Durability::kUnsynced));
    if (round % 100 == 25) Must(store_->Purge({any_prefix()}));
    if (round % 100 == 50) Must(store_->Purge({}));
    if (round % 100 == 99) Reopen();

    const Key prefix = any_prefix();
    const Key key = any_key(prefix);
    const auto row = model.find(key.bytes());
    ASSERT_EQ(Must(store_->Get(key)),
              row == model.end() ? std::nullopt : std::optional(row->second));

    Range range = {.prefix = prefix, .backwards = random() % 2 == 0};
    if (random() % 4 != 0) range.from = key;
    Rows expected;
    for (const auto& [stored, value] : model) {
      const bool passed = range.backwards ? stored > key.bytes() : stored < key.bytes();
      if (stored.starts_with(prefix.bytes()) && !(range.from && passed)) {
        expected.emplace_back(stored, value);
      }
    }
    if (range.backwards) std::ranges::reverse(expected);
    const size_t most = 1 + random() % 12;
    expected.resize(std::min(expected.size(), most));
    Rows found;
    Must(store_->Scan(range, Collect(found, most)));
    ASSERT_EQ(found, expected);
  }
  Rows all;
  Must(store_->ScanAll(Collect(all)));
  std::erase_if(all, [](const auto& row) { return row.first[0] != 'a' && row.first[0] != 'e'; });
  std::erase_if(model, [](const auto& row) { return row.first[0] == 'D'; });
  EXPECT_EQ(all, Rows(model.begin(), model.end()));
}

TEST_P(AnyStore, ADeletedPrefixMayBeAKeyToo) {
  const Key home = Key(Table::kEvents).Add("a");
  for (const Key& key : {home, Key(home).Add(uint64_t{1})}) {
    Put(key, "old");
    Put(Key(key).Add(uint64_t{2}), "old");
    Batch batch;
    batch.DeleteAll(key);
    Must(store_->Write(batch));
    EXPECT_EQ(Must(store_->Get(key)), std::nullopt);
    Put(key, "new");
    Rows rows;
    Must(store_->Scan({key}, Collect(rows)));
    EXPECT_EQ(rows, (Rows{{key.bytes(), "new"}}));
  }
}

TEST_P(AnyStore, AScanDoesNotSeeLaterWrites) {
  const Key first = Key(Table::kEvents).Add("a");
  const Key second = Key(Table::kEvents).Add("b");
  Put(first, "before");
  Put(second, "before");
  std::vector<std::string> values;
  Must(store_->Scan({Key(Table::kEvents)}, [&](auto, std::string_view value) {
    Put(second, "after");
    values.emplace_back(value);
    return true;
  }));
  EXPECT_THAT(values, ::testing::ElementsAre("before", "before"));
}

TEST_P(AnyStore, ALongScanDoesNotSeeLaterWritesEither) {
  const auto fill = [&](const std::string& value) {
    Batch batch;
    for (uint64_t number = 0; number < 200; ++number)
      batch.Put(Key(Table::kAlert).Add(number), value);
    Must(store_->Write(batch, Durability::kUnsynced));
  };
  for (const bool backwards : {false, true}) {
    fill("before");
    std::vector<std::string> values;
    Must(store_->Scan({Key(Table::kAlert), std::nullopt, backwards},
                      [&](auto, std::string_view value) {
                        if (values.empty()) {
                          fill("after");
                          Must(store_->Sync());
                        }
                        values.emplace_back(value);
                        return true;
                      }));
    EXPECT_EQ(values, std::vector<std::string>(200, "before"));
  }
}

TEST_P(AnyStore, AScanEndsWithItsVisitorsError) {
  Put(Key(Table::kEvents).Add("a"), "");
  const auto fail = [](auto, auto) { return absl::AbortedError("no"); };
  EXPECT_EQ(store_->Scan({Key(Table::kEvents)}, fail), absl::AbortedError("no"));
}

TEST_P(AnyStore, ABatchIsSeenWholeOrNotAtAll) {
  std::vector<std::jthread> writers;
  for (int writer = 0; writer < 4; ++writer) {
    writers.emplace_back([&, writer] {
      for (int round = 0; round < 50; ++round) {
        Batch batch;
        for (const char* name : {"a", "b"}) {
          batch.Append(Key(Table::kEvents).Add(name), std::to_string(writer));
        }
        Must(store_->Write(batch));
        Rows rows;
        Must(store_->Scan({Key(Table::kEvents)}, Collect(rows)));
        EXPECT_EQ(rows.at(0).second, rows.at(1).second);
      }
    });
  }
  writers.clear();
  EXPECT_THAT(Must(store_->Get(Key(Table::kEvents).Add("a"))),
              ::testing::Optional(::testing::SizeIs(200)));
}

TEST_P(AnyStore, IsOpenedByOneAtATime) {
  EXPECT_THAT(GetParam().open(folder_.path()).status().ToString(),
              ::testing::HasSubstr("another Hearth"));
}

absl::StatusOr<std::shared_ptr<Store>> OpenEmbedded(const std::filesystem::path& folder) {
  return Store::Open(folder, {});
}

absl::StatusOr<std::shared_ptr<Store>> OpenShared(const std::filesystem::path& folder) {
  static const SystemClock clock;
  static std::map<std::filesystem::path, testing::TestDatabase> databases;
  ASSIGN_OR_RETURN(auto own, OwnTables::Open(folder, kDerivedVersion));
  const auto node = std::make_shared<testing::TestNode>(databases[folder], std::move(own));
  if (!node->Lead(clock)) return absl::InternalError("the lease was not freed");
  RETURN_IF_ERROR(Migrate(*node->store, Migrations()));
  RETURN_IF_ERROR(node->store->Hold({Key(Table::kAlert).Add("ab")}));
  return std::shared_ptr<Store>(node, node->store.get());
}

INSTANTIATE_TEST_SUITE_P(Engines, AnyStore,
                         ::testing::Values(Engine{"RocksDB", OpenEmbedded},
                                           Engine{"PostgreSQL", OpenShared}));

}  // namespace
}  // namespace hearth::server
