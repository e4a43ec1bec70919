#include "server/storage/rocks_log.h"

#include <spdlog/spdlog.h>

#include <array>
#include <cstdarg>
#include <cstdio>
#include <map>
#include <regex>
#include <string>

#include "absl/synchronization/mutex.h"
#include "absl/time/clock.h"

namespace hearth::server {
namespace {

std::string WithoutKeys(const char* format, va_list arguments) {
  static const std::regex kPlaceholder(R"(%[-+ #0-9.*]*[hlzjt]*[a-zA-Z])");
  static const std::regex kLeadingTags(R"(^(\[[^\]]*\] ?|[_:\s])+|\s+$)");
  static const std::regex kHarmless(
      R"(\d{6,}\.(sst|log)|MANIFEST-\d+|Corruption|IO error|checksum mismatch|truncated \w+|)"
      R"(No space left on device|Input/output error|No such file or directory|Too many open files)");
  std::array<char, 1024> whole{};
  std::vsnprintf(whole.data(), whole.size(), format, arguments);
  std::string line =
      std::regex_replace(std::regex_replace(format, kPlaceholder, "_"), kLeadingTags, "");
  const std::string text = whole.data();
  for (std::sregex_iterator it(text.begin(), text.end(), kHarmless), end; it != end; ++it) {
    line += " [" + it->str() + "]";
  }
  return line;
}

class FilteredLog : public rocksdb::Logger {
 public:
  explicit FilteredLog(rocksdb::InfoLogLevel least) : Logger(least) {}

  void Logv(const char*, va_list) override {}

  void Logv(rocksdb::InfoLogLevel level, const char* format, va_list arguments) override {
    if (level < GetInfoLogLevel() || level == rocksdb::HEADER_LEVEL) return;
    {
      const absl::MutexLock lock(&mutex_);
      const absl::Time now = absl::Now();
      absl::Time& last = last_logged_[format];
      if (absl::AbsDuration(now - last) < absl::Minutes(1)) return;
      last = now;
    }
    spdlog::warn("RocksDB: {}", WithoutKeys(format, arguments));
  }

 private:
  absl::Mutex mutex_;
  std::map<std::string, absl::Time> last_logged_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace

std::shared_ptr<rocksdb::Logger> NoRocksLog() {
  return std::make_shared<FilteredLog>(rocksdb::HEADER_LEVEL);
}

std::shared_ptr<rocksdb::Logger> RocksWarningsLog() {
  return std::make_shared<FilteredLog>(rocksdb::WARN_LEVEL);
}

}  // namespace hearth::server
