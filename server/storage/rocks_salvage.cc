#include "server/storage/rocks_salvage.h"

#include <fmt/core.h>
#include <rocksdb/db.h>
#include <rocksdb/sst_file_reader.h>

#include <algorithm>
#include <optional>
#include <set>

#include "absl/strings/match.h"
#include "base/private_file.h"
#include "base/status_macros.h"
#include "server/storage/migrations.h"
#include "server/storage/rocks_folder.h"
#include "server/storage/rocks_settings.h"

namespace hearth::server {
namespace {

namespace fs = std::filesystem;

// Longer than any key.
constexpr size_t kProbeBytes = 512;
constexpr char kPastAllKeys[] = "\x7f";

// Of two keys of one length, read as numbers, rounded down.
std::string Midway(const std::string& low, const std::string& high) {
  std::string sum(low.size(), '\0');
  unsigned carry = 0;
  for (size_t i = low.size(); i-- > 0; carry >>= 8) {
    carry += static_cast<unsigned char>(low[i]) + static_cast<unsigned char>(high[i]);
    sum[i] = static_cast<char>(carry);
  }
  for (char& byte : sum) {
    carry = carry << 8 | static_cast<unsigned char>(byte);
    byte = static_cast<char>(carry >> 1);
    carry &= 1;
  }
  return sum;
}

// The first key after `low` for which `holds` does, given that it does for `high`.
std::string Bisect(std::string low, std::string high,
                   const std::function<bool(const std::string&)>& holds) {
  low.resize(kProbeBytes);
  high.resize(kProbeBytes);
  for (std::string middle; (middle = Midway(low, high)) != low;) {
    (holds(middle) ? high : low) = middle;
  }
  return high;
}

// RocksDB does not say which keys a bad block holds, so they are found by trying.
std::optional<Survey::Gap> FindGap(rocksdb::DB& db, const std::string& from) {
  const auto can_read = [&](const std::string& start, const std::string& past) {
    const rocksdb::Slice upper(past);
    rocksdb::ReadOptions options;
    options.iterate_upper_bound = &upper;
    const std::unique_ptr<rocksdb::Iterator> it(db.NewIterator(options));
    it->Seek(start);
    return it->status().ok();
  };
  // The bad block may have held only older values of the key before.
  if (can_read(from, kPastAllKeys)) return std::nullopt;
  const auto is_past = [&](const std::string& key) { return can_read(key, key + '\0'); };
  const std::string first =
      Bisect(from, kPastAllKeys, [&](const std::string& past) { return !can_read(from, past); });
  // In growing steps, so as not to pass over what lies before the next bad block.
  std::string past = kPastAllKeys;
  for (size_t size = first.size(); size > 0; --size) {
    if (const std::string key = Key::Past(first.substr(0, size)); is_past(key)) {
      past = key;
      break;
    }
  }
  // The search ends just after the block's first key, filled up with zeros.
  std::string start = first.substr(0, first.size() - 1);
  start.erase(start.find_last_not_of('\0') + 1);
  return Survey::Gap{std::max(from, start), Bisect(first, past, is_past)};
}

// Visits keys from `from` until damage or `past`, and moves `from` beyond them. Returns whether it
// got to `past`.
absl::StatusOr<bool> VisitUntilDamage(rocksdb::DB& db, rocksdb::ReadOptions options,
                                      std::string& from, const std::string& past,
                                      const Store::Visitor& visit) {
  const rocksdb::Slice upper(past);
  options.iterate_upper_bound = &upper;
  options.fill_cache = false;
  const std::unique_ptr<rocksdb::Iterator> it(db.NewIterator(options));
  for (it->Seek(from); it->Valid(); it->Next()) {
    from = it->key().ToString() + '\0';
    RETURN_IF_ERROR(visit(it->key().ToStringView(), it->value().ToStringView()).status());
  }
  return it->status().ok();
}

// A rebuild tells only its log of the records that it drops from a write-ahead log.
struct DroppedRecords : rocksdb::Logger {
  void Logv(const char* format, va_list) override {
    any = any || absl::StrContains(format, "dropping");
  }
  using Logger::Logv;
  bool any = false;
};

class Salvager {
 public:
  Salvager(fs::path directory, fs::path scratch)
      : directory_(std::move(directory)), scratch_(std::move(scratch)) {
    // The list of files is then read even if some of them are not as it says.
    settings_.paranoid_checks = false;
    settings_.force_consistency_checks = false;
  }

  absl::StatusOr<Survey> Run(const Store::Visitor& visit) {
    const absl::StatusOr<int> format = ReadFormatFile(directory_);
    if (!format.ok()) Note(format.status());
    RETURN_IF_ERROR(LinkFiles());
    ASSIGN_OR_RETURN(const std::unique_ptr<rocksdb::DB> db, Open());

    std::optional<std::string> stored_format;
    const std::string receipt_key = ReceiptKey().bytes();
    const std::string format_key = FormatKey().bytes();
    RETURN_IF_ERROR(VisitAll(*db, [&](auto key, auto value) -> absl::StatusOr<bool> {
      if (key == format_key) stored_format = value;
      return key == receipt_key ? true : visit(key, value);
    }));
    if (!stored_format && format.ok() && survey_.HasGapIn(FormatKey())) {
      stored_format = std::to_string(*format);
      RETURN_IF_ERROR(visit(format_key, *stored_format).status());
    }
    RETURN_IF_ERROR(
        RefuseIfNewer(directory_, std::strtoull(stored_format.value_or("1").c_str(), nullptr, 10)));
    if (format.value_or(0) > Store::kFormatVersion) {
      survey_.faults.push_back(
          fmt::format("the folder is marked as format {}, and its records as {}", *format,
                      stored_format.value_or("1")));
    }
    return survey_;
  }

 private:
  void Note(const absl::Status& fault) { survey_.faults.emplace_back(fault.message()); }

  // RocksDB is given links, which it may move or delete.
  absl::Status LinkFiles() {
    std::error_code error;
    for (const char* part : {".sst", ".log", "MANIFEST-", kReceiptFile}) {
      for (const fs::path& file : FilesNamed(directory_, part)) {
        fs::create_symlink(fs::absolute(file), scratch_ / file.filename(), error);
        if (error) return absl::ErrnoToStatus(error.value(), "cannot write " + scratch_.string());
      }
    }
    std::string manifest = ReadSmallFile(directory_ / "CURRENT").value_or("");
    const std::vector<fs::path> manifests = FilesNamed(directory_, "MANIFEST-");
    if (std::ranges::count(manifests, directory_ / manifest) == 0 ||
        fs::file_size(directory_ / "CURRENT", error) != manifest.size() + 1) {
      survey_.faults.emplace_back("the store is damaged: CURRENT names no manifest that is there");
      if (!manifests.empty()) manifest = manifests.back().filename();
    }
    return WritePrivateFile(scratch_ / "CURRENT", manifest + "\n");
  }

  // Notes the damaged table files, and returns whether each has an index to read it by.
  bool CheckTables(rocksdb::DB& db) {
    std::vector<rocksdb::LiveFileMetaData> files;
    db.GetLiveFilesMetaData(&files);
    bool all_open = true;
    for (const rocksdb::LiveFileMetaData& file : files) {
      const std::string path = directory_.string() + file.name;
      const rocksdb::Status status = CheckTableFile(path);
      if (status.ok()) continue;
      Note(FromRocks(status));
      bad_tables_.insert(file.file_number);
      if (rocksdb::SstFileReader(settings_).Open(path).ok()) continue;
      all_open = false;
      survey_.gaps.push_back({file.smallestkey, file.largestkey + '\0'});
    }
    return all_open;
  }

  absl::StatusOr<std::unique_ptr<rocksdb::DB>> Open() {
    absl::StatusOr<std::unique_ptr<rocksdb::DB>> db = OpenToRead(scratch_, settings_);
    if (db.ok() && CheckTables(**db)) {
      const absl::Status logs = OpenWithWholeLogs(scratch_).status();
      if (logs.ok()) return db;
      Note(logs);
      survey_.has_unknown_losses = true;
      // The manifest may have forgotten a table. But a rebuild drops a file for one bad block.
      if (!bad_tables_.empty()) return db;
    } else if (!db.ok()) {
      if (!absl::IsDataLoss(db.status())) return db;
      Note(db.status());
      survey_.has_unknown_losses = true;
    }
    db = nullptr;
    return Rebuild();
  }

  // Makes a new manifest from the table files and the logs.
  absl::StatusOr<std::unique_ptr<rocksdb::DB>> Rebuild() {
    const auto dropped_records = std::make_shared<DroppedRecords>();
    rocksdb::Options repair = settings_;
    repair.info_log = dropped_records;
    RETURN_IF_ERROR(FromRocks(rocksdb::RepairDB(scratch_.string(), repair)));
    for (const fs::path& dropped : FilesNamed(scratch_ / "lost", ".sst")) {
      survey_.faults.push_back(fmt::format("{} is left out", dropped.filename().string()));
    }
    // A file with a bad block is left out whole, and has no gap to its name.
    if (dropped_records->any || survey_.gaps.size() != bad_tables_.size()) {
      survey_.has_unknown_losses = true;
    }
    ASSIGN_OR_RETURN(std::unique_ptr<rocksdb::DB> db, OpenToRead(scratch_, settings_));
    std::string sync;
    db->Get({}, ReceiptKey().bytes(), &sync).PermitUncheckedError();
    const std::optional<Receipt> receipt = Receipt::Read(directory_);
    if (receipt && std::strtoull(sync.c_str(), nullptr, 10) < receipt->sync) {
      survey_.has_unknown_losses = true;
    }
    return db;
  }

  absl::Status VisitAll(rocksdb::DB& db, const Store::Visitor& visit) {
    rocksdb::ReadOptions good_tables;
    good_tables.table_filter = [&](const rocksdb::TableProperties& table) {
      return !bad_tables_.contains(table.orig_file_number);
    };
    for (std::string from = kFirstRecordKey; from < kPastAllKeys;) {
      ASSIGN_OR_RETURN(const bool is_done, VisitUntilDamage(db, {}, from, kPastAllKeys, visit));
      if (is_done) break;
      const std::optional<Survey::Gap> gap = FindGap(db, from);
      if (!gap) continue;
      survey_.gaps.push_back(*gap);
      // Other files may hold keys of the same range.
      RETURN_IF_ERROR(VisitUntilDamage(db, good_tables, from, gap->past, visit).status());
      from = gap->past;
    }
    if (!survey_.gaps.empty() && survey_.faults.empty()) {
      survey_.faults.emplace_back("the store is damaged: some keys cannot be read");
    }
    return absl::OkStatus();
  }

  const fs::path directory_;
  const fs::path scratch_;
  rocksdb::Options settings_ = RocksSettings();
  std::set<uint64_t> bad_tables_;
  Survey survey_;
};

}  // namespace

bool Survey::Gap::Touches(const Key& prefix) const {
  return from < Key::Past(prefix.bytes()) && past > prefix.bytes();
}

bool Survey::HasGapIn(const Key& prefix) const {
  return std::ranges::any_of(gaps, [&](const Gap& gap) { return gap.Touches(prefix); });
}

absl::StatusOr<Survey> ReadWhatIsLeft(const fs::path& directory, const fs::path& scratch,
                                      const Store::Visitor& visit) {
  if (FilesNamed(directory, ".sst").empty() && FilesNamed(directory, ".log").empty() &&
      FilesNamed(directory, "MANIFEST-").empty()) {
    return absl::NotFoundError("there is no store in " + directory.string());
  }
  ASSIGN_OR_RETURN(const std::shared_ptr<void> lock, LockFolder(directory));
  return Salvager(directory, scratch).Run(visit);
}

}  // namespace hearth::server
