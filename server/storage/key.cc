#include "server/storage/key.h"

namespace hearth::server {
namespace {

// Dates count from here, so that they are never negative.
constexpr absl::CivilDay kFirstKeyDate(0, 1, 1);

}  // namespace

Key& Key::Add(std::string_view text) {
  bytes_.append(text).push_back('\0');
  return *this;
}

Key& Key::Add(uint64_t number) {
  for (int shift = 56; shift >= 0; shift -= 8) bytes_.push_back(static_cast<char>(number >> shift));
  return *this;
}

Key& Key::Add(absl::CivilDay date) { return Add(static_cast<uint64_t>(date - kFirstKeyDate)); }

std::string Key::Past(std::string prefix) {
  while (prefix.back() == '\xff') prefix.pop_back();
  ++prefix.back();
  return prefix;
}

uint64_t Key::LastNumber(std::string_view bytes) {
  uint64_t number = 0;
  for (const char byte : bytes.substr(bytes.size() - sizeof number)) {
    number = number << 8 | static_cast<unsigned char>(byte);
  }
  return number;
}

absl::CivilDay Key::LastDate(std::string_view bytes) {
  return kFirstKeyDate + static_cast<int64_t>(LastNumber(bytes));
}

}  // namespace hearth::server
