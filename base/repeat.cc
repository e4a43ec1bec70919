#include "base/repeat.h"

#include <spdlog/spdlog.h>

#include <condition_variable>
#include <mutex>

#include "base/catch_exceptions.h"

namespace hearth {

bool SleepUnlessStopped(const std::stop_token& stop, std::chrono::nanoseconds length) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, length, [] { return false; });
  return !stop.stop_requested();
}

std::jthread Repeat(const char* what, std::chrono::milliseconds pause,
                    std::function<absl::Status(const std::stop_token&)> step) {
  return std::jthread([what, pause, step = std::move(step)](const std::stop_token& stop) {
    absl::Status before;
    while (!stop.stop_requested()) {
      const absl::Status status = CatchExceptions([&] { return step(stop); });
      // NOT_FOUND names a resident who has just been erased.
      if (!status.ok() && status != before && !absl::IsNotFound(status)) {
        spdlog::error("{} failed: {}", what, status.ToString());
      }
      before = status;
      SleepUnlessStopped(stop, pause);
    }
  });
}

}  // namespace hearth
