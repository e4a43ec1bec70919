// The records that the active node holds in memory, since it reads them for every home: the small
// tables whole, and of each home's events the first day and the newest few. It is the only writer,
// so they stay true. Without them a takeover, and each minute's round, would wait for the database
// several times for each home. Not thread-safe.
#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "server/storage/postgres/connection.h"
#include "server/storage/postgres/span.h"

namespace hearth::server {

class HeldRecords {
 public:
  using Copies = std::vector<std::pair<std::string, std::string>>;

  // In a few statements, while nothing is written.
  static absl::StatusOr<HeldRecords> Load(Connection& connection, int64_t known);
  // The same for those with these prefixes, in other tables. None is a prefix of another.
  static absl::StatusOr<HeldRecords> Load(Connection& connection, int64_t known,
                                          const std::vector<Key>& prefixes);
  void Merge(HeldRecords other);

  void Apply(const Batch::Change& change);

  // The records from the span's start until the first that may not be held. Leaves in `span` what
  // is still to be read.
  Copies Take(KeySpan& span) const;

 private:
  absl::Status Fill(Connection& connection, int64_t known, const std::vector<KeySpan>& spans);
  // Where the keys end that are held together with this one, but for a gap. Empty if none is.
  std::string EndOfHeld(const std::string& key) const;
  bool Holds(const std::string& key) const;
  // The days between a home's first and its newest, or null if all are held.
  const KeySpan* GapOf(const std::string& key) const;
  void Trim(const std::string& home);

  std::map<std::string, std::string> records_;
  std::set<std::string> prefixes_;
  std::map<std::string, KeySpan, std::less<>> gaps_;  // By the start that a home's keys share.
};

}  // namespace hearth::server
