// An email as SMTP carries it (RFC 5322): plain text, in 7-bit lines of bounded length.
#pragma once

#include <string>

#include "absl/time/time.h"

namespace hearth::server {

struct Email {
  // Plain ASCII addresses, and an id of letters, digits and "_".
  std::string from;
  std::string to;
  std::string id;
  // Any UTF-8.
  std::string subject;
  std::string body;
  absl::Time date;
  bool urgent = false;
};

std::string FormatEmail(const Email& email);

}  // namespace hearth::server
