// A place in the text of a date or time. Cheap to copy, so that a copy can look ahead.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"

namespace hearth::clients {

struct Digits {
  int64_t value = 0;
  int count = 0;
};

class StampScanner {
 public:
  explicit StampScanner(std::string_view text) : at_(text.begin()), end_(text.end()) {}

  std::string_view rest() const { return {at_, end_}; }
  char Peek(size_t ahead = 0) const { return rest().size() > ahead ? at_[ahead] : '\0'; }

  bool Take(char c) { return Peek() == c && (++at_, true); }
  bool TakeBeforeDigit(char c) { return IsDigit(Peek(1)) && Take(c); }

  // Spaces, `marks`, and whatever is not ASCII: no-break spaces, or the signs for year and month.
  void Skip(std::string_view marks = {}) {
    while (at_ != end_ && !IsDigit(*at_) &&
           (*at_ == ' ' || *at_ == '\t' || (*at_ & 0x80) != 0 ||
            std::ranges::count(marks, *at_) > 0)) {
      ++at_;
    }
  }

  // Digits past the 18th are counted, and add nothing to the value.
  Digits TakeDigits() {
    Digits digits;
    for (; at_ != end_ && IsDigit(*at_); ++at_) {
      if (++digits.count <= 18) digits.value = digits.value * 10 + (*at_ - '0');
    }
    return digits;
  }

  bool TakeWord(std::string_view word) {
    if (!absl::ascii_isalpha(Peek()) ||
        !absl::EqualsIgnoreCase(Word(word.size()), {word.data(), word.size()}) ||
        absl::ascii_isalnum(Peek(word.size()))) {
      return false;
    }
    at_ += word.size();
    return true;
  }

  // Which of `names` comes next, in full or by three letters or more, from 1. Zero for none.
  int TakeName(std::span<const std::string_view> names) {
    int size = 0;
    while (absl::ascii_isalpha(Peek(size))) ++size;
    for (int i = 0; size >= 3 && i < std::ssize(names); ++i) {
      if (absl::StartsWithIgnoreCase({names[i].data(), names[i].size()}, Word(size))) {
        at_ += size;
        return i + 1;
      }
    }
    return 0;
  }

 private:
  static bool IsDigit(char c) { return c >= '0' && c <= '9'; }
  absl::string_view Word(size_t size) const { return {at_, std::min<size_t>(size, end_ - at_)}; }

  const char* at_;
  const char* end_;
};

}  // namespace hearth::clients
