#include "server/storage/postgres/follower.h"

#include <algorithm>
#include <optional>
#include <set>

#include "base/status_macros.h"
#include "server/storage/postgres/reading.h"
#include "server/storage/roster.h"

namespace hearth::server {
namespace {

// The newest commit, and whether a position is in its past. After a restore of the database, the
// position's term may be there and have ended sooner.
constexpr char kFindNewest[] = R"(
SELECT (SELECT token FROM hearth.terms ORDER BY epoch DESC LIMIT 1), number, horizon,
  $2 BETWEEN (SELECT forgotten FROM hearth.lease) AND number AND EXISTS (
    SELECT FROM hearth.terms AS own WHERE token = $1 AND NOT EXISTS (
      SELECT FROM hearth.terms WHERE epoch > own.epoch AND first_commit <= $2))
FROM hearth.last_commit WHERE (SELECT hearth.has_commit($3)))";

constexpr char kReadOutdatings[] =
    "SELECT DISTINCT resident, what FROM hearth.outdatings WHERE number > $1";

class RecordView : public Store {
 public:
  RecordView(Connection& connection, int64_t known, Store& own)
      : connection_(connection), known_(known), own_(own) {}

  absl::StatusOr<std::optional<std::string>> Get(const Key& key) const override {
    if (IsOwnKey(key.bytes())) return own_.Get(key);
    ASSIGN_OR_RETURN(const Rows page, ReadPage(connection_, known_, KeySpan::Of(key), 1));
    return page.size() == 0 ? std::nullopt : std::optional<std::string>(page.Bytes(0, 1));
  }
  absl::Status Scan(const Range& range, const Visitor& visit) const override {
    if (IsOwnKey(range.prefix.bytes())) return own_.Scan(range, visit);
    return ReadSpan(connection_, known_, KeySpan::Of(range), visit);
  }
  absl::Status ScanAll(const Visitor& visit) const override {
    return ReadSpan(connection_, known_, KeySpan::All(), visit);
  }
  absl::Status Sync() override { return own_.Sync(); }
  absl::Status Purge(const std::vector<Key>& prefixes) override { return own_.Purge(prefixes); }
  absl::Status health() const override { return own_.health(); }
  bool DiskWorks() const override { return own_.DiskWorks(); }
  absl::Status damage() const override { return own_.damage(); }
  absl::Status Check(const std::stop_token& stop) override { return own_.Check(stop); }
  uint64_t SizeOnDisk() const override { return own_.SizeOnDisk(); }

 private:
  absl::Status Apply(const Batch& batch, Durability durability) override {
    if (!std::ranges::all_of(batch.changes(), IsOwnKey, &Batch::Change::key)) {
      return absl::FailedPreconditionError("a node that stands by writes no record");
    }
    return own_.Write(batch, durability);
  }

  Connection& connection_;
  const int64_t known_;
  Store& own_;
};

// The first resident from `from` on who has a key in the table.
absl::StatusOr<std::optional<std::string>> NextResidentIn(const Store& store, Table table,
                                                          const std::string& from) {
  std::optional<std::string> found;
  RETURN_IF_ERROR(store.Scan({Key(table), Key(table).Add(from)}, [&](std::string_view key, auto) {
    found = key.substr(1, key.find('\0') - 1);
    return false;
  }));
  return found;
}

}  // namespace

absl::StatusOr<std::vector<std::string>> ResidentsOnRoster(const Store& record) {
  const Key roster = RosterOfResidents();
  std::vector<std::string> ids;
  RETURN_IF_ERROR(record.Scan({roster}, [&](std::string_view key, std::string_view) {
    key.remove_suffix(1);
    ids.emplace_back(key.substr(roster.bytes().size()));
    return true;
  }));
  return ids;
}

absl::Status Follower::Read(const std::function<absl::Status(Store&)>& use) {
  RETURN_IF_ERROR(database_.Reconnect(connection_, call_off_));
  RecordView view(*connection_, known_, own_.store());
  return InSnapshot(*connection_, [&] { return use(view); });
}

absl::Status Follower::Follow(int64_t known,
                              const std::function<absl::Status(const News&, Store&)>& drop) {
  known_ = known;
  ASSIGN_OR_RETURN(const OwnTables::Position own, own_.position());
  OwnTables::Position reached;
  std::optional<std::vector<std::string>> after_erasure;
  RETURN_IF_ERROR(Read([&](Store& view) -> absl::Status {
    ASSIGN_OR_RETURN(const Rows newest,
                     connection_->Run(kFindNewest, {own.term, own.commit, known}));
    News news = {.starts_afresh = newest.Number(0, 3) == 0,
                 .horizon = absl::FromUnixMillis(newest.Number(0, 2))};
    bool has_erasure = false;
    if (news.starts_afresh) {
      RETURN_IF_ERROR(own_.Clear());
    } else {
      ASSIGN_OR_RETURN(const Rows rows,
                       connection_->Run(kReadOutdatings, {own.commit}, kWaitToRead));
      for (int row = 0; row < rows.size(); ++row) {
        if (rows.Bytes(row, 0).empty()) {
          has_erasure = true;
        } else {
          news.outdatings.push_back(
              {std::string(rows.Bytes(row, 0)), std::string(rows.Bytes(row, 1))});
        }
      }
    }
    RETURN_IF_ERROR(drop(news, view));
    reached = {std::string(newest.Bytes(0, 0)), newest.Number(0, 1)};
    if (has_erasure) {
      ASSIGN_OR_RETURN(after_erasure, ResidentsOnRoster(view));
    }
    return absl::OkStatus();
  }));
  if (after_erasure) RETURN_IF_ERROR(DropAllBut(*after_erasure));
  known_ = reached.commit;
  return own_.Advance(reached);
}

// The record no longer says who was erased, so this looks for all whom it does not know.
absl::Status Follower::DropAllBut(const std::vector<std::string>& known) {
  Store& own = own_.store();
  std::set<std::string> erased;
  for (char letter = 'A'; IsDerived(Table{letter}); ++letter) {
    for (std::string from;;) {
      ASSIGN_OR_RETURN(const auto id, NextResidentIn(own, Table{letter}, from));
      if (!id) break;
      from = *id + '\1';
      if (!std::ranges::binary_search(known, *id)) erased.insert(*id);
    }
  }
  if (erased.empty()) return absl::OkStatus();
  Batch batch;
  std::vector<Key> prefixes;
  for (const std::string& id : erased) {
    for (char letter = 'A'; IsDerived(Table{letter}); ++letter) {
      prefixes.push_back(Key(Table{letter}).Add(id));
      RETURN_IF_ERROR(own.StageDeletion({prefixes.back()}, std::nullopt, batch).status());
    }
  }
  OwnTables::OwePurge(batch);
  RETURN_IF_ERROR(own.Write(batch));
  return own_.Purge(prefixes);
}

}  // namespace hearth::server
