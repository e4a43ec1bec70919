// Changes to the store that are applied in order, and together or not at all.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/time/time.h"
#include "google/protobuf/message_lite.h"
#include "server/storage/key.h"

namespace hearth::server {

// Not thread-safe.
class Batch {
 public:
  struct Change {
    enum Kind { kPut, kAppend, kDelete, kDeleteAll };
    Kind kind;
    std::string key;
    std::string value;
  };
  // Nodes that share a record each keep their own derived data, which a batch's deletions do not
  // reach. This tells the others what the batch makes untrue. An embedded store has no use for it.
  struct Outdating {
    std::string resident;
    // In the words of server/derived. Empty for all that is derived from the resident.
    std::string what;
    // Before this time none of it can have been kept.
    absl::Time kept_from = absl::InfinitePast();
    bool is_erasure = false;
  };

  void Put(const Key& key, std::string value) { Put(key.bytes(), std::move(value)); }
  void Put(const Key& key, const google::protobuf::MessageLite& message) {
    Put(key, message.SerializeAsString());
  }
  // Adds to the end of the key's value, without reading it.
  void Append(const Key& key, std::string value) {
    changes_.push_back({Change::kAppend, key.bytes(), std::move(value)});
  }
  void Delete(const Key& key) { Delete(key.bytes()); }
  // Deletes every key that starts with `prefix`, without reading any. It slows reads a little for a
  // while, so it is for rare use.
  void DeleteAll(const Key& prefix) {
    changes_.push_back({Change::kDeleteAll, prefix.bytes(), ""});
  }
  // These take a key as Store::Scan gives it.
  void Put(std::string_view key, std::string value) {
    changes_.push_back({Change::kPut, std::string(key), std::move(value)});
  }
  void Delete(std::string_view key) { changes_.push_back({Change::kDelete, std::string(key), ""}); }

  void Outdate(Outdating outdating) { outdatings_.push_back(std::move(outdating)); }

  bool empty() const { return changes_.empty() && outdatings_.empty(); }
  const std::vector<Change>& changes() const { return changes_; }
  const std::vector<Outdating>& outdatings() const { return outdatings_; }

 private:
  std::vector<Change> changes_;
  std::vector<Outdating> outdatings_;
};

}  // namespace hearth::server
