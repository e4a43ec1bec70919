// Changes to the record that go to the database together, folded to one for each key. Not
// thread-safe.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "server/storage/postgres/connection.h"
#include "server/storage/postgres/span.h"

namespace hearth::server {

class Commit {
 public:
  // An entry of PostgreSQL's index holds little more.
  static constexpr size_t kLongestKey = 2000;

  void Add(const Batch::Change& change);
  void Add(const Batch::Outdating& outdating);

  size_t bytes() const { return bytes_; }
  bool Touches(const KeySpan& span) const;

  // Takes effect once, however often it is sent with the same number. That must follow the last
  // one's. ABORTED if the epoch is over.
  absl::Status Send(Connection& connection, int64_t epoch, int64_t number,
                    absl::Time horizon) const;

 private:
  struct Outcome {
    bool clears = false;
    std::optional<std::string> added;
  };

  std::vector<KeySpan> deleted_;  // Before all of `by_key_`.
  std::map<std::string, Outcome> by_key_;
  std::vector<Batch::Outdating> outdatings_;
  size_t bytes_ = 0;
};

}  // namespace hearth::server
