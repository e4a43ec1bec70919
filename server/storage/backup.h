// Backups: every key of the store with its value, less what is computed again when it is missing.
#pragma once

#include <filesystem>
#include <functional>

#include "hearth/v1/privacy.pb.h"
#include "server/storage/migrations.h"
#include "server/storage/store.h"

namespace hearth::server {

using BackupSink = std::function<bool(const v1::BackupPart&)>;
using BackupSource = std::function<absl::Status(const BackupSink&)>;

// Sends the store as it is at the start, while `send` returns true.
absl::Status SendBackup(const Store& store, const BackupSink& send);

// Writes the parts that `produce` passes on to an open file or pipe, which errors call `name`.
absl::Status WriteBackup(int file, const std::string& name, const BackupSource& produce);
// The file is for its owner alone, and appears whole and on disk, or not at all. It never replaces
// another.
absl::Status WriteBackupFile(const std::filesystem::path& path, const BackupSource& produce);

// Makes a store in `directory`, where there must be none. `fill` is given an empty one, which it
// must migrate. The store appears only if `fill` succeeds.
absl::Status MakeStore(const std::filesystem::path& directory,
                       const std::function<absl::Status(Store&)>& fill);

// The same from a backup file, of this format or an older one.
absl::Status RestoreBackup(const std::filesystem::path& path,
                           const std::filesystem::path& directory,
                           std::span<const Migration> migrations = Migrations());
absl::Status RestoreBackup(int file, const std::string& name,
                           const std::filesystem::path& directory,
                           std::span<const Migration> migrations = Migrations());

}  // namespace hearth::server
