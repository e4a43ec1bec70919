#include "server/storage/backup.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <google/protobuf/io/gzip_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl.h>
#include <google/protobuf/util/delimited_message_util.h>
#include <unistd.h>

#include "absl/cleanup/cleanup.h"
#include "base/private_file.h"
#include "base/status_macros.h"
#include "server/storage/digest.h"
#include "server/storage/rocks_store.h"

namespace hearth::server {
namespace {

namespace io = google::protobuf::io;

constexpr size_t kBackupPartBytes = 1 << 20;

absl::Status CopyParts(io::GzipInputStream& parts, Store& store) {
  RecordDigest digest;
  for (v1::BackupPart part;
       google::protobuf::util::ParseDelimitedFromZeroCopyStream(&part, &parts, nullptr) &&
       part.keys_size() == part.values_size();
       part.Clear()) {
    if (part.format() > Store::kFormatVersion) {
      return absl::FailedPreconditionError(
          fmt::format("the backup has format {}, and this Hearth reads format {}", part.format(),
                      Store::kFormatVersion));
    }
    Batch batch;
    for (int i = 0; i < part.keys_size(); ++i) {
      digest.Add(part.keys(i), part.values(i));
      batch.Put(part.keys(i), std::move(*part.mutable_values(i)));
    }
    RETURN_IF_ERROR(store.Write(batch));
    if (part.digest().empty()) continue;
    if (part.digest() == digest.Finish()) return absl::OkStatus();
    break;
  }
  return absl::DataLossError("it is not a backup, or it is damaged or cut short");
}

}  // namespace

absl::Status SendBackup(const Store& store, const BackupSink& send) {
  v1::BackupPart part;
  size_t bytes = 0;
  RecordDigest digest;
  const auto flush = [&] {
    part.set_format(Store::kFormatVersion);
    const bool sent = send(part);
    part.Clear();
    bytes = 0;
    return sent ? absl::OkStatus() : absl::CancelledError();
  };
  RETURN_IF_ERROR(
      store.ScanAll([&](std::string_view key, std::string_view value) -> absl::StatusOr<bool> {
        const auto table = static_cast<Table>(key.front());
        if (IsRecomputed(table)) return true;
        // A restore would bring back those that have been ended since.
        if (table == Table::kSession) return true;
        part.add_keys(key.data(), key.size());
        part.add_values(value.data(), value.size());
        digest.Add(key, value);
        bytes += key.size() + value.size();
        if (bytes >= kBackupPartBytes) RETURN_IF_ERROR(flush());
        return true;
      }));
  part.set_digest(digest.Finish());
  return flush();
}

absl::Status WriteBackup(int file, const std::string& name, const BackupSource& produce) {
  io::FileOutputStream out(file);
  io::GzipOutputStream::Options fastest;
  fastest.compression_level = 1;
  io::GzipOutputStream parts(&out, fastest);
  bool written = true;
  const absl::Status produced = produce([&](const v1::BackupPart& part) {
    return written = google::protobuf::util::SerializeDelimitedToZeroCopyStream(part, &parts);
  });
  if (written) RETURN_IF_ERROR(produced);
  if (written && parts.Close() && out.Flush()) return absl::OkStatus();
  return absl::ErrnoToStatus(out.GetErrno() != 0 ? out.GetErrno() : EIO, "cannot write " + name);
}

absl::Status WriteBackupFile(const std::filesystem::path& path, const BackupSource& produce) {
  if (std::error_code ignored; std::filesystem::exists(path, ignored)) {
    return absl::AlreadyExistsError(path.string() + " exists already");
  }
  return WritePrivateFile(path, [&](int file) { return WriteBackup(file, path, produce); });
}

absl::Status MakeStore(const std::filesystem::path& directory,
                       const std::function<absl::Status(Store&)>& fill) {
  std::error_code error;
  if (std::filesystem::exists(directory, error)) {
    return absl::AlreadyExistsError(fmt::format(
        "there is a store in {} already; move it away, or use another folder", directory.string()));
  }
  const std::filesystem::path draft = directory.string() + ".restoring";
  std::filesystem::remove_all(draft, error);
  const absl::Cleanup remove_draft = [&] { std::filesystem::remove_all(draft, error); };
  {
    ASSIGN_OR_RETURN(const std::unique_ptr<Store> store, OpenRocksStore(draft, {}));
    RETURN_IF_ERROR(fill(*store));
  }
  std::filesystem::rename(draft, directory, error);
  if (error) return absl::ErrnoToStatus(error.value(), "cannot make " + directory.string());
  sync();
  return absl::OkStatus();
}

absl::Status RestoreBackup(const std::filesystem::path& path,
                           const std::filesystem::path& directory,
                           std::span<const Migration> migrations) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return absl::ErrnoToStatus(errno, "cannot read " + path.string());
  const absl::Cleanup close_file = [file] { close(file); };
  return RestoreBackup(file, path, directory, migrations);
}

absl::Status RestoreBackup(int file, const std::string& name,
                           const std::filesystem::path& directory,
                           std::span<const Migration> migrations) {
  io::FileInputStream in(file);
  io::GzipInputStream parts(&in);
  return MakeStore(directory, [&](Store& store) -> absl::Status {
    if (const absl::Status status = CopyParts(parts, store); !status.ok()) {
      return {status.code(), name + ": " + std::string(status.message())};
    }
    return Migrate(store, migrations);
  });
}

}  // namespace hearth::server
