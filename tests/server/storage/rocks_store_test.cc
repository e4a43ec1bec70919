// What is particular to a store in a folder.
#include <gmock/gmock.h>
#include <sys/resource.h>

#include <csignal>
#include <fstream>
#include <map>
#include <thread>

#include "server/storage/store.h"
#include "tests/must.h"
#include "tests/test_folder.h"

namespace hearth::server {
namespace {

using ::testing::HasSubstr;
using testing::Must;
using testing::TestFolder;

TEST(RocksStore, KeepsWhatItAcknowledgedWhenTheDiskFailsUnderManyWriters) {
  std::signal(SIGXFSZ, SIG_IGN);
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  for (rlim_t round = 0; round < 100; ++round) {
    const TestFolder folder;
    std::unique_ptr<Store> store = Must(Store::Open(folder.path(), {}));
    const auto key = [](size_t writer, uint64_t n) { return Key(Table::kDay).Add(writer).Add(n); };
    const auto write = [&](size_t writer, uint64_t n) {
      Batch batch;
      batch.Put(key(writer, n), "value");
      return writer % 2 == 0
                 ? store->Write(batch).ok()
                 : store->Write(batch, Durability::kUnsynced).ok() && store->Sync().ok();
    };
    const rlimit small = {500 + 20 * round, usual.rlim_max};
    setrlimit(RLIMIT_FSIZE, &small);
    std::array<uint64_t, 8> acknowledged{};
    {
      std::vector<std::jthread> writers;
      for (size_t i = 0; i < acknowledged.size(); ++i) {
        writers.emplace_back([&, i] {
          while (write(i, acknowledged[i])) ++acknowledged[i];
        });
      }
    }
    EXPECT_FALSE(store->health().ok());
    store.reset();
    setrlimit(RLIMIT_FSIZE, &usual);
    store = Must(Store::Open(folder.path(), {}));
    for (size_t i = 0; i < acknowledged.size(); ++i) {
      for (uint64_t n = 0; n < acknowledged[i]; ++n) EXPECT_TRUE(Must(store->Get(key(i, n))));
    }
  }
}

TEST(RocksStore, RefusesANewerFormatUntouched) {
  const TestFolder folder;
  Must(Store::Open(folder.path(), {}));
  std::ofstream(folder.path() / "HEARTH_FORMAT") << Store::kFormatVersion + 1;
  const auto listing = [&] {
    std::map<std::string, std::filesystem::file_time_type> files;
    for (const auto& file : std::filesystem::directory_iterator(folder.path())) {
      files[file.path()] = file.last_write_time();
    }
    return files;
  };
  const auto before = listing();
  EXPECT_THAT(Store::Open(folder.path(), {}).status().ToString(), HasSubstr("newer Hearth"));
  EXPECT_TRUE(listing() == before);
}

}  // namespace
}  // namespace hearth::server
