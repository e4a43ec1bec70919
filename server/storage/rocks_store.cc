// The engine of an embedded store: RocksDB, in one folder.
#include <fmt/core.h>
#include <rocksdb/db.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/merge_operator.h>
#include <rocksdb/perf_level.h>
#include <rocksdb/slice_transform.h>
#include <rocksdb/table.h>

#include <deque>

#include "absl/strings/match.h"
#include "base/private_file.h"
#include "base/status_macros.h"
#include "server/storage/store.h"
#include "server/storage/sync_rounds.h"

namespace hearth::server {
namespace {

class Concatenation : public rocksdb::MergeOperator {
 public:
  const char* Name() const override { return "HearthConcatenation"; }

  bool FullMergeV2(const MergeOperationInput& in, MergeOperationOutput* out) const override {
    out->new_value = in.existing_value != nullptr ? in.existing_value->ToString() : "";
    for (const rocksdb::Slice& part : in.operand_list) out->new_value += part.ToStringView();
    return true;
  }

  bool PartialMergeMulti(const rocksdb::Slice&, const std::deque<rocksdb::Slice>& parts,
                         std::string* joined, rocksdb::Logger*) const override {
    joined->clear();
    for (const rocksdb::Slice& part : parts) *joined += part.ToStringView();
    return true;
  }
};

// RocksDB's own log quotes keys, which hold residents' ids, and aborts the process on a full disk.
class NoLog : public rocksdb::Logger {
 public:
  NoLog() : Logger(rocksdb::HEADER_LEVEL) {}
  void Logv(const char*, va_list) override {}
  using Logger::Logv;
};

// The version is in a file of its own because RocksDB rewrites files as it opens them.
absl::Status CheckFormat(const std::filesystem::path& directory) {
  const std::filesystem::path path = directory / "HEARTH_FORMAT";
  const std::string ours = std::to_string(Store::kFormatVersion);
  const absl::StatusOr<std::string> theirs = ReadSmallFile(path);
  std::error_code ignored;
  if (absl::IsNotFound(theirs.status()) &&
      !std::filesystem::exists(directory / "CURRENT", ignored)) {
    return WritePrivateFile(path, ours + "\n");
  }
  RETURN_IF_ERROR(theirs.status());
  if (*theirs == ours) return absl::OkStatus();
  return absl::FailedPreconditionError(
      fmt::format("the store in {} has format {}, and this Hearth reads format {}; it was left "
                  "untouched. Use the newer Hearth that wrote it",
                  directory.string(), *theirs, ours));
}

// The first key after all that start with `prefix`.
std::string PastPrefix(std::string prefix) {
  while (prefix.back() == '\xff') prefix.pop_back();
  ++prefix.back();
  return prefix;
}

rocksdb::Status AddChange(const Batch::Change& change, rocksdb::WriteBatch& changes) {
  if (change.kind == Batch::Change::kDelete) return changes.Delete(change.key);
  if (change.kind == Batch::Change::kAppend) return changes.Merge(change.key, change.value);
  return changes.Put(change.key, change.value);
}

absl::Status Walk(rocksdb::Iterator& it, bool backwards, const Store::Visitor& visit) {
  for (; it.Valid(); backwards ? it.Prev() : it.Next()) {
    ASSIGN_OR_RETURN(const bool more, visit(it.key().ToStringView(), it.value().ToStringView()));
    if (!more) break;
  }
  return FromRocks(it.status());
}

std::vector<rocksdb::LiveFileMetaData> LiveFiles(rocksdb::DB& db) {
  std::vector<rocksdb::LiveFileMetaData> files;
  db.GetLiveFilesMetaData(&files);
  return files;
}

// Whether the keys from `from` to `past` lie only in new files of one level, where every earlier
// deletion has met what it deletes. One file often holds many ranges.
bool IsMergedSince(uint64_t last_old_file, rocksdb::DB& db, const std::string& from,
                   const std::string& past) {
  std::vector<rocksdb::LiveFileMetaData> files = LiveFiles(db);
  std::erase_if(files,
                [&](auto& file) { return file.largestkey < from || file.smallestkey > past; });
  return std::ranges::all_of(files, [&](const auto& file) {
    return file.file_number > last_old_file && file.level > 0 && file.level == files[0].level;
  });
}

class RocksStore : public Store {
 public:
  RocksStore(std::unique_ptr<rocksdb::DB> db, std::shared_ptr<SyncRounds> syncs, bool temporary)
      : syncs_(std::move(syncs)), db_(std::move(db)), temporary_(temporary) {}

  absl::Status Sync() override;
  absl::StatusOr<std::optional<std::string>> Get(const Key& key) const override;
  absl::Status Scan(const Range& range, const Visitor& visit) const override;
  absl::Status ScanAll(const Visitor& visit) const override;
  absl::Status Purge(const std::vector<Key>& prefixes) override;
  absl::Status health() const override;
  bool DiskWorks() const override;
  uint64_t SizeOnDisk() const override;

 private:
  absl::Status Apply(const Batch& batch, Durability durability) override;

  const std::shared_ptr<SyncRounds> syncs_;
  const std::unique_ptr<rocksdb::DB> db_;
  const bool temporary_;
};

absl::Status RocksStore::Apply(const Batch& batch, Durability durability) {
  RETURN_IF_ERROR(health());
  // Each thread would otherwise count every comparison of keys.
  rocksdb::SetPerfLevel(rocksdb::kDisable);
  rocksdb::WriteBatch changes;
  for (const Batch::Change& change : batch.changes()) {
    RETURN_IF_ERROR(FromRocks(AddChange(change, changes)));
  }
  rocksdb::WriteOptions options;
  options.disableWAL = temporary_;
  RETURN_IF_ERROR(syncs_->NoteFailure(db_->Write(options, &changes)));
  return durability == Durability::kSynced ? Sync() : absl::OkStatus();
}

absl::Status RocksStore::Sync() { return temporary_ ? absl::OkStatus() : syncs_->Sync(*db_); }

absl::StatusOr<std::optional<std::string>> RocksStore::Get(const Key& key) const {
  std::string value;
  const rocksdb::Status status = db_->Get({}, key.bytes(), &value);
  if (status.IsNotFound()) return std::nullopt;
  RETURN_IF_ERROR(FromRocks(status));
  return value;
}

absl::Status RocksStore::Scan(const Range& range, const Visitor& visit) const {
  const std::string past = PastPrefix(range.prefix.bytes());
  const rocksdb::Slice lower(range.prefix.bytes());
  const rocksdb::Slice upper(past);
  rocksdb::ReadOptions options;
  options.iterate_lower_bound = &lower;
  options.iterate_upper_bound = &upper;
  const std::unique_ptr<rocksdb::Iterator> it(db_->NewIterator(options));
  if (range.backwards) {
    it->SeekForPrev(range.from ? range.from->bytes() : past);
  } else {
    it->Seek(range.from.value_or(range.prefix).bytes());
  }
  return Walk(*it, range.backwards, visit);
}

absl::Status RocksStore::ScanAll(const Visitor& visit) const {
  rocksdb::ReadOptions options;
  options.fill_cache = false;
  const std::unique_ptr<rocksdb::Iterator> it(db_->NewIterator(options));
  it->SeekToFirst();
  return Walk(*it, /*backwards=*/false, visit);
}

absl::Status RocksStore::Purge(const std::vector<Key>& prefixes) {
  rocksdb::DB& db = *db_;
  rocksdb::CompactRangeOptions options;
  options.bottommost_level_compaction = rocksdb::BottommostLevelCompaction::kForce;
  RETURN_IF_ERROR(FromRocks(db.Flush({})));
  uint64_t last_old_file = 0;
  for (const auto& file : LiveFiles(db)) last_old_file = std::max(last_old_file, file.file_number);
  // Twice, because a file that overlaps no other is first only moved down a level.
  for (int pass = 0; pass < 2; ++pass) {
    if (prefixes.empty()) RETURN_IF_ERROR(FromRocks(db.CompactRange(options, nullptr, nullptr)));
    for (const Key& prefix : prefixes) {
      const std::string past = PastPrefix(prefix.bytes());
      if (IsMergedSince(last_old_file, db, prefix.bytes(), past)) continue;
      const rocksdb::Slice from(prefix.bytes());
      const rocksdb::Slice to(past);
      RETURN_IF_ERROR(FromRocks(db.CompactRange(options, &from, &to)));
    }
  }
  return absl::OkStatus();
}

absl::Status RocksStore::health() const { return syncs_->failure(); }

bool RocksStore::DiskWorks() const {
  constexpr uint64_t kMargin = 4 << 20;
  uint64_t unflushed = 0;
  db_->GetIntProperty(rocksdb::DB::Properties::kCurSizeAllMemTables, &unflushed);
  const std::filesystem::path trial = std::filesystem::path(db_->GetName()) / "TRIAL";
  const bool works = WritePrivateFile(trial, std::string(unflushed + kMargin, '.')).ok();
  std::error_code ignored;
  std::filesystem::remove(trial, ignored);
  return works;
}

uint64_t RocksStore::SizeOnDisk() const {
  uint64_t total = 0;
  std::error_code error;
  for (const auto& file : std::filesystem::directory_iterator(db_->GetName(), error)) {
    const uint64_t size = file.file_size(error);
    if (!error) total += size;
  }
  return total;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Store>> Store::Open(const std::filesystem::path& directory,
                                                   Options options) {
  RETURN_IF_ERROR(MakePrivateFolder(directory));
  RETURN_IF_ERROR(CheckFormat(directory));

  rocksdb::BlockBasedTableOptions table;
  table.filter_policy.reset(rocksdb::NewBloomFilterPolicy(10));
  table.block_cache = rocksdb::NewLRUCache(64 << 20);
  table.block_size = 16 << 10;
  rocksdb::Options settings;
  settings.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
  settings.merge_operator = std::make_shared<Concatenation>();
  settings.create_if_missing = true;
  settings.compression = options.temporary ? rocksdb::kNoCompression : rocksdb::kZSTD;
  settings.compression_opts.level = 1;  // Higher levels gain little on columns of numbers.
  // The manifest quotes keys too, so every change starts a new one.
  settings.max_manifest_file_size = 1;
  settings.info_log = std::make_shared<NoLog>();
  // Spinning while another writer has its turn takes the CPU that the next batch needs.
  settings.enable_write_thread_adaptive_yield = false;
  settings.allow_concurrent_memtable_write = false;
  // An append then finds its place beside the one before it, without a search.
  settings.memtable_insert_with_hint_prefix_extractor.reset(rocksdb::NewNoopTransform());
  // A large file that is synced all at once holds up the syncs of ingest.
  settings.bytes_per_sync = 1 << 20;
  settings.max_open_files = 512;
  settings.avoid_flush_during_shutdown = options.temporary;
  const auto syncs = std::make_shared<SyncRounds>();
  settings.listeners.push_back(syncs);

  rocksdb::DB* db = nullptr;
  const rocksdb::Status status = rocksdb::DB::Open(settings, directory.string(), &db);
  if (status.IsIOError() && absl::StrContains(status.ToString(), "/LOCK")) {
    return absl::FailedPreconditionError(
        fmt::format("the store in {} is locked: another Hearth is using it", directory.string()));
  }
  RETURN_IF_ERROR(FromRocks(status));
  return std::make_unique<RocksStore>(std::unique_ptr<rocksdb::DB>(db), syncs, options.temporary);
}

}  // namespace hearth::server
