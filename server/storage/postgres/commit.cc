#include "server/storage/postgres/commit.h"

#include <algorithm>

namespace hearth::server {
namespace {

// The slowest that a large commit may go before it is sent again.
constexpr double kFewestBytesPerSecond = 1 << 20;

constexpr char kCommit[] = "SELECT hearth.commit($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)";

}  // namespace

void Commit::Add(const Batch::Change& change) {
  bytes_ += change.key.size() + change.value.size();
  switch (change.kind) {
    case Batch::Change::kPut:
      by_key_[change.key] = {.clears = true, .added = change.value};
      break;
    case Batch::Change::kAppend: {
      std::optional<std::string>& added = by_key_[change.key].added;
      added = std::move(added).value_or("") + change.value;
      break;
    }
    case Batch::Change::kDelete:
      by_key_[change.key] = {.clears = true};
      break;
    case Batch::Change::kDeleteAll:
      deleted_.push_back({change.key, Key::Past(change.key)});
      by_key_.erase(by_key_.lower_bound(change.key), by_key_.lower_bound(deleted_.back().past));
      break;
  }
}

void Commit::Add(const Batch::Outdating& outdating) {
  bytes_ += outdating.resident.size() + outdating.what.size();
  outdatings_.push_back(outdating);
}

bool Commit::Touches(const KeySpan& span) const {
  const auto first = by_key_.lower_bound(span.from);
  return (first != by_key_.end() && first->first < span.past) ||
         std::ranges::any_of(deleted_, [&](const KeySpan& deleted) {
           return deleted.from < span.past && span.from < deleted.past;
         });
}

absl::Status Commit::Send(Connection& connection, int64_t epoch, int64_t number,
                          absl::Time horizon) const {
  enum { kFroms, kPasts, kCleared, kKeys, kAdded, kErased, kResidents, kWhats, kCount };
  std::vector<std::string_view> lists[kCount];
  for (const KeySpan& span : deleted_) {
    lists[kFroms].emplace_back(span.from);
    lists[kPasts].emplace_back(span.past);
  }
  for (const auto& [key, outcome] : by_key_) {
    if (outcome.clears) lists[kCleared].emplace_back(key);
    if (!outcome.added) continue;
    lists[kKeys].emplace_back(key);
    lists[kAdded].emplace_back(*outcome.added);
  }
  for (const Batch::Outdating& outdating : outdatings_) {
    lists[outdating.is_erasure ? kErased : kResidents].emplace_back(outdating.resident);
    if (!outdating.is_erasure) lists[kWhats].emplace_back(outdating.what);
  }
  const auto list = [&](int which) { return Parameter(lists[which]); };
  return connection
      .Run(kCommit,
           {epoch, number, absl::ToUnixMillis(horizon), list(kFroms), list(kPasts), list(kCleared),
            list(kKeys), list(kAdded), list(kErased), list(kResidents), list(kWhats)},
           Connection::kUsualWait +
               absl::Seconds(static_cast<double>(bytes_) / kFewestBytesPerSecond))
      .status();
}

}  // namespace hearth::server
