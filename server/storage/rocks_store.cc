#include "server/storage/rocks_store.h"

#include <rocksdb/db.h>
#include <rocksdb/perf_level.h>

#include <algorithm>
#include <chrono>

#include "base/private_file.h"
#include "base/repeat.h"
#include "base/status_macros.h"
#include "server/storage/rocks_faults.h"
#include "server/storage/rocks_folder.h"
#include "server/storage/rocks_log.h"
#include "server/storage/rocks_settings.h"
#include "server/storage/rocks_syncs.h"

namespace hearth::server {
namespace {

rocksdb::Status AddChange(const Batch::Change& change, rocksdb::WriteBatch& changes) {
  switch (change.kind) {
    case Batch::Change::kAppend:
      return changes.Merge(change.key, change.value);
    case Batch::Change::kDelete:
      return changes.Delete(change.key);
    case Batch::Change::kDeleteAll:
      if (!HasInsertHint(change.key)) return changes.DeleteRange(change.key, Key::Past(change.key));
      if (rocksdb::Status status = changes.Delete(change.key); !status.ok()) return status;
      return changes.DeleteRange(change.key + '\0', Key::Past(change.key));
    default:
      return changes.Put(change.key, change.value);
  }
}

bool IsDerivedKey(const Key& key) { return IsDerived(Table{key.bytes().front()}); }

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

class RocksStore : public EmbeddedStore {
 public:
  // A temporary store has no `syncs`.
  RocksStore(std::unique_ptr<rocksdb::DB> db, std::shared_ptr<RocksFaults> faults,
             std::shared_ptr<RocksSyncs> syncs)
      : faults_(std::move(faults)), syncs_(std::move(syncs)), db_(std::move(db)) {}
  ~RocksStore() override;

  absl::Status Sync() override { return syncs_ ? syncs_->Sync(*db_) : absl::OkStatus(); }
  absl::StatusOr<std::optional<std::string>> Get(const Key& key) const override;
  absl::Status Scan(const Range& range, const Visitor& visit) const override;
  absl::Status ScanAll(const Visitor& visit) const override;
  absl::Status Purge(const std::vector<Key>& prefixes) override;
  absl::Status health() const override { return faults_->failure(); }
  bool DiskWorks() const override;
  absl::Status damage() const override { return faults_->damage(); }
  absl::Status Check(const std::stop_token& stop) override;
  uint64_t SizeOnDisk() const override;
  absl::Status WriteUnsynced(std::span<const Batch::Change> changes) const override;

 private:
  absl::Status Apply(const Batch& batch, Durability durability) override;
  absl::Status ScanBackFromFront(rocksdb::Iterator& it, const Key& prefix, const std::string& past,
                                 const Visitor& visit) const;

  const std::shared_ptr<RocksFaults> faults_;
  const std::shared_ptr<RocksSyncs> syncs_;
  const std::unique_ptr<rocksdb::DB> db_;
};

// After this the log holds nothing that is needed, so its loss costs nothing.
RocksStore::~RocksStore() {
  rocksdb::FlushOptions at_once;
  at_once.allow_write_stall = true;
  if (syncs_ && health().ok()) db_->Flush(at_once).PermitUncheckedError();
}

absl::Status RocksStore::WriteUnsynced(std::span<const Batch::Change> changes) const {
  RETURN_IF_ERROR(health());
  // Each thread would otherwise count every comparison of keys.
  rocksdb::SetPerfLevel(rocksdb::kDisable);
  rocksdb::WriteBatch batch;
  for (const Batch::Change& change : changes) RETURN_IF_ERROR(FromRocks(AddChange(change, batch)));
  rocksdb::WriteOptions options;
  options.disableWAL = syncs_ == nullptr;
  return faults_->NoteWrite(FromRocks(db_->Write(options, &batch)));
}

absl::Status RocksStore::Apply(const Batch& batch, Durability durability) {
  RETURN_IF_ERROR(WriteUnsynced(batch.changes()));
  return durability == Durability::kSynced ? Sync() : absl::OkStatus();
}

absl::StatusOr<std::optional<std::string>> RocksStore::Get(const Key& key) const {
  std::string value;
  const rocksdb::Status found = db_->Get({}, key.bytes(), &value);
  if (found.IsNotFound()) return std::nullopt;
  const absl::Status status = faults_->NoteRead(found);
  if (absl::IsDataLoss(status) && IsDerivedKey(key)) return std::nullopt;
  RETURN_IF_ERROR(status);
  return value;
}

absl::Status RocksStore::Scan(const Range& range, const Visitor& visit) const {
  const std::string past = Key::Past(range.prefix.bytes());
  const rocksdb::Slice lower(range.prefix.bytes());
  const rocksdb::Slice upper(past);
  rocksdb::ReadOptions options;
  // Summaries are read in long runs, and have a cache of their own.
  options.fill_cache = Table{range.prefix.bytes().front()} != Table::kDay;
  options.iterate_lower_bound = &lower;
  options.iterate_upper_bound = &upper;
  const std::unique_ptr<rocksdb::Iterator> it(db_->NewIterator(options));
  std::string unvisited_past = range.from ? range.from->bytes() + '\0' : past;
  if (range.backwards) {
    it->SeekForPrev(range.from ? range.from->bytes() : past);
  } else {
    it->Seek(range.from.value_or(range.prefix).bytes());
  }
  for (; it->Valid(); range.backwards ? it->Prev() : it->Next()) {
    ASSIGN_OR_RETURN(const bool more, visit(it->key().ToStringView(), it->value().ToStringView()));
    if (!more) return absl::OkStatus();
    if (range.backwards) unvisited_past = it->key().ToStringView();
  }
  absl::Status status = faults_->NoteRead(it->status());
  if (!absl::IsDataLoss(status)) return status;
  if (IsDerivedKey(range.prefix)) {
    // What lies beyond the damage must go too: the caller takes it to be missing.
    Batch batch;
    batch.DeleteAll(range.prefix);
    return WriteUnsynced(batch.changes());
  }
  return range.backwards ? ScanBackFromFront(*it, range.prefix, unvisited_past, visit) : status;
}

// Going backwards RocksDB reads beyond the range, and may meet a neighbour's damage there.
absl::Status RocksStore::ScanBackFromFront(rocksdb::Iterator& it, const Key& prefix,
                                           const std::string& past, const Visitor& visit) const {
  std::vector<std::string> keys;
  for (it.Seek(prefix.bytes()); it.Valid() && it.key().compare(past) < 0; it.Next()) {
    keys.push_back(it.key().ToString());
  }
  RETURN_IF_ERROR(faults_->NoteRead(it.status()));
  for (size_t i = keys.size(); i-- > 0;) {
    it.Seek(keys[i]);
    if (!it.Valid()) break;
    ASSIGN_OR_RETURN(const bool more, visit(keys[i], it.value().ToStringView()));
    if (!more) break;
  }
  return faults_->NoteRead(it.status());
}

absl::Status RocksStore::ScanAll(const Visitor& visit) const {
  rocksdb::ReadOptions options;
  options.fill_cache = false;
  const std::unique_ptr<rocksdb::Iterator> it(db_->NewIterator(options));
  const std::string receipt = ReceiptKey().bytes();
  it->SeekToFirst();
  // Derived tables come first.
  for (bool in_derived = true;; in_derived = false) {
    for (; it->Valid(); it->Next()) {
      const std::string_view key = it->key().ToStringView();
      in_derived = IsDerived(Table{key.front()});
      if (key == receipt) continue;
      ASSIGN_OR_RETURN(const bool more, visit(key, it->value().ToStringView()));
      if (!more) return absl::OkStatus();
    }
    absl::Status status = faults_->NoteRead(it->status());
    if (!absl::IsDataLoss(status) || !in_derived) return status;
    it->Seek(kFirstRecordKey);
  }
}

absl::Status RocksStore::Purge(const std::vector<Key>& prefixes) {
  rocksdb::DB& db = *db_;
  rocksdb::CompactRangeOptions options;
  options.bottommost_level_compaction = rocksdb::BottommostLevelCompaction::kForce;
  RETURN_IF_ERROR(faults_->NoteRead(db.Flush({})));
  uint64_t last_old_file = 0;
  for (const auto& file : LiveFiles(db)) last_old_file = std::max(last_old_file, file.file_number);
  // Twice, because a file that overlaps no other is first only moved down a level.
  for (int pass = 0; pass < 2; ++pass) {
    if (prefixes.empty())
      RETURN_IF_ERROR(faults_->NoteRead(db.CompactRange(options, nullptr, nullptr)));
    for (const Key& prefix : prefixes) {
      const std::string past = Key::Past(prefix.bytes());
      if (IsMergedSince(last_old_file, db, prefix.bytes(), past)) continue;
      const rocksdb::Slice from(prefix.bytes());
      const rocksdb::Slice to(past);
      RETURN_IF_ERROR(faults_->NoteRead(db.CompactRange(options, &from, &to)));
    }
  }
  return absl::OkStatus();
}

absl::Status RocksStore::Check(const std::stop_token& stop) {
  for (const rocksdb::LiveFileMetaData& file : LiveFiles(*db_)) {
    const auto start = std::chrono::steady_clock::now();
    const rocksdb::Status status = CheckTableFile(file.db_path + file.name);
    // A compaction may have replaced it since.
    if (!status.ok() && std::ranges::any_of(LiveFiles(*db_), [&](const auto& live) {
          return live.file_number == file.file_number;
        })) {
      faults_->NoteDamage(FromRocks(status));
      break;
    }
    constexpr int kRestPerWork = 4;
    if (!SleepUnlessStopped(stop, kRestPerWork * (std::chrono::steady_clock::now() - start))) break;
  }
  return damage();
}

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

absl::StatusOr<std::unique_ptr<EmbeddedStore>> OpenRocksStore(
    const std::filesystem::path& directory, Store::Options options) {
  RETURN_IF_ERROR(MakePrivateFolder(directory));
  ASSIGN_OR_RETURN(const Receipt found, InspectFolder(directory));

  rocksdb::Options settings = RocksSettings();
  settings.create_if_missing = true;
  settings.info_log = RocksWarningsLog();
  const auto faults = std::make_shared<RocksFaults>();
  settings.listeners.push_back(faults);
  std::shared_ptr<RocksSyncs> syncs;
  if (options.temporary) {
    settings.compression = rocksdb::kNoCompression;
    settings.avoid_flush_during_shutdown = true;
  } else {
    syncs = std::make_shared<RocksSyncs>(faults, found);
    settings.listeners.push_back(syncs);
  }
  RETURN_IF_ERROR(ClaimFolder(directory));
  rocksdb::DB* opened = nullptr;
  RETURN_IF_ERROR(FromRocks(rocksdb::DB::Open(settings, directory.string(), &opened)));
  std::unique_ptr<rocksdb::DB> db(opened);
  if (syncs) RETURN_IF_ERROR(syncs->Start(directory));
  return std::make_unique<RocksStore>(std::move(db), faults, syncs);
}

}  // namespace hearth::server
