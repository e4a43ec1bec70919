#include "server/store/store.h"

#include <fmt/core.h>
#include <rocksdb/db.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/table.h>

#include "absl/strings/match.h"
#include "proto/private_file.h"
#include "proto/status_macros.h"

namespace hearth::server {
namespace {

absl::Status FromRocks(const rocksdb::Status& status) {
  if (status.ok()) return absl::OkStatus();
  const std::string message = "the store failed: " + status.ToString();
  return status.IsCorruption() ? absl::DataLossError(message) : absl::UnavailableError(message);
}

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

}  // namespace

struct Store::Engine {
  std::unique_ptr<rocksdb::DB> db;
  bool temporary = false;
};

Store::Store(std::unique_ptr<Engine> engine) : engine_(std::move(engine)) {}
Store::~Store() = default;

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
  settings.create_if_missing = true;
  settings.compression = rocksdb::kLZ4Compression;
  settings.bottommost_compression = rocksdb::kZSTD;
  settings.keep_log_file_num = 3;
  settings.max_open_files = 512;
  settings.avoid_flush_during_shutdown = options.temporary;

  rocksdb::DB* db = nullptr;
  const rocksdb::Status status = rocksdb::DB::Open(settings, directory.string(), &db);
  if (status.IsIOError() && absl::StrContains(status.ToString(), "/LOCK")) {
    return absl::FailedPreconditionError(
        fmt::format("the store in {} is locked: another Hearth is using it", directory.string()));
  }
  RETURN_IF_ERROR(FromRocks(status));
  return std::unique_ptr<Store>(
      new Store(std::make_unique<Engine>(std::unique_ptr<rocksdb::DB>(db), options.temporary)));
}

absl::Status Store::Write(const Batch& batch, Durability durability) {
  if (batch.empty()) return absl::OkStatus();
  rocksdb::WriteBatch changes;
  for (const Batch::Change& change : batch.changes_) {
    RETURN_IF_ERROR(FromRocks(change.value ? changes.Put(change.key, *change.value)
                                           : changes.Delete(change.key)));
  }
  rocksdb::WriteOptions options;
  options.disableWAL = engine_->temporary;
  options.sync = !engine_->temporary && durability == Durability::kSynced;
  return FromRocks(engine_->db->Write(options, &changes));
}

absl::StatusOr<std::optional<std::string>> Store::Get(const Key& key) const {
  std::string value;
  const rocksdb::Status status = engine_->db->Get({}, key.bytes(), &value);
  if (status.IsNotFound()) return std::nullopt;
  RETURN_IF_ERROR(FromRocks(status));
  return value;
}

absl::StatusOr<bool> Store::Get(const Key& key, google::protobuf::MessageLite& message) const {
  ASSIGN_OR_RETURN(const std::optional<std::string> value, Get(key));
  if (value) RETURN_IF_ERROR(ParseStored(*value, message));
  return value.has_value();
}

absl::Status Store::Scan(const Range& range, const Visitor& visit) const {
  const std::string past = PastPrefix(range.prefix.bytes());
  const rocksdb::Slice lower(range.prefix.bytes());
  const rocksdb::Slice upper(past);
  rocksdb::ReadOptions options;
  options.iterate_lower_bound = &lower;
  options.iterate_upper_bound = &upper;
  const std::unique_ptr<rocksdb::Iterator> it(engine_->db->NewIterator(options));
  if (range.backwards) {
    it->SeekForPrev(range.from ? range.from->bytes() : past);
  } else {
    it->Seek(range.from.value_or(range.prefix).bytes());
  }
  for (; it->Valid(); range.backwards ? it->Prev() : it->Next()) {
    ASSIGN_OR_RETURN(const bool more, visit(it->key().ToStringView(), it->value().ToStringView()));
    if (!more) break;
  }
  return FromRocks(it->status());
}

uint64_t Store::SizeOnDisk() const {
  uint64_t total = 0;
  std::error_code error;
  for (const auto& file : std::filesystem::directory_iterator(engine_->db->GetName(), error)) {
    const uint64_t size = file.file_size(error);
    if (!error) total += size;
  }
  return total;
}

absl::Status ParseStored(std::string_view value, google::protobuf::MessageLite& message) {
  if (message.ParseFromArray(value.data(), static_cast<int>(value.size()))) return absl::OkStatus();
  return absl::DataLossError("the store holds a damaged " + message.GetTypeName());
}

}  // namespace hearth::server
