#include "base/names.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"

namespace hearth {

bool HasControlCharacter(std::string_view text) {
  // UTF-8 sorts as its characters do, and none starts inside another.
  static constexpr std::pair<std::string_view, std::string_view> kRanges[] = {
      {"\xC2\x80", "\xC2\x9F"},          // The second set of controls.
      {"\xD8\x9C", "\xD8\x9C"},          // The Arabic letter mark.
      {"\xE2\x80\x8E", "\xE2\x80\x8F"},  // The marks of direction.
      // NOLINTBEGIN(misc-misleading-bidirectional): they are escaped.
      {"\xE2\x80\xA8", "\xE2\x80\xAE"},  // Separators of lines, embeddings and overrides.
      {"\xE2\x81\xA6", "\xE2\x81\xA9"},  // Isolates.
                                         // NOLINTEND(misc-misleading-bidirectional)
  };
  for (size_t at = 0; at < text.size(); ++at) {
    if (absl::ascii_iscntrl(text[at])) return true;
    if (absl::ascii_isascii(text[at])) continue;
    if (std::ranges::any_of(kRanges, [&](const auto& range) {
          const std::string_view character = text.substr(at, range.first.size());
          return character >= range.first && character <= range.second;
        })) {
      return true;
    }
  }
  return false;
}

}  // namespace hearth
