#include "server/storage/rocks_settings.h"

#include <rocksdb/filter_policy.h>
#include <rocksdb/flush_block_policy.h>
#include <rocksdb/merge_operator.h>
#include <rocksdb/slice_transform.h>
#include <rocksdb/table.h>

#include <deque>
#include <memory>
#include <string>
#include <string_view>

#include "server/storage/key.h"
#include "server/storage/rocks_log.h"

namespace hearth::server {
namespace {

class Concatenation : public rocksdb::MergeOperator {
 public:
  const char* Name() const override { return "HearthConcatenation"; }

  bool FullMergeV2(const MergeOperationInput& in, MergeOperationOutput* out) const override {
    out->new_value = in.existing_value != nullptr ? in.existing_value->ToString() : "";
    for (const rocksdb::Slice& part : in.operand_list) out->new_value += part.ToStringView();
    return true;
  }

  bool PartialMergeMulti(const rocksdb::Slice&, const std::deque<rocksdb::Slice>& parts,
                         std::string* joined, rocksdb::Logger*) const override {
    joined->clear();
    for (const rocksdb::Slice& part : parts) *joined += part.ToStringView();
    return true;
  }
};

// The start of a key, as far as it says whose record it is.
std::string_view OwnerOf(std::string_view key) {
  using enum Table;
  const Table table{key.front()};
  if (table == kResident || table == kEvents || table == kProgress || table == kImport ||
      IsDerived(table)) {
    return key.substr(0, key.find('\0'));
  }
  return key.substr(0, table == kAlert ? 1 + sizeof(uint64_t) : 1);
}

// A bad bit costs its whole block. So no block holds two tables, or two residents' records.
class BlocksByOwner : public rocksdb::FlushBlockPolicyFactory {
 public:
  const char* Name() const override { return "HearthBlocksByOwner"; }

  rocksdb::FlushBlockPolicy* NewFlushBlockPolicy(
      const rocksdb::BlockBasedTableOptions& table,
      const rocksdb::BlockBuilder& block) const override {
    return new Policy(rocksdb::FlushBlockBySizePolicyFactory().NewFlushBlockPolicy(table, block));
  }

 private:
  class Policy : public rocksdb::FlushBlockPolicy {
   public:
    explicit Policy(rocksdb::FlushBlockPolicy* by_size) : by_size_(by_size) {}

    bool Update(const rocksdb::Slice& key, const rocksdb::Slice& value) override {
      const std::string_view owner = OwnerOf(key.ToStringView());
      if (owner == owner_) return by_size_->Update(key, value);
      const bool is_first = owner_.empty();
      owner_ = owner;
      return !is_first;
    }

   private:
    const std::unique_ptr<rocksdb::FlushBlockPolicy> by_size_;
    std::string owner_;
  };
};

class DaysOfEvents : public rocksdb::SliceTransform {
 public:
  const char* Name() const override { return "HearthDaysOfEvents"; }
  bool InDomain(const rocksdb::Slice& key) const override {
    return HasInsertHint(key.ToStringView());
  }
  rocksdb::Slice Transform(const rocksdb::Slice& key) const override { return key; }
};

}  // namespace

bool HasInsertHint(std::string_view key) {
  return !key.empty() && Table{key.front()} == Table::kEvents &&
         key.size() == OwnerOf(key).size() + 1 + sizeof(uint64_t);
}

rocksdb::Options RocksSettings() {
  rocksdb::BlockBasedTableOptions table;
  table.filter_policy.reset(rocksdb::NewBloomFilterPolicy(10));
  // Outside the cache, the indexes of 50,000 homes take over 200 MB more. They are large, so the
  // cache has few shards.
  table.block_cache = rocksdb::NewLRUCache(96 << 20, /*num_shard_bits=*/2);
  table.cache_index_and_filter_blocks = true;
  table.pin_l0_filter_and_index_blocks_in_cache = true;
  table.block_size = 16 << 10;
  // With the first and last key of each block in the index, a read touches no block but its own.
  table.index_type = rocksdb::BlockBasedTableOptions::kBinarySearchWithFirstKey;
  table.index_shortening = rocksdb::BlockBasedTableOptions::IndexShorteningMode::kNoShortening;
  table.flush_block_policy_factory = std::make_shared<BlocksByOwner>();
  rocksdb::Options settings;
  settings.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
  settings.merge_operator = std::make_shared<Concatenation>();
  settings.compression = rocksdb::kZSTD;
  settings.compression_opts.level = 1;  // Higher levels gain little on columns of numbers.
  // The manifest quotes keys too, so every change starts a new one.
  settings.max_manifest_file_size = 1;
  settings.info_log = NoRocksLog();
  // Spinning while another writer has its turn takes the CPU that the next batch needs.
  settings.enable_write_thread_adaptive_yield = false;
  settings.allow_concurrent_memtable_write = false;
  // An append then finds its place beside the one before it. The search that this saves is about
  // 30% of the CPU time for a batch of many homes.
  settings.memtable_insert_with_hint_prefix_extractor = std::make_shared<DaysOfEvents>();
  // A large file that is synced all at once holds up the syncs of ingest.
  settings.bytes_per_sync = 1 << 20;
  settings.max_open_files = 512;
  return settings;
}

absl::Status FromRocks(const rocksdb::Status& status) {
  if (status.ok()) return absl::OkStatus();
  if (status.IsCorruption() || status.IsPathNotFound()) {
    return absl::DataLossError("the store is damaged: " + status.ToString());
  }
  return absl::UnavailableError("the store failed: " + status.ToString());
}

}  // namespace hearth::server
