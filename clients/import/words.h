// Looks for known words in a name or a cell.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>

#include "home/devices/vocabulary.h"

namespace hearth::clients {

using Words = std::initializer_list<std::string_view>;

inline bool IsOneOf(std::string_view word, Words words) {
  return std::ranges::find(words, word) != words.end();
}

inline bool HasWord(std::string_view name, Words words) {
  return std::ranges::any_of(WordsOfName(name),
                             [&](const std::string& word) { return IsOneOf(word, words); });
}

}  // namespace hearth::clients
