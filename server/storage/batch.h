// Changes to the store that are applied in order, and together or not at all.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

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

  bool empty() const { return changes_.empty(); }
  const std::vector<Change>& changes() const { return changes_; }

 private:
  std::vector<Change> changes_;
};

}  // namespace hearth::server
