#pragma once

#include <string>

namespace hearth::clients {

// A line from the keyboard, unseen, or from standard input. Never an argument, which other users of
// the machine could read.
std::string AskSecret(const char* prompt);

}  // namespace hearth::clients
