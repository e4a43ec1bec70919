#include "server/storage/postgres/held_records.h"

#include <algorithm>
#include <iterator>

#include "base/status_macros.h"
#include "server/storage/postgres/reading.h"

namespace hearth::server {
namespace {

constexpr Table kHeldTables[] = {Table::kCohort,   Table::kDetails,   Table::kEvents,
                                 Table::kFamily,   Table::kMark,      Table::kOutbox,
                                 Table::kProgress, Table::kQuestions, Table::kStaff};
// As in kFindGaps. A home's watch goes on from its last morning, which may be two UTC days back.
constexpr int kNewestDaysHeld = 3;
constexpr size_t kSpansLoadedTogether = 500;

// Steps from home to home along the index. Gives each one's first key, and its third newest.
constexpr char kFindGaps[] = R"(
WITH RECURSIVE homes(first, past) AS (
    SELECT NULL::bytea, 'e'::bytea
  UNION ALL
    SELECT key, substring(key FOR position('\x00'::bytea IN key || '\x00'::bytea) - 1) || '\x01'
    FROM homes, LATERAL (SELECT key FROM hearth.records WHERE key >= past AND key < 'f'
                         ORDER BY key LIMIT 1) AS next)
SELECT first, third.key FROM homes,
  LATERAL (SELECT key FROM hearth.records WHERE key > first AND key < past
           ORDER BY key DESC LIMIT 1) AS newest,
  LATERAL (SELECT key FROM hearth.records WHERE key > first AND key < newest.key
           ORDER BY key DESC LIMIT 1) AS second,
  LATERAL (SELECT key FROM hearth.records WHERE key > first AND key < second.key
           ORDER BY key DESC LIMIT 1) AS third
WHERE (SELECT hearth.has_commit($1)))";

constexpr char kReadSpans[] = R"(
SELECT key, whole FROM unnest($1::bytea[], $2::bytea[]) AS span(first, past),
  LATERAL (SELECT key, string_agg(value, '' ORDER BY part) AS whole FROM hearth.records
           WHERE key >= first AND key < past GROUP BY key) AS record
WHERE (SELECT hearth.has_commit($3)))";

// The start that the keys of one home's events share. Empty for any other key.
std::string_view HomeOf(std::string_view key) {
  const size_t end = key.find('\0');
  const bool is_of_home = end != key.npos && Table{key.front()} == Table::kEvents;
  return is_of_home ? key.substr(0, end + 1) : "";
}

}  // namespace

absl::StatusOr<HeldRecords> HeldRecords::Load(Connection& connection, int64_t known) {
  HeldRecords held;
  ASSIGN_OR_RETURN(const Rows gaps, connection.Run(kFindGaps, {known}, kWaitToRead));
  for (int row = 0; row < gaps.size(); ++row) {
    held.gaps_[std::string(HomeOf(gaps.Bytes(row, 0)))] = {KeySpan::After(gaps.Bytes(row, 0)),
                                                           std::string(gaps.Bytes(row, 1))};
  }
  std::vector<KeySpan> spans;
  for (const Table table : kHeldTables) {
    spans.push_back(KeySpan::Of(Range{Key(table)}));
    if (table != Table::kEvents) continue;
    for (const auto& [home, gap] : held.gaps_) {
      std::string past = std::exchange(spans.back().past, gap.from);
      spans.push_back({gap.past, std::move(past)});
    }
  }
  RETURN_IF_ERROR(held.Fill(connection, known, spans));
  return held;
}

absl::StatusOr<HeldRecords> HeldRecords::Load(Connection& connection, int64_t known,
                                              const std::vector<Key>& prefixes) {
  HeldRecords held;
  std::vector<KeySpan> spans;
  for (const Key& prefix : prefixes) {
    held.prefixes_.insert(prefix.bytes());
    spans.push_back(KeySpan::Of(Range{prefix}));
  }
  RETURN_IF_ERROR(held.Fill(connection, known, spans));
  return held;
}

void HeldRecords::Merge(HeldRecords other) {
  records_.merge(other.records_);
  prefixes_.merge(other.prefixes_);
  gaps_.merge(other.gaps_);
}

absl::Status HeldRecords::Fill(Connection& connection, int64_t known,
                               const std::vector<KeySpan>& spans) {
  for (size_t first = 0; first < spans.size(); first += kSpansLoadedTogether) {
    std::vector<std::string_view> froms;
    std::vector<std::string_view> pasts;
    for (size_t i = first; i < std::min(first + kSpansLoadedTogether, spans.size()); ++i) {
      froms.emplace_back(spans[i].from);
      pasts.emplace_back(spans[i].past);
    }
    ASSIGN_OR_RETURN(
        const Rows rows,
        connection.Run(kReadSpans, {Parameter(froms), Parameter(pasts), known}, kWaitToRead));
    for (int row = 0; row < rows.size(); ++row) {
      records_.emplace_hint(records_.end(), rows.Bytes(row, 0), rows.Bytes(row, 1));
    }
  }
  return absl::OkStatus();
}

std::string HeldRecords::EndOfHeld(const std::string& key) const {
  if (key.empty()) return "";
  if (const std::string_view home = HomeOf(key); !home.empty()) return Key::Past(std::string(home));
  const Table table{key.front()};
  if (table != Table::kEvents && std::ranges::count(kHeldTables, table) > 0)
    return Key::Past(key.substr(0, 1));
  const auto next = prefixes_.upper_bound(key);
  const bool has_prefix = next != prefixes_.begin() && key.starts_with(*std::prev(next));
  return has_prefix ? Key::Past(*std::prev(next)) : "";
}

const KeySpan* HeldRecords::GapOf(const std::string& key) const {
  const auto found = gaps_.find(HomeOf(key));
  return found == gaps_.end() ? nullptr : &found->second;
}

bool HeldRecords::Holds(const std::string& key) const {
  const KeySpan* gap = GapOf(key);
  return !EndOfHeld(key).empty() && (gap == nullptr || key < gap->from || key >= gap->past);
}

void HeldRecords::Apply(const Batch::Change& change) {
  if (change.kind == Batch::Change::kDeleteAll) {
    records_.erase(records_.lower_bound(change.key), records_.lower_bound(Key::Past(change.key)));
  } else if (change.kind == Batch::Change::kDelete) {
    records_.erase(change.key);
  } else if (Holds(change.key)) {
    const auto [record, is_new] = records_.try_emplace(change.key);
    if (change.kind == Batch::Change::kPut) record->second.clear();
    record->second += change.value;
    if (is_new && !HomeOf(change.key).empty()) Trim(std::string(HomeOf(change.key)));
  }
}

// Widens the home's gap, until one day is held before it and no more than the newest after it.
void HeldRecords::Trim(const std::string& home) {
  const auto first = records_.lower_bound(home);
  const auto end = records_.lower_bound(Key::Past(home));
  if (std::distance(first, end) <= 1 + kNewestDaysHeld) return;
  KeySpan wider = {KeySpan::After(first->first), std::prev(end, kNewestDaysHeld)->first};
  KeySpan& gap = gaps_.try_emplace(home, wider).first->second;
  gap = {std::min(gap.from, wider.from), std::max(gap.past, wider.past)};
  records_.erase(records_.lower_bound(gap.from), records_.lower_bound(gap.past));
}

HeldRecords::Copies HeldRecords::Take(KeySpan& span) const {
  if (span.empty() || span.past > EndOfHeld(span.from)) return {};
  KeySpan held = span;
  if (const KeySpan* gap = GapOf(span.from);
      gap != nullptr && gap->from < span.past && span.from < gap->past) {
    if (span.backwards) {
      held.from = std::min(gap->past, span.past);
    } else {
      held.past = std::max(gap->from, span.from);
    }
  }
  Copies copies(records_.lower_bound(held.from), records_.lower_bound(held.past));
  if (span.backwards) {
    std::ranges::reverse(copies);
    span.past = held.from;
  } else {
    span.from = held.past;
  }
  return copies;
}

}  // namespace hearth::server
