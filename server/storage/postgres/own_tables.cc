#include "server/storage/postgres/own_tables.h"

#include <fmt/core.h>
#include <sodium.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

#include "absl/strings/numbers.h"
#include "base/status_macros.h"
#include "server/storage/migrations.h"

namespace hearth::server {
namespace {

Key OwnMark(std::string_view name) { return Key(Table::kMark).Add(name); }

absl::StatusOr<std::string> ReadOwnMark(const Store& store, std::string_view name) {
  ASSIGN_OR_RETURN(const std::optional<std::string> value, store.Get(OwnMark(name)));
  return value.value_or("");
}

absl::StatusOr<std::map<std::string, std::string>> WholeTable(const Store& store, Table table) {
  std::map<std::string, std::string> records;
  RETURN_IF_ERROR(store.Scan({Key(table)}, [&](std::string_view key, std::string_view value) {
    return records.emplace(key, value).second;
  }));
  return records;
}

}  // namespace

absl::StatusOr<std::unique_ptr<OwnTables>> OwnTables::Open(const std::filesystem::path& directory,
                                                           int derived_version) {
  const auto open = [&]() -> absl::StatusOr<std::unique_ptr<OwnTables>> {
    ASSIGN_OR_RETURN(std::unique_ptr<EmbeddedStore> store, OpenRocksStore(directory, {}));
    std::unique_ptr<OwnTables> own(new OwnTables(std::move(store)));
    RETURN_IF_ERROR(own->Start(derived_version));
    return own;
  };
  absl::StatusOr<std::unique_ptr<OwnTables>> own = open();
  if (!absl::IsDataLoss(own.status())) return own;
  spdlog::warn("The derived data in {} is damaged, and is made again", directory.string());
  std::error_code ignored;
  std::filesystem::remove_all(directory, ignored);
  return open();
}

absl::Status OwnTables::Start(int derived_version) {
  const std::string version = fmt::format("{} {}", Store::kFormatVersion, derived_version);
  ASSIGN_OR_RETURN(const std::string made_by, ReadOwnMark(*store_, "made by"));
  if (made_by != version) RETURN_IF_ERROR(Clear());
  RETURN_IF_ERROR(DropUnsure());
  ASSIGN_OR_RETURN(const auto is_purge_owed, store_->Get(OwnMark("purge")));
  if (is_purge_owed) RETURN_IF_ERROR(Purge({}));

  ASSIGN_OR_RETURN(earlier_id_, ReadOwnMark(*store_, "id"));
  if (sodium_init() < 0) return absl::InternalError("libsodium cannot start");
  id_.resize(16);
  randombytes_buf(id_.data(), id_.size());
  Batch batch;
  batch.Put(OwnMark("made by"), version);
  batch.Put(OwnMark("id"), id_);
  return store_->Write(batch);
}

absl::Status OwnTables::health() const {
  RETURN_IF_ERROR(store_->health());
  return store_->damage().ok() ? absl::OkStatus()
                               : absl::DataLossError("this node's derived data is damaged");
}

absl::StatusOr<OwnTables::Position> OwnTables::position() const {
  Position position;
  ASSIGN_OR_RETURN(position.term, ReadOwnMark(*store_, "term"));
  ASSIGN_OR_RETURN(const std::string commit, ReadOwnMark(*store_, "commit"));
  return absl::SimpleAtoi(commit, &position.commit) ? position : Position();
}

// RocksDB loses unsynced writes only from the end, so a position never outlasts what it vouches
// for.
absl::Status OwnTables::Advance(const Position& position) {
  Batch batch;
  batch.Put(OwnMark("term"), position.term);
  batch.Put(OwnMark("commit"), std::to_string(position.commit));
  const absl::MutexLock lock(&mutex_);
  std::erase_if(unsure_, [&](const auto& mark) {
    if (mark.second <= position.commit) batch.Delete(mark.first);
    return mark.second <= position.commit;
  });
  return store_->Write(batch, Durability::kUnsynced);
}

absl::Status OwnTables::WriteBefore(int64_t commit, const Batch& batch) {
  std::vector<Batch::Change> changes;
  std::vector<std::string> marks;
  for (const Batch::Change& change : batch.changes()) {
    if (!IsOwnKey(change.key)) continue;
    changes.push_back(change);
    if (change.kind == Batch::Change::kPut || change.kind == Batch::Change::kAppend) {
      marks.push_back(OwnMark("unsure").bytes() + change.key);
    }
  }
  if (std::ranges::any_of(batch.outdatings(), &Batch::Outdating::is_erasure)) {
    changes.push_back({Batch::Change::kPut, OwnMark("purge").bytes()});
  }
  if (changes.empty()) return absl::OkStatus();
  const absl::MutexLock lock(&mutex_);
  for (const std::string& mark : marks) {
    changes.push_back({Batch::Change::kPut, mark});
    unsure_[mark] = std::max(unsure_[mark], commit);
  }
  return store_->WriteUnsynced(changes);
}

absl::Status OwnTables::DropUnsure() {
  const absl::MutexLock lock(&mutex_);
  unsure_.clear();
  const Key marks = OwnMark("unsure");
  Batch batch;
  RETURN_IF_ERROR(store_->Scan({marks}, [&](std::string_view mark, std::string_view) {
    batch.Delete(mark);
    batch.Delete(mark.substr(marks.bytes().size()));
    return true;
  }));
  return store_->Write(batch, Durability::kUnsynced);
}

void OwnTables::OwePurge(Batch& batch) { batch.Put(OwnMark("purge"), ""); }

absl::Status OwnTables::Purge(std::vector<Key> prefixes) {
  const Key marks(Table::kMark);
  if (!prefixes.empty()) prefixes.push_back(marks);
  RETURN_IF_ERROR(store_->Purge(prefixes));
  Batch batch;
  batch.Delete(OwnMark("purge"));
  RETURN_IF_ERROR(store_->Write(batch));
  // One more change replaces the manifest, which quotes keys of the files before the last.
  return store_->Purge({marks});
}

absl::Status OwnTables::Clear() {
  Batch batch;
  RETURN_IF_ERROR(StageDeletionOfTables(*store_, IsDerived, batch));
  const bool held_any = !batch.empty();
  batch.Delete(OwnMark("term"));
  batch.Delete(OwnMark("commit"));
  if (held_any) OwePurge(batch);
  RETURN_IF_ERROR(store_->Write(batch, Durability::kUnsynced));
  return held_any ? Purge({}) : absl::OkStatus();
}

absl::Status OwnTables::Remember(const Store& record, Table table) {
  ASSIGN_OR_RETURN(const auto now, WholeTable(record, table));
  ASSIGN_OR_RETURN(const auto before, WholeTable(*store_, table));
  if (now == before) return absl::OkStatus();
  Batch batch;
  for (const auto& [key, value] : before) batch.Delete(key);
  for (const auto& [key, value] : now) batch.Put(key, value);
  return store_->Write(batch);
}

}  // namespace hearth::server
