#include "server/storage/postgres/active_store.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "base/status_macros.h"
#include "server/storage/postgres/committer.h"
#include "server/storage/postgres/connection_pool.h"
#include "server/storage/postgres/held_records.h"
#include "server/storage/postgres/reading.h"
#include "server/storage/postgres/rewrite.h"

namespace hearth::server {
namespace {

// Three nodes stay well within PostgreSQL's usual 100 connections.
constexpr size_t kMostShortReads = 8;
constexpr size_t kMostSnapshots = 16;
constexpr absl::Duration kReadAgainAfter = absl::Milliseconds(100);

class PostgresStore : public ActiveStore {
 public:
  PostgresStore(const Clock& clock, Database& database, OwnTables& own, const Term& term)
      : own_(own),
        short_reads_(database, kMostShortReads, [this] { return committer_.IsGivenUp(); }),
        snapshots_(database, kMostSnapshots, [this] { return committer_.IsGivenUp(); }),
        committer_(clock, database, term, [this, token = term.first_commit.term](int64_t number) {
          RETURN_IF_ERROR(own_.health());
          return has_followed_ ? own_.Advance({token, number}) : absl::OkStatus();
        }) {}

  absl::Status Load() override;
  absl::Status Hold(const std::vector<Key>& prefixes) override;
  void Hurry() override { committer_.Hurry(); }

  absl::Status Sync() override { return committer_.Sync(); }
  absl::StatusOr<std::optional<std::string>> Get(const Key& key) const override;
  absl::Status Scan(const Range& range, const Visitor& visit) const override {
    return IsOwnKey(range.prefix.bytes()) ? own_.store().Scan(range, visit)
                                          : ScanRecord(KeySpan::Of(range), visit);
  }
  absl::Status ScanAll(const Visitor& visit) const override {
    return ScanRecord(KeySpan::All(), visit);
  }
  absl::Status Purge(const std::vector<Key>& prefixes) override;
  absl::Status health() const override { return committer_.health(); }
  bool DiskWorks() const override { return own_.store().DiskWorks(); }
  absl::Status lease() const override { return committer_.lease(); }
  absl::Status damage() const override;
  absl::Status Check(const std::stop_token& stop) override;
  uint64_t SizeOnDisk() const override { return own_.store().SizeOnDisk(); }

 private:
  absl::Status Apply(const Batch& batch, Durability durability) override;
  absl::Status ScanRecord(KeySpan span, const Visitor& visit) const;
  absl::Status ScanDatabase(const KeySpan& span, const Visitor& visit) const;
  // Runs `read` again while the database is unavailable, until it sets `is_final`.
  absl::Status Read(ConnectionPool& pool, const std::function<absl::Status(Connection&)>& read,
                    const bool& is_final = false) const;

  OwnTables& own_;
  std::atomic<bool> has_followed_ = false;
  mutable ConnectionPool short_reads_;
  mutable ConnectionPool snapshots_;
  mutable absl::Mutex mutex_;
  HeldRecords held_ ABSL_GUARDED_BY(mutex_);
  mutable absl::Status damage_ ABSL_GUARDED_BY(mutex_);
  mutable Committer committer_;
};

absl::Status PostgresStore::Load() {
  has_followed_ = true;
  return Read(short_reads_, [&](Connection& connection) {
    ASSIGN_OR_RETURN(HeldRecords held, HeldRecords::Load(connection, committer_.last_commit()));
    const absl::MutexLock lock(&mutex_);
    held_ = std::move(held);
    return absl::OkStatus();
  });
}

absl::Status PostgresStore::Hold(const std::vector<Key>& prefixes) {
  RETURN_IF_ERROR(Sync());
  return Read(short_reads_, [&](Connection& connection) {
    ASSIGN_OR_RETURN(HeldRecords more,
                     HeldRecords::Load(connection, committer_.last_commit(), prefixes));
    const absl::MutexLock lock(&mutex_);
    held_.Merge(std::move(more));
    return absl::OkStatus();
  });
}

absl::Status PostgresStore::Apply(const Batch& batch, Durability durability) {
  RETURN_IF_ERROR(health());
  for (const Batch::Change& change : batch.changes()) {
    if (change.key.size() > Commit::kLongestKey) {
      return absl::InvalidArgumentError("a name is too long to store");
    }
  }
  // First, so that a crash leaves nothing that the record has outdated.
  const absl::Status kept = own_.WriteBefore(committer_.next_commit(), batch);
  if (!kept.ok()) return committer_.Fail(kept);
  RETURN_IF_ERROR(committer_.Add(batch, [&] {
    const absl::MutexLock lock(&mutex_);
    for (const Batch::Change& change : batch.changes()) held_.Apply(change);
  }));
  return durability == Durability::kSynced ? Sync() : absl::OkStatus();
}

absl::StatusOr<std::optional<std::string>> PostgresStore::Get(const Key& key) const {
  if (IsOwnKey(key.bytes())) return own_.store().Get(key);
  std::optional<std::string> found;
  RETURN_IF_ERROR(ScanRecord(KeySpan::Of(key), [&](std::string_view, std::string_view value) {
    found = value;
    return false;
  }));
  return found;
}

absl::Status PostgresStore::ScanRecord(KeySpan span, const Visitor& visit) const {
  HeldRecords::Copies copies;
  {
    const absl::ReaderMutexLock lock(&mutex_);
    copies = held_.Take(span);
  }
  for (const auto& [key, value] : copies) {
    ASSIGN_OR_RETURN(const bool more, visit(key, value));
    if (!more) return absl::OkStatus();
  }
  return span.empty() ? absl::OkStatus() : ScanDatabase(span, visit);
}

absl::Status PostgresStore::ScanDatabase(const KeySpan& span, const Visitor& visit) const {
  RETURN_IF_ERROR(committer_.SyncIfWithin(span));
  // Most spans are short, and take one round trip and no transaction.
  std::optional<Rows> page;
  RETURN_IF_ERROR(Read(short_reads_, [&](Connection& connection) {
    ASSIGN_OR_RETURN(page, ReadPage(connection, committer_.last_commit(), span, kFirstPage));
    return absl::OkStatus();
  }));
  if (page && page->size() < kFirstPage) return VisitPage(*page, visit).status();

  bool has_visited = false;
  absl::Status visited;
  const auto each = [&](std::string_view key, std::string_view value) {
    has_visited = true;
    const absl::StatusOr<bool> more = visit(key, value);
    visited = more.status();
    return more.value_or(false);
  };
  const auto read = [&](Connection& connection) {
    const int64_t known = committer_.last_commit();
    return InSnapshot(connection, [&] { return ReadSpan(connection, known, span, each); });
  };
  RETURN_IF_ERROR(Read(snapshots_, read, has_visited));
  return visited;
}

absl::Status PostgresStore::Read(ConnectionPool& pool,
                                 const std::function<absl::Status(Connection&)>& read,
                                 const bool& is_final) const {
  for (const absl::Duration start = Uptime();; absl::SleepFor(kReadAgainAfter)) {
    absl::Status status = pool.Lend(read);
    if (absl::IsDataLoss(status)) {
      const absl::MutexLock lock(&mutex_);
      damage_.Update(status);
    }
    if (!absl::IsUnavailable(status) || is_final || committer_.IsGivenUp() ||
        Uptime() - start > Committer::kLongestOutage) {
      return status;
    }
  }
}

absl::Status PostgresStore::Purge(const std::vector<Key>& prefixes) {
  RETURN_IF_ERROR(Sync());
  RETURN_IF_ERROR(own_.Purge(prefixes));
  // Marks hold nothing about anybody.
  const auto is_mark = [](const Key& key) { return Table{key.bytes().front()} == Table::kMark; };
  if (!prefixes.empty() && std::ranges::all_of(prefixes, is_mark)) return absl::OkStatus();
  if (const absl::Status status = short_reads_.Lend(RewriteTables); !status.ok()) {
    spdlog::warn(
        "What was erased is deleted, but stays in the database's files until `{}` is run: {}",
        kRewriteTables, std::string(status.message()));
  }
  return absl::OkStatus();
}

absl::Status PostgresStore::damage() const {
  const absl::ReaderMutexLock lock(&mutex_);
  return damage_;
}

// The database checks its own pages. Damage in the node's tables ends the term at the next commit.
absl::Status PostgresStore::Check(const std::stop_token& stop) {
  own_.store().Check(stop).IgnoreError();
  return damage();
}

}  // namespace

std::unique_ptr<ActiveStore> ActiveStore::Start(const Clock& clock, Database& database,
                                                OwnTables& own, const Term& term) {
  return std::make_unique<PostgresStore>(clock, database, own, term);
}

}  // namespace hearth::server
