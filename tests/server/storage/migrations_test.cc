#include "server/storage/migrations.h"

#include <gmock/gmock.h>

#include <array>
#include <csignal>
#include <cstdlib>

#include "server/storage/backup.h"
#include "server/storage/rocks_store.h"
#include "tests/must.h"
#include "tests/test_folder.h"

namespace hearth::server {
namespace {

using testing::Must;
using testing::TestFolder;

constexpr uint64_t kMigratedRows = 30;
// Large enough that a pass takes several writes.
const std::string kOldValue(150'000, '.');

Key RowKey(Table table, uint64_t row) { return Key(table).Add("a").Add(row); }

// From format 1 to 3. No pass may be run twice on a record, and each needs the one before.
std::vector<Migration> TrialMigrations(int kill_at = -1) {
  const auto calls = std::make_shared<int>(0);
  const auto append = [=](const char* mark) {
    return [=](std::string_view key, std::string_view value, Batch& batch) {
      if ((*calls)++ == kill_at) std::raise(SIGKILL);
      batch.Put(key, std::string(value) + mark);
      return absl::OkStatus();
    };
  };
  return {{.passes = {{Table::kEvents, append("1")}, {Table::kEvents, append("2")}}},
          {.passes = {{Table::kEvents, append("3")}}}};
}

std::unique_ptr<Store> MakeOldStore(const std::filesystem::path& folder) {
  std::unique_ptr<Store> store = Must(OpenRocksStore(folder, {}));
  Batch batch;
  for (uint64_t row = 0; row < kMigratedRows; ++row)
    batch.Put(RowKey(Table::kEvents, row), kOldValue);
  Must(store->Write(batch));
  return store;
}

void ExpectMigrated(const Store& store) {
  for (uint64_t row = 0; row < kMigratedRows; ++row) {
    const std::string value = Must(store.Get(RowKey(Table::kEvents, row))).value_or("");
    EXPECT_EQ(value.substr(kOldValue.size()), "123") << row;
  }
  EXPECT_EQ(Must(store.Get(FormatKey())), "3");
}

// For work in a process of its own, which is killed. RocksDB's threads do not survive a
// fork, so that process starts the test afresh, and is told of the folder.
class MigrationDeathTest : public ::testing::Test {
 protected:
  MigrationDeathTest() {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    if (const char* given = std::getenv(kFolder)) {
      path_ = given;
    } else {
      path_ = folder_.emplace().path();
      setenv(kFolder, path_.c_str(), 1);
    }
  }
  ~MigrationDeathTest() override { unsetenv(kFolder); }
  bool IsParent() const { return folder_.has_value(); }

  static constexpr char kFolder[] = "HEARTH_TEST_FOLDER";
  std::optional<TestFolder> folder_;
  std::filesystem::path path_;
};

TEST_F(MigrationDeathTest, EachRecordIsRewrittenOnceHoweverOftenItIsKilled) {
  if (IsParent()) MakeOldStore(path_);
  // Within a write, at the start of a pass, and in each migration.
  for (const int kill_at : {3, 10, 23, 16, 20}) {
    EXPECT_EXIT(Must(Migrate(*Must(OpenRocksStore(path_, {})), TrialMigrations(kill_at))),
                ::testing::KilledBySignal(SIGKILL), "");
  }
  const std::unique_ptr<Store> store = Must(OpenRocksStore(path_, {}));
  Must(Migrate(*store, TrialMigrations()));
  ExpectMigrated(*store);
  Must(Migrate(*store, TrialMigrations()));
  ExpectMigrated(*store);
}

TEST_F(MigrationDeathTest, ARestoreThatIsKilledLeavesNoStoreAndCanBeRunAgain) {
  const std::filesystem::path backup = path_ / "backup";
  if (IsParent()) {
    Must(WriteBackupFile(backup, [&](const BackupSink& send) {
      return SendBackup(*MakeOldStore(path_ / "old"), send);
    }));
  }
  EXPECT_EXIT(Must(RestoreBackup(backup, path_ / "new", TrialMigrations(40))),
              ::testing::KilledBySignal(SIGKILL), "");
  EXPECT_FALSE(std::filesystem::exists(path_ / "new"));
  // As many migrations as this Hearth has, so that it can open the result.
  std::vector<Migration> migrations = TrialMigrations();
  migrations[0].passes.push_back(migrations[1].passes[0]);
  migrations.resize(1);
  Must(RestoreBackup(backup, path_ / "new", migrations));
  const std::unique_ptr<Store> store = Must(Store::Open(path_ / "new", {}));
  for (uint64_t row = 0; row < kMigratedRows; ++row) {
    EXPECT_TRUE(Must(store->Get(RowKey(Table::kEvents, row))) == kOldValue + "123") << row;
  }
}

TEST(Migrations, RecordsOfANewerFormatAreRefused) {
  const TestFolder folder;
  Must(Migrate(*Must(OpenRocksStore(folder.path(), {})),
               std::vector<Migration>(Store::kFormatVersion)));
  EXPECT_THAT(Store::Open(folder.path(), {}).status().ToString(),
              ::testing::HasSubstr("newer Hearth"));
}

TEST(Migrations, DerivedRecordsLastAsLongAsTheVersionOfTheirCode) {
  const TestFolder folder;
  const std::unique_ptr<Store> store = Must(Store::Open(folder.path() / "old", {}));
  const std::array tables = {Table::kDay, Table::kAsOf, Table::kCohort, Table{'Z'}, Table::kEvents};
  const auto fill = [&] {
    Batch batch;
    for (const Table table : tables) batch.Put(RowKey(table, 0), "kept");
    Must(store->Write(batch));
  };
  const auto left_after = [&](Store& opened, int version) {
    Must(OutdateDerived(opened, version));
    std::string letters;
    for (const Table table : tables) {
      if (Must(opened.Get(RowKey(table, 0)))) letters += static_cast<char>(table);
    }
    return letters;
  };
  fill();
  EXPECT_EQ(left_after(*store, 1), "e") << "records without a version are outdated";
  fill();
  EXPECT_EQ(left_after(*store, 1), "DACZe");

  Must(WriteBackupFile(folder.path() / "backup",
                       [&](const BackupSink& send) { return SendBackup(*store, send); }));
  Must(RestoreBackup(folder.path() / "backup", folder.path() / "new"));
  const std::unique_ptr<Store> restored = Must(Store::Open(folder.path() / "new", {}));
  EXPECT_EQ(left_after(*restored, 1), "Ce");
  EXPECT_EQ(left_after(*restored, 2), "e");
  EXPECT_EQ(left_after(*store, 2), "e");
}

}  // namespace
}  // namespace hearth::server
