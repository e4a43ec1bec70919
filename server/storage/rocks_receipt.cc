#include "server/storage/rocks_receipt.h"

#include <fmt/format.h>
#include <sodium.h>

#include <array>
#include <cstdlib>
#include <sstream>

#include "base/private_file.h"

namespace hearth::server {
namespace {

// Two logs can be live. Those before them show whether the manifest has forgotten a flush.
constexpr size_t kLogsInReceipt = 4;
constexpr size_t kReceiptBytes = 256;

}  // namespace

std::optional<Receipt> Receipt::Read(const std::filesystem::path& directory) {
  const std::string text = ReadSmallFile(directory / kReceiptFile).value_or("");
  std::istringstream words(text);
  Receipt receipt;
  std::string digest;
  words >> digest >> receipt.sync;
  for (uint64_t log = 0, size = 0; words >> log >> size;) receipt.log_sizes[log] = size;
  if (digest.empty() || !receipt.Encode().starts_with(digest + ' ')) return std::nullopt;
  return receipt;
}

std::string Receipt::Encode() const {
  std::string text = std::to_string(sync);
  for (const auto& [log, size] : log_sizes) text += fmt::format(" {} {}", log, size);
  std::array<unsigned char, crypto_generichash_BYTES_MIN> digest{};
  crypto_generichash(digest.data(), digest.size(),
                     reinterpret_cast<const unsigned char*>(text.data()), text.size(), nullptr, 0);
  text = fmt::format("{:02x} {}", fmt::join(digest, ""), text);
  text.resize(kReceiptBytes - 1, ' ');
  return text + '\n';
}

uint64_t LogNumber(const std::string& path) {
  return std::strtoull(path.c_str() + (path.rfind('/') + 1), nullptr, 10);
}

void Receipt::AddToLog(uint64_t log, uint64_t bytes) {
  log_sizes[log] += bytes;
  if (log_sizes.size() > kLogsInReceipt) log_sizes.erase(log_sizes.begin());
}

}  // namespace hearth::server
