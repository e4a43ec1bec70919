// Rows between reading and sending. Files are read to their end before anything is stored, so the
// rows wait here: the newest in memory, and the rest in a temporary file that has no name.
#pragma once

#include <cstdint>
#include <cstdio>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "absl/status/status.h"

namespace hearth::clients {

struct SpooledRow {
  static constexpr uint32_t kNoBattery = 127;
  // In place of an EventValue, so that two bits will do.
  static constexpr uint32_t kReading = 0;

  // As in Stamp.
  int32_t day;
  int32_t clock;
  uint32_t line;
  uint32_t channel : 20;
  uint32_t value : 2;
  uint32_t battery : 7;
  uint32_t absolute : 1;
  // Day and month may have to change places.
  uint32_t swappable : 1;
  // The end of the row before it.
  uint32_t is_end : 1;
  float number;
};

class RowSpool {
 public:
  // 40 MB.
  explicit RowSpool(size_t block_rows = 2 << 20) : block_rows_(block_rows) {
    // Memory is taken only as rows fill it, and growing would copy them.
    newest_.reserve(block_rows);
  }

  // A failure to write comes back from Read.
  void Add(const SpooledRow& row) {
    if (newest_.size() == block_rows_) Spill();
    newest_.push_back(row);
  }
  size_t size() const { return spilled_ + newest_.size(); }

  // Visits the rows from `begin` to `end` in blocks, the last block first if `backwards`.
  absl::Status Read(size_t begin, size_t end, bool backwards,
                    const std::function<absl::Status(std::span<const SpooledRow>)>& visit) const;

 private:
  void Spill();

  size_t block_rows_;
  size_t spilled_ = 0;
  std::vector<SpooledRow> newest_;
  std::unique_ptr<FILE, int (*)(FILE*)> file_{nullptr, std::fclose};
  absl::Status status_;
};

}  // namespace hearth::clients
