// A stretch of keys, and the direction in which it is read.
#pragma once

#include <algorithm>
#include <string>

#include "server/storage/store.h"

namespace hearth::server {

// From `from` up to but not including `past`.
struct KeySpan {
  static KeySpan Of(const Range& range) {
    KeySpan span = {range.prefix.bytes(), Key::Past(range.prefix.bytes()), range.backwards};
    if (!range.from) return span;
    if (range.backwards) {
      span.past = std::min(span.past, After(range.from->bytes()));
    } else {
      span.from = std::max(span.from, range.from->bytes());
    }
    return span;
  }
  static KeySpan Of(const Key& key) { return {key.bytes(), After(key.bytes())}; }
  static KeySpan All() { return {"", "\xff"}; }

  // The very next key.
  static std::string After(std::string_view key) { return std::string(key) + '\0'; }

  bool empty() const { return from >= past; }

  std::string from;
  std::string past;
  bool backwards = false;
};

}  // namespace hearth::server
