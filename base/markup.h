// Text as it must stand in HTML or XML.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"

namespace hearth {

// Fit for an element or a quoted attribute. What XML forbids even when escaped becomes a space.
inline std::string EscapeMarkup(std::string_view text) {
  std::string escaped = absl::StrReplaceAll({text.data(), text.size()}, {{"&", "&amp;"},
                                                                         {"<", "&lt;"},
                                                                         {">", "&gt;"},
                                                                         {"\"", "&quot;"},
                                                                         {"\uFFFE", " "},
                                                                         {"\uFFFF", " "}});
  std::ranges::replace_if(escaped, absl::ascii_iscntrl, ' ');
  return escaped;
}

}  // namespace hearth
