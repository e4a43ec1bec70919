#pragma once

#include <chrono>
#include <functional>
#include <thread>

#include "absl/status/status.h"

namespace hearth {

// Waits, by a clock that cannot be set, and returns whether it is not stopped.
bool SleepUnlessStopped(const std::stop_token& stop, std::chrono::nanoseconds length);

// Runs `step` on a thread of its own, with a pause after each, until the thread is destroyed. A
// failure is logged as that of `what`, unless it is the same as the one before.
std::jthread Repeat(const char* what, std::chrono::milliseconds pause,
                    std::function<absl::Status(const std::stop_token&)> step);

}  // namespace hearth
