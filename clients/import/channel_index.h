// Finds a file's channel by the names in a row. Every row asks, so the names are not copied or
// hashed in full unless they are missing from a small table of recent ones.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"

namespace hearth::clients {

class ChannelIndex {
 public:
  using Names = std::array<std::string_view, 5>;

  // Numbers each set of names from 0, in the order in which they first come.
  uint32_t NumberOf(const Names& names) {
    Recent& recent = recent_[SlotOf(names)];
    if (!Spells(recent.key, names)) {
      recent.key.clear();
      for (const std::string_view name : names) (recent.key += name) += '\n';
      recent.number = numbers_.try_emplace(recent.key, numbers_.size()).first->second;
    }
    return recent.number;
  }

 private:
  static constexpr int kSlotBits = 9;

  struct Recent {
    // Each name, and a line end.
    std::string key;
    uint32_t number = 0;
  };

  // Names mostly differ in their length, their first letter or a number at their end.
  static size_t SlotOf(const Names& names) {
    uint32_t hash = 0;
    for (const std::string_view name : names) {
      if (name.empty()) continue;
      const auto byte = [&](size_t at) { return uint32_t{static_cast<uint8_t>(name[at])}; };
      const size_t last = name.size() - 1;
      hash += name.size() + (byte(0) << 6) + (byte(last) << 12) + (byte(last - (last > 0)) << 18);
      hash *= 0x9E3779B1;
    }
    return hash >> (32 - kSlotBits);
  }

  static bool Spells(std::string_view key, const Names& names) {
    for (const std::string_view name : names) {
      if (key.size() <= name.size() || key[name.size()] != '\n') return false;
      if (!name.empty() && !key.starts_with(name)) return false;
      key.remove_prefix(name.size() + 1);
    }
    return key.empty();
  }

  std::vector<Recent> recent_{size_t{1} << kSlotBits};
  absl::flat_hash_map<std::string, uint32_t> numbers_;
};

}  // namespace hearth::clients
