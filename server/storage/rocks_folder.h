// Looks at a store's folder without changing it. RocksDB drops what it cannot read as it opens a
// database for writing, and deletes the files, so that must wait until all is known to be there.
#pragma once

#include <rocksdb/db.h>

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/storage/rocks_receipt.h"

namespace hearth::server {

inline constexpr char kWayOut[] =
    "With Hearth stopped, `hearth store verify` shows what is lost, and `hearth store salvage` "
    "copies the rest to a new folder; or restore a backup";

// After every derived table, and before every other.
inline constexpr char kFirstRecordKey[] = "a";

// Refuses a store that is in use, is newer, has lost what was synced, or is damaged where the
// service cannot do without it. Otherwise returns what the next receipt starts from.
absl::StatusOr<Receipt> InspectFolder(const std::filesystem::path& directory);

// Keeps older versions of Hearth out from now on.
absl::Status ClaimFolder(const std::filesystem::path& directory);

// The steps of an inspection, for a salvage too.

// Keeps every other Hearth out while the result lives.
absl::StatusOr<std::shared_ptr<void>> LockFolder(const std::filesystem::path& directory);
// The files whose names hold `part`, in order.
std::vector<std::filesystem::path> FilesNamed(const std::filesystem::path& directory,
                                              const std::string& part);
// The number in the format file, which may be that of a newer Hearth.
absl::StatusOr<int> ReadFormatFile(const std::filesystem::path& directory);
absl::Status RefuseIfNewer(const std::filesystem::path& directory, uint64_t format);
absl::StatusOr<std::unique_ptr<rocksdb::DB>> OpenToRead(const std::filesystem::path& directory,
                                                        const rocksdb::Options& settings);
// The same, but DATA_LOSS unless the logs hold all that was synced.
absl::StatusOr<std::unique_ptr<rocksdb::DB>> OpenWithWholeLogs(
    const std::filesystem::path& directory);
// Reads every block of a table file from the disk.
rocksdb::Status CheckTableFile(const std::string& path);

}  // namespace hearth::server
