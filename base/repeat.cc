#include "base/repeat.h"

#include <spdlog/spdlog.h>

#include "absl/synchronization/notification.h"
#include "base/catch_exceptions.h"

namespace hearth {

std::jthread Repeat(const char* what, std::chrono::milliseconds pause,
                    std::function<absl::Status(const std::stop_token&)> step) {
  return std::jthread([what, pause, step = std::move(step)](const std::stop_token& stop) {
    absl::Notification stopped;
    const std::stop_callback wake(stop, [&] { stopped.Notify(); });
    absl::Status before;
    while (!stop.stop_requested()) {
      const absl::Status status = CatchExceptions([&] { return step(stop); });
      // NOT_FOUND names a resident who has just been erased.
      if (!status.ok() && status != before && !absl::IsNotFound(status)) {
        spdlog::error("{} failed: {}", what, status.ToString());
      }
      before = status;
      stopped.WaitForNotificationWithTimeout(absl::FromChrono(pause));
    }
  });
}

}  // namespace hearth
