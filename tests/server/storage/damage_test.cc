// Damages each kind of file in a store's folder, and expects it whole, refused or loudly degraded.
// HEARTH_DAMAGE_ROUNDS asks for more rounds than one.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <spdlog/sinks/ostream_sink.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <map>
#include <random>
#include <sstream>

#include "absl/cleanup/cleanup.h"
#include "server/storage/rocks_folder.h"
#include "server/storage/rocks_salvage.h"
#include "server/storage/store.h"
#include "tests/must.h"
#include "tests/test_folder.h"

namespace hearth::server {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;
using testing::Must;
using testing::TestFolder;

std::string BytesOf(const fs::path& file) {
  std::ostringstream bytes;
  bytes << std::ifstream(file, std::ios::binary).rdbuf();
  return bytes.str();
}

void Overwrite(const fs::path& file, const std::string& bytes) {
  std::ofstream(file, std::ios::binary) << bytes;
}

std::map<fs::path, std::string> FilesOf(const fs::path& folder) {
  std::map<fs::path, std::string> files;
  for (const auto& file : fs::directory_iterator(folder)) files[file.path()] = BytesOf(file);
  return files;
}

class Damage : public ::testing::Test {
 protected:
  struct Row {
    Key key;
    std::optional<std::string> value;
  };

  static Key EventsOf(int resident) {
    return Key(Table::kEvents).Add(fmt::format("flat-{}", resident));
  }

  // Two table files, and a log that adds to them, replaces and deletes.
  Damage() {
    for (int start = 0; start < 3; ++start) {
      store_.reset();
      store_ = Must(Store::Open(folder_.path() / "live", {}));
      for (int write = 0; write < 8; ++write) Write();
    }
    // The files of an idle store are those that a kill would leave.
    fs::copy(folder_.path() / "live", killed_);
    store_.reset();
    fs::copy(folder_.path() / "live", stopped_);
  }

  std::string Noise(size_t size) {
    std::string noise(size, '\0');
    for (char& byte : noise) byte = static_cast<char>(random_());
    return noise;
  }

  void Write() {
    Batch batch;
    const auto row = [&](const Key& key) -> auto& {
      return rows_.try_emplace(key.bytes(), Row{key}).first->second.value;
    };
    for (int resident = 0; resident < 5; ++resident) {
      const Key events = EventsOf(resident).Add(uint64_t{random_() % 4});
      const std::string run = Noise(400);
      batch.Append(events, run);
      row(events) = row(events).value_or("") + run;
      for (const Table table : {Table::kResident, Table::kDay}) {
        const Key key = Key(table).Add(fmt::format("flat-{}", resident));
        batch.Put(key, row(key).emplace(Noise(200)));
      }
    }
    const Key token = Key(Table::kToken).Add(uint64_t{random_() % 6});
    if (row(token)) {
      batch.Delete(token);
      row(token).reset();
    } else {
      batch.Put(token, row(token).emplace(Noise(50)));
    }
    Must(store_->Write(batch));
  }

  const fs::path& CopyOf(const fs::path& original) {
    fs::remove_all(trial_);
    fs::copy(original, trial_);
    return trial_;
  }

  // Returns how it ended.
  std::string Judge() {
    ExpectSalvageToNameItsLosses();
    const auto before = FilesOf(trial_);
    const absl::StatusOr<std::unique_ptr<Store>> store = Store::Open(trial_, {});
    if (!store.ok()) {
      EXPECT_THAT(store.status().ToString(), HasSubstr("`hearth store verify`"));
      EXPECT_EQ(Store::Open(trial_, {}).status(), store.status());
      EXPECT_TRUE(FilesOf(trial_) == before);
      return "refused";
    }
    // A check must find whatever a read would.
    const bool is_damaged = !(*store)->Check({}).ok();
    for (const auto& [bytes, row] : rows_) {
      const auto found = (*store)->Get(row.key);
      if (found.ok() && *found == row.value) continue;
      EXPECT_TRUE(is_damaged);
      EXPECT_TRUE(bytes[0] == 'D' ? found.ok() && !*found : absl::IsDataLoss(found.status()))
          << ::testing::PrintToString(bytes);
    }
    Must((*store)->health());
    return is_damaged ? "degraded" : "whole";
  }

  void ExpectSalvageToNameItsLosses() {
    const auto before = FilesOf(trial_);
    const TestFolder scratch;
    std::map<std::string, std::string> left;
    const Survey survey = Must(ReadWhatIsLeft(trial_, scratch.path(), [&](auto key, auto value) {
      EXPECT_TRUE(left.emplace(key, value).second);
      return true;
    }));
    EXPECT_TRUE(FilesOf(trial_) == before);
    size_t right = 0;
    for (const auto& [bytes, row] : rows_) {
      if (bytes[0] == 'D') continue;
      if ((left.contains(bytes) ? std::optional(left[bytes]) : std::nullopt) == row.value) {
        ++right;
        continue;
      }
      EXPECT_FALSE(survey.faults.empty());
      EXPECT_TRUE(survey.has_unknown_losses || survey.HasGapIn(row.key))
          << ::testing::PrintToString(bytes);
    }
    EXPECT_FALSE(left.empty());
    salvaged_rows_ = right;
  }

  // Flips a bit in the newest run of the resident's events of day 0, in whichever table holds it.
  void DamageEventsOf(int resident) {
    const std::string events =
        rows_.at(EventsOf(resident).Add(uint64_t{0}).bytes()).value.value_or("");
    for (const fs::path& table : FilesNamed(trial_, ".sst")) {
      std::string bytes = BytesOf(table);
      const size_t place = bytes.find(events.substr(events.size() - 32, 16));
      if (place == std::string::npos) continue;
      bytes[place] ^= 1;
      return Overwrite(table, bytes);
    }
    FAIL() << "no table holds the events";
  }

  const TestFolder folder_;
  const fs::path killed_ = folder_.path() / "killed";
  const fs::path stopped_ = folder_.path() / "stopped";
  const fs::path trial_ = folder_.path() / "trial";
  std::mt19937 random_{1};
  std::map<std::string, Row> rows_;
  size_t salvaged_rows_ = 0;
  std::unique_ptr<Store> store_;
};

TEST_F(Damage, EveryKindEndsWholeOrRefusedOrDegraded) {
  const auto anywhere = [&](const std::string& bytes) { return random_() % bytes.size(); };
  const auto near_end = [&](const std::string& bytes) {
    return bytes.size() - 1 - random_() % std::min<size_t>(bytes.size(), 20);
  };
  const auto flip = [&](char& byte) { byte = static_cast<char>(byte ^ 1 << random_() % 8); };
  const std::map<std::string, std::function<void(std::string&)>> ways = {
      {"a flipped bit", [&](std::string& bytes) { flip(bytes[anywhere(bytes)]); }},
      {"a flipped bit near the end", [&](std::string& bytes) { flip(bytes[near_end(bytes)]); }},
      {"cut", [&](std::string& bytes) { bytes.resize(anywhere(bytes)); }},
      {"cut near the end", [&](std::string& bytes) { bytes.resize(near_end(bytes)); }},
      {"emptied", [&](std::string& bytes) { bytes.clear(); }},
      {"a zeroed sector",
       [&](std::string& bytes) {
         const size_t start = anywhere(bytes) / 512 * 512;
         std::fill_n(&bytes[start], std::min<size_t>(512, bytes.size() - start), '\0');
       }},
      {"deleted", nullptr}};
  spdlog::set_level(spdlog::level::off);
  const absl::Cleanup log_again = [] { spdlog::set_level(spdlog::level::info); };
  const char* rounds = std::getenv("HEARTH_DAMAGE_ROUNDS");
  std::map<std::string, int> ends;
  for (int round = 0; round < std::stoi(rounds != nullptr ? rounds : "1"); ++round) {
    for (const fs::path& original : {stopped_, killed_}) {
      for (const fs::path& file : FilesNamed(original, "")) {
        for (const auto& [way, damage] : ways) {
          std::string bytes = BytesOf(file);
          if (damage && bytes.empty()) continue;
          SCOPED_TRACE(fmt::format("round {}, {}: {}", round, file.string(), way));
          const fs::path victim = CopyOf(original) / file.filename();
          if (damage) {
            damage(bytes);
            Overwrite(victim, bytes);
          } else {
            fs::remove(victim);
          }
          const std::string end = Judge();
          ++ends[end];
          if (original == stopped_ && file.extension() == ".log") {
            EXPECT_EQ(end, "whole");
          }
        }
      }
    }
  }
  fmt::print("{} whole, {} refused, {} degraded\n", ends["whole"], ends["refused"],
             ends["degraded"]);
  for (const auto& [end, count] : ends) EXPECT_GT(count, 0) << end;
}

TEST_F(Damage, AManifestThatIsCutAnywhereLosesNothingInSilence) {
  for (const fs::path& original : {stopped_, killed_}) {
    const fs::path manifest = FilesNamed(CopyOf(original), "MANIFEST-").at(0);
    for (std::string bytes = BytesOf(manifest); !bytes.empty();) {
      bytes.resize(bytes.size() - std::min<size_t>(bytes.size(), 15));
      SCOPED_TRACE(bytes.size());
      CopyOf(original);
      Overwrite(manifest, bytes);
      EXPECT_NE(Judge(), "degraded");
    }
  }
}

TEST_F(Damage, ATornTailOpensAndIsLogged) {
  std::ostringstream log;
  auto& sinks = spdlog::default_logger()->sinks();
  sinks.push_back(std::make_shared<spdlog::sinks::ostream_sink_mt>(log));
  const absl::Cleanup remove_sink = [&] { sinks.pop_back(); };
  const std::string whole = BytesOf(FilesNamed(killed_, ".log").back());
  for (const std::string& tail : {whole.substr(0, 3), whole.substr(0, 900), Noise(3000),
                                  std::string(3000, '\0'), whole.substr(0, 60) + Noise(9000)}) {
    Overwrite(FilesNamed(CopyOf(killed_), ".log").back(), whole + tail);
    EXPECT_EQ(Judge(), "whole");
  }
  EXPECT_THAT(log.str(), HasSubstr("torn tail"));
  EXPECT_THAT(log.str(), HasSubstr("RocksDB: dropping"));
  EXPECT_THAT(log.str(), ::testing::Not(HasSubstr("flat-")));
}

TEST_F(Damage, AReceiptThatAPowerCutLeftBehindOpens) {
  Overwrite(CopyOf(killed_) / kReceiptFile, Receipt{.sync = 1}.Encode());
  EXPECT_EQ(Judge(), "whole");
}

TEST_F(Damage, ABadBlockTouchesOneResidentEvenOnceCompactionHasMetIt) {
  CopyOf(stopped_);
  DamageEventsOf(2);
  ExpectSalvageToNameItsLosses();
  EXPECT_GE(salvaged_rows_, rows_.size() - /*derived*/ 5 - /*one resident's days*/ 4);
  for (int start = 0; start < 3; ++start) {
    store_.reset();
    store_ = Must(Store::Open(trial_, {}));
    EXPECT_TRUE(absl::IsDataLoss(store_->Purge({})));
    EXPECT_TRUE(absl::IsDataLoss(store_->damage()));
    Write();
    for (int resident = 0; resident < 5; ++resident) {
      for (const bool backwards : {false, true}) {
        std::vector<uint64_t> days;
        const absl::Status status = store_->Scan(
            {.prefix = EventsOf(resident), .backwards = backwards}, [&](auto key, auto value) {
              EXPECT_TRUE(rows_.at(std::string(key)).value == value);
              days.push_back(Key::LastNumber(key));
              return true;
            });
        EXPECT_EQ(status.ok(), resident != 2) << resident << status;
        if (backwards) std::ranges::reverse(days);
        if (status.ok()) {
          EXPECT_THAT(days, ::testing::ElementsAre(0, 1, 2, 3));
        }
      }
    }
    Must(store_->health());
  }
}

TEST_F(Damage, DerivedDataReadsAsMissingAndCanBeKeptAgain) {
  const Key key = Key(Table::kDay).Add("flat-2");
  const fs::path table = FilesNamed(CopyOf(stopped_), ".sst").back();
  std::string bytes = BytesOf(table);
  bytes.at(bytes.find(rows_.at(key.bytes()).value.value_or("").substr(50, 16))) ^= 1;
  Overwrite(table, bytes);
  store_ = Must(Store::Open(trial_, {}));
  const auto values = [&] {
    std::vector<std::string> found;
    Must(store_->Scan({key}, [&](auto, auto value) { return found.emplace_back(value), true; }));
    return found;
  };
  EXPECT_THAT(values(), ::testing::IsEmpty());
  Batch batch;
  batch.Put(key, "again");
  Must(store_->Write(batch));
  EXPECT_THAT(values(), ::testing::ElementsAre("again"));
  Must(store_->ScanAll([](auto, auto) { return true; }));  // So a backup can be made.
}

}  // namespace
}  // namespace hearth::server
