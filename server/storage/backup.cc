#include "server/storage/backup.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <google/protobuf/io/gzip_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl.h>
#include <google/protobuf/util/delimited_message_util.h>
#include <sodium.h>
#include <unistd.h>

#include "absl/cleanup/cleanup.h"
#include "base/private_file.h"
#include "base/status_macros.h"
#include "server/storage/rocks_store.h"

namespace hearth::server {
namespace {

namespace io = google::protobuf::io;

constexpr size_t kBackupPartBytes = 1 << 20;

class BackupDigest {
 public:
  BackupDigest() { crypto_generichash_init(&state_, nullptr, 0, crypto_generichash_BYTES); }

  void Add(std::string_view key, std::string_view value) {
    for (const std::string_view bytes : {key, value}) {
      crypto_generichash_update(&state_, reinterpret_cast<const unsigned char*>(bytes.data()),
                                bytes.size());
    }
  }

  std::string Finish() {
    std::string digest(crypto_generichash_BYTES, '\0');
    crypto_generichash_final(&state_, reinterpret_cast<unsigned char*>(digest.data()),
                             digest.size());
    return digest;
  }

 private:
  crypto_generichash_state state_{};
};

absl::Status CopyParts(io::GzipInputStream& parts, Store& store) {
  BackupDigest digest;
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
  BackupDigest digest;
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
        if (IsDerived(table) && table != Table::kCohort) return true;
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

absl::Status WriteBackupFile(const std::filesystem::path& path,
                             const std::function<absl::Status(const BackupSink&)>& produce) {
  if (std::error_code ignored; std::filesystem::exists(path, ignored)) {
    return absl::AlreadyExistsError(path.string() + " exists already");
  }
  return WritePrivateFile(path, [&](int file) -> absl::Status {
    io::FileOutputStream out(file);
    io::GzipOutputStream::Options fastest;
    fastest.compression_level = 1;
    io::GzipOutputStream parts(&out, fastest);
    bool written = true;
    RETURN_IF_ERROR(produce([&](const v1::BackupPart& part) {
      return written = google::protobuf::util::SerializeDelimitedToZeroCopyStream(part, &parts);
    }));
    if (written && parts.Close() && out.Flush()) return absl::OkStatus();
    return absl::ErrnoToStatus(out.GetErrno() != 0 ? out.GetErrno() : EIO,
                               "cannot write " + path.string());
  });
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
  io::FileInputStream in(file);
  in.SetCloseOnDelete(true);
  io::GzipInputStream parts(&in);
  return MakeStore(directory, [&](Store& store) -> absl::Status {
    if (const absl::Status status = CopyParts(parts, store); !status.ok()) {
      return {status.code(), path.string() + ": " + std::string(status.message())};
    }
    return Migrate(store, migrations);
  });
}

}  // namespace hearth::server
