#include "server/storage/store.h"

#include <sys/resource.h>

#include <csignal>
#include <fstream>
#include <map>
#include <random>
#include <thread>

#include "tests/server/test_server.h"

namespace hearth::testing {
namespace {

using server::Batch;
using server::Key;
using server::Store;
using server::Table;
using ::testing::HasSubstr;

TEST(Store, BehavesAsAMapAcrossReopening) {
  const TestFolder folder;
  std::unique_ptr<Store> store = Must(Store::Open(folder.path(), {}));
  std::map<std::pair<std::string, uint64_t>, std::string> model;
  std::mt19937 random(1);
  // One name starts another, and one number ends in 0xff.
  const auto any_name = [&] { return std::array{"a", "ab", "b\xff"}[random() % 3]; };
  const auto any_number = [&] { return uint64_t{random() % 12} * 51; };
  for (int round = 0; round < 400; ++round) {
    Batch batch;
    for (int i = 0; i < 3; ++i) {
      const std::pair<std::string, uint64_t> place(any_name(), any_number());
      const Key key = Key(Table::kDay).Add(place.first).Add(place.second);
      if (random() % 3 == 0) {
        batch.Delete(key);
        model.erase(place);
      } else {
        batch.Put(key, model[place] = std::to_string(random()));
      }
    }
    Must(store->Write(batch, server::Durability::kUnsynced));
    if (round % 100 == 50) Must(store->Purge({}));
    if (round % 100 == 99) {
      store.reset();
      store = Must(Store::Open(folder.path(), {}));
    }

    const std::string name = any_name();
    const uint64_t from = any_number();
    const bool backwards = random() % 2 == 0;
    std::vector<std::pair<uint64_t, std::string>> expected;
    for (const auto& [place, value] : model) {
      if (place.first == name && (backwards ? place.second <= from : place.second >= from)) {
        expected.emplace_back(place.second, value);
      }
    }
    if (backwards) std::ranges::reverse(expected);
    std::vector<std::pair<uint64_t, std::string>> found;
    const Key prefix = Key(Table::kDay).Add(name);
    Must(store->Scan({prefix, Key(prefix).Add(from), backwards}, [&](auto key, auto value) {
      found.emplace_back(Key::LastNumber(key), value);
      return true;
    }));
    ASSERT_EQ(found, expected) << "round " << round;
  }
}

TEST(Store, KeepsWhatItAcknowledgedWhenTheDiskFailsUnderManyWriters) {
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
                 : store->Write(batch, server::Durability::kUnsynced).ok() && store->Sync().ok();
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

TEST(Store, RefusesANewerFormatUntouched) {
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
}  // namespace hearth::testing
