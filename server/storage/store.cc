#include "server/storage/store.h"

#include "base/status_macros.h"
#include "server/storage/migrations.h"
#include "server/storage/rocks_store.h"

namespace hearth::server {

absl::StatusOr<std::unique_ptr<Store>> Store::Open(const std::filesystem::path& directory,
                                                   Options options) {
  ASSIGN_OR_RETURN(std::unique_ptr<Store> store, OpenRocksStore(directory, options));
  RETURN_IF_ERROR(Migrate(*store, Migrations()));
  return store;
}

absl::StatusOr<bool> Store::Get(const Key& key, google::protobuf::MessageLite& message) const {
  ASSIGN_OR_RETURN(const std::optional<std::string> value, Get(key));
  if (value) RETURN_IF_ERROR(ParseStored(*value, message));
  return value.has_value();
}

absl::StatusOr<int> Store::StageDeletion(const Range& range, const std::optional<Key>& past,
                                         Batch& batch) const {
  int count = 0;
  RETURN_IF_ERROR(Scan(range, [&](std::string_view key, std::string_view) {
    if (past && key >= past->bytes()) return false;
    batch.Delete(key);
    ++count;
    return true;
  }));
  return count;
}

absl::Status ParseStored(std::string_view value, google::protobuf::MessageLite& message) {
  if (message.ParseFromArray(value.data(), static_cast<int>(value.size()))) return absl::OkStatus();
  return absl::DataLossError("the store holds a damaged " + message.GetTypeName());
}

}  // namespace hearth::server
