#include "clients/cli/secrets.h"

#include <unistd.h>

#include <iostream>

namespace hearth::clients {

std::string AskSecret(const char* prompt) {
  if (isatty(STDIN_FILENO) != 0) return getpass(prompt);
  std::string line;
  std::getline(std::cin, line);
  if (line.ends_with('\r')) line.pop_back();
  return line;
}

}  // namespace hearth::clients
