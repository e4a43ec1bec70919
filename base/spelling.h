// The ways in which one name may be typed.
#pragma once

#include <string>
#include <string_view>

namespace hearth {

// A name as it is stored: accents composed, and single spaces between its words.
std::string TidyName(std::string_view name);

// The same for all spellings of a name that differ in letter case, width or a closing full stop.
std::string FoldName(std::string_view name);

// The same for those that also differ in their spaces.
inline std::string NameKey(std::string_view name) { return FoldName(TidyName(name)); }

}  // namespace hearth
