// Tells a log that has lost acknowledged writes from one whose tail a power cut has torn.
//
// Each sync has a number, which goes into the log before the sync, and into a small file of its own
// after it, with the sizes of the newest logs. So the file never claims more than is on disk, and
// needs no sync itself: after a kill it is exact, and after a power cut at worst a little behind.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "server/storage/key.h"

namespace hearth::server {

inline constexpr char kReceiptFile[] = "HEARTH_RECEIPT";

// Holds the number of the last sync, in decimal.
inline Key ReceiptKey() { return Key(Table::kMark).Add("sync"); }

// The number in the name of a write-ahead log.
uint64_t LogNumber(const std::string& path);

struct Receipt {
  // Nothing if the file is missing or damaged.
  static std::optional<Receipt> Read(const std::filesystem::path& directory);
  // Always of the same length, and within one sector, so that it can be overwritten in place.
  std::string Encode() const;

  void AddToLog(uint64_t log, uint64_t bytes);

  uint64_t sync = 0;
  std::map<uint64_t, uint64_t> log_sizes;  // By number.
};

}  // namespace hearth::server
