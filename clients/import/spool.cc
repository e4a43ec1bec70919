#include "clients/import/spool.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <string>

#include "base/status_macros.h"

namespace hearth::clients {
namespace {

// Not /tmp, which is often held in memory.
std::string SpoolFolder() {
  const char* chosen = std::getenv("TMPDIR");
  return chosen != nullptr && *chosen != '\0' ? chosen : "/var/tmp";
}

absl::Status SpoolError() {
  return absl::ResourceExhaustedError(
      fmt::format("cannot keep the rows in {}: {}; set TMPDIR to a folder with 16 bytes free a row",
                  SpoolFolder(), std::strerror(errno)));
}

}  // namespace

void RowSpool::Spill() {
  if (!file_ && status_.ok()) {
    std::string path = SpoolFolder() + "/hearth-rows-XXXXXX";
    if (const int descriptor = mkstemp(path.data()); descriptor >= 0) {
      unlink(path.c_str());
      file_.reset(fdopen(descriptor, "w+"));
    }
  }
  if (status_.ok() &&
      (!file_ ||
       std::fwrite(newest_.data(), sizeof(SpooledRow), block_rows_, file_.get()) != block_rows_ ||
       std::fflush(file_.get()) != 0)) {
    status_ = SpoolError();
  }
  spilled_ += block_rows_;
  newest_.clear();
}

absl::Status RowSpool::Read(
    size_t begin, size_t end, bool backwards,
    const std::function<absl::Status(std::span<const SpooledRow>)>& visit) const {
  RETURN_IF_ERROR(status_);
  std::vector<SpooledRow> loaded;
  while (begin < end) {
    const size_t block = (backwards ? end - 1 : begin) / block_rows_ * block_rows_;
    const size_t first = std::max(begin, block);
    const size_t count = std::min(end, block + block_rows_) - first;
    if (first >= spilled_) {
      RETURN_IF_ERROR(visit(std::span(newest_).subspan(first - spilled_, count)));
    } else {
      loaded.resize(count);
      const auto bytes = static_cast<ssize_t>(count * sizeof(SpooledRow));
      const auto offset = static_cast<off_t>(first * sizeof(SpooledRow));
      if (pread(fileno(file_.get()), loaded.data(), bytes, offset) != bytes) {
        return SpoolError();
      }
      RETURN_IF_ERROR(visit(loaded));
    }
    if (backwards) {
      end -= count;
    } else {
      begin += count;
    }
  }
  return absl::OkStatus();
}

}  // namespace hearth::clients
