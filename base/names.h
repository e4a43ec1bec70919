#pragma once

#include <string_view>

namespace hearth {

// Whether UTF-8 text holds a character that breaks a line, controls a terminal, or changes the
// direction of writing. With those, one name can be made to look like another.
bool HasControlCharacter(std::string_view text);

}  // namespace hearth
