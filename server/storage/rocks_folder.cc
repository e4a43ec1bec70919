#include "server/storage/rocks_folder.h"

#include <fmt/core.h>
#include <rocksdb/sst_file_reader.h>
#include <rocksdb/wal_filter.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <array>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "base/private_file.h"
#include "base/status_macros.h"
#include "server/storage/migrations.h"
#include "server/storage/rocks_settings.h"

namespace hearth::server {
namespace {

// Outside the database, which a newer Hearth may have written in a way that this one cannot read.
constexpr char kFormatFile[] = "HEARTH_FORMAT";

// Damage in these cannot be laid at one resident's door.
constexpr Table kVitalTables[] = {Table::kMark, Table::kOutbox, Table::kToken, Table::kDelivery,
                                  Table::kRoster};

// Learns from the manifest which logs hold writes that are in no table file.
class NeededLogs : public rocksdb::WalFilter {
 public:
  const char* Name() const override { return "HearthNeededLogs"; }
  void ColumnFamilyLogNumberMap(const std::map<uint32_t, uint64_t>& first_logs,
                                const std::map<std::string, uint32_t>&) override {
    first = first_logs.at(0);
  }
  uint64_t first = 0;
};

absl::StatusOr<uint64_t> ReadNumber(rocksdb::DB& db, const Key& key, uint64_t otherwise) {
  std::string text;
  const rocksdb::Status status = db.Get({}, key.bytes(), &text);
  if (status.IsNotFound()) return otherwise;
  RETURN_IF_ERROR(FromRocks(status));
  uint64_t number = 0;
  if (absl::SimpleAtoi(text, &number)) return number;
  return absl::DataLossError("the store is damaged: one of its marks is not a number");
}

std::map<uint64_t, uint64_t> LogSizes(const std::filesystem::path& directory) {
  std::map<uint64_t, uint64_t> found;
  for (const std::filesystem::path& log : FilesNamed(directory, ".log")) {
    std::error_code error;
    const uint64_t size = std::filesystem::file_size(log, error);
    if (!error) found[LogNumber(log)] = size;
  }
  return found;
}

// A kill while a store is first made leaves none of these.
bool WasEverOpen(const std::filesystem::path& directory) {
  return std::ranges::any_of(std::array{".sst", ".log", "OPTIONS-", kReceiptFile},
                             [&](auto part) { return !FilesNamed(directory, part).empty(); });
}

absl::Status ReadTable(rocksdb::DB& db, Table table) {
  const Key prefix(table);
  const std::string past = Key::Past(prefix.bytes());
  const rocksdb::Slice upper(past);
  rocksdb::ReadOptions options;
  options.iterate_upper_bound = &upper;
  const std::unique_ptr<rocksdb::Iterator> it(db.NewIterator(options));
  for (it->Seek(prefix.bytes()); it->Valid();) it->Next();
  return FromRocks(it->status());
}

absl::StatusOr<Receipt> Inspect(const std::filesystem::path& directory) {
  ASSIGN_OR_RETURN(const std::shared_ptr<void> lock, LockFolder(directory));
  const absl::StatusOr<int> claimed = ReadFormatFile(directory);
  RETURN_IF_ERROR(RefuseIfNewer(directory, claimed.value_or(0)));
  if (!WasEverOpen(directory)) return Receipt();
  RETURN_IF_ERROR(claimed.status());

  ASSIGN_OR_RETURN(const auto db, OpenWithWholeLogs(directory));
  ASSIGN_OR_RETURN(const uint64_t format, ReadNumber(*db, FormatKey(), 1));
  RETURN_IF_ERROR(RefuseIfNewer(directory, format));
  for (const Table table : kVitalTables) RETURN_IF_ERROR(ReadTable(*db, table));
  // Once begun, a migration must be able to end.
  for (const Migration& migration : Migrations().subspan(std::max<uint64_t>(format, 1) - 1)) {
    for (const auto& pass : migration.passes) RETURN_IF_ERROR(ReadTable(*db, pass.table));
  }
  Receipt found;
  for (const auto& [log, size] : LogSizes(directory)) {
    if (size > 0) found.AddToLog(log, size);
  }
  ASSIGN_OR_RETURN(found.sync, ReadNumber(*db, ReceiptKey(), 0));
  if (found.sync > 0 && !Receipt::Read(directory)) {
    spdlog::warn(
        "{} is missing or damaged, and is made anew. The log shows no damage, but had it "
        "been cut short, that could not be seen",
        (directory / kReceiptFile).string());
  }
  return found;
}

}  // namespace

absl::StatusOr<Receipt> InspectFolder(const std::filesystem::path& directory) {
  absl::StatusOr<Receipt> found = Inspect(directory);
  if (!absl::IsDataLoss(found.status())) return found;
  return absl::DataLossError(fmt::format("{}. Nothing in {} was changed. {}",
                                         std::string(found.status().message()), directory.string(),
                                         kWayOut));
}

absl::Status ClaimFolder(const std::filesystem::path& directory) {
  if (ReadFormatFile(directory).value_or(0) == Store::kFormatVersion) return absl::OkStatus();
  return WritePrivateFile(directory / kFormatFile, fmt::format("{}\n", Store::kFormatVersion));
}

absl::StatusOr<std::shared_ptr<void>> LockFolder(const std::filesystem::path& directory) {
  const std::filesystem::path path = directory / "LOCK";
  if (std::error_code ignored; !std::filesystem::exists(path, ignored)) return nullptr;
  rocksdb::FileLock* lock = nullptr;
  const rocksdb::Status status = rocksdb::Env::Default()->LockFile(path, &lock);
  if (absl::StrContains(status.ToString(), "While open")) return FromRocks(status);
  if (!status.ok()) {
    return absl::FailedPreconditionError(
        fmt::format("the store in {} is locked: another Hearth is using it", directory.string()));
  }
  return std::shared_ptr<rocksdb::FileLock>(lock, [](rocksdb::FileLock* held) {
    rocksdb::Env::Default()->UnlockFile(held).PermitUncheckedError();
  });
}

std::vector<std::filesystem::path> FilesNamed(const std::filesystem::path& directory,
                                              const std::string& part) {
  std::vector<std::filesystem::path> files;
  std::error_code ignored;
  for (const auto& file : std::filesystem::directory_iterator(directory, ignored)) {
    if (absl::StrContains(file.path().filename().string(), part)) files.push_back(file.path());
  }
  std::ranges::sort(files);
  return files;
}

absl::StatusOr<int> ReadFormatFile(const std::filesystem::path& directory) {
  const absl::StatusOr<std::string> text = ReadSmallFile(directory / kFormatFile);
  if (!text.ok() && !absl::IsNotFound(text.status())) return text.status();
  int format = 0;
  if (text.ok() && absl::SimpleAtoi(*text, &format) && format > 0) return format;
  return absl::DataLossError(
      fmt::format("the store is damaged: {} is missing or holds no format", kFormatFile));
}

absl::Status RefuseIfNewer(const std::filesystem::path& directory, uint64_t format) {
  if (format <= Store::kFormatVersion) return absl::OkStatus();
  return absl::FailedPreconditionError(fmt::format(
      "the store in {} has format {}, and this Hearth reads up to format {}; it was left "
      "untouched. Use the newer Hearth that wrote it. If there was none, run `hearth store verify`",
      directory.string(), format, Store::kFormatVersion));
}

absl::Status CheckLogs(rocksdb::DB& db, std::map<uint64_t, uint64_t> sizes, uint64_t first_needed,
                       const std::optional<Receipt>& receipt) {
  const auto lost = [](const std::string& what) {
    return absl::DataLossError("the store is damaged: " + what);
  };
  if (!receipt) {
    const bool has_log = sizes.lower_bound(first_needed) != sizes.end();
    return has_log ? absl::OkStatus() : lost("its write-ahead log is gone");
  }
  // With no log at all it is not known which are needed, and the number of the sync decides.
  if (!sizes.empty()) {
    for (const auto& [log, size] : receipt->log_sizes) {
      if (log >= first_needed && sizes[log] < size) {
        return lost(fmt::format("the write-ahead log {:06}.log is cut short or gone", log));
      }
    }
  }
  ASSIGN_OR_RETURN(const uint64_t sync, ReadNumber(db, ReceiptKey(), 0));
  if (sync >= receipt->sync) return absl::OkStatus();
  return lost(
      fmt::format("its write-ahead log has lost acknowledged writes: it reaches sync {} of {}",
                  sync, receipt->sync));
}

absl::StatusOr<std::unique_ptr<rocksdb::DB>> OpenToRead(const std::filesystem::path& directory,
                                                        const rocksdb::Options& settings) {
  rocksdb::DB* db = nullptr;
  const rocksdb::Status status = rocksdb::DB::OpenForReadOnly(settings, directory.string(), &db);
  if (status.ok()) return std::unique_ptr<rocksdb::DB>(db);
  if (status.IsIOError() && !absl::StrContains(status.ToString(), "No such file")) {
    return FromRocks(status);
  }
  // Nonsense in a file also comes back as "not supported" or "invalid argument".
  return absl::DataLossError("the store is damaged: " + status.ToString());
}

absl::StatusOr<std::unique_ptr<rocksdb::DB>> OpenWithWholeLogs(
    const std::filesystem::path& directory) {
  using enum rocksdb::WALRecoveryMode;
  const std::optional<Receipt> receipt = Receipt::Read(directory);
  NeededLogs needed;  // Used only while the database opens.
  rocksdb::Options settings = RocksSettings();
  settings.wal_filter = &needed;
  settings.wal_recovery_mode = kAbsoluteConsistency;
  absl::StatusOr<std::unique_ptr<rocksdb::DB>> db = OpenToRead(directory, settings);
  const bool is_torn = absl::IsDataLoss(db.status());
  if (is_torn) {
    // Without a receipt, only a last record that is cut short passes for a torn tail.
    settings.wal_recovery_mode = receipt ? kPointInTimeRecovery : kTolerateCorruptedTailRecords;
    db = OpenToRead(directory, settings);
  }
  RETURN_IF_ERROR(db.status());
  RETURN_IF_ERROR(CheckLogs(**db, LogSizes(directory), needed.first, receipt));
  if (is_torn) {
    spdlog::warn(
        "The write-ahead log has a torn tail, as a power cut leaves it, which is dropped. {}",
        receipt ? "It begins after the last sync on the receipt"
                : "There is no receipt to show whether any of it was acknowledged");
  }
  return db;
}

rocksdb::Status CheckTableFile(const std::string& path) {
  rocksdb::SstFileReader reader(RocksSettings());
  const rocksdb::Status status = reader.Open(path);
  return status.ok() ? reader.VerifyChecksum() : status;
}

}  // namespace hearth::server
