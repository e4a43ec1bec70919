#pragma once

#include <compare>
#include <cstdint>

#include "home/devices/home.h"

namespace hearth::server {

// An event in one word, which sorts by time, sensor and value. Ingest and reading work on these,
// since they handle millions a second.
class StoredEvent {
 public:
  // The sensor of a heartbeat from the hub itself. Every other sensor's number is lower.
  static constexpr uint32_t kHub = 1023;

  StoredEvent() = default;
  // `millis` since 1970 is under 2^43, and `battery_percent` is -1 if there is none.
  StoredEvent(int64_t millis, uint32_t sensor, Value value, int battery_percent = -1)
      : word_(static_cast<uint64_t>(millis) << kTimeShift | uint64_t{sensor} << kSensorShift |
              static_cast<uint64_t>(value) << kValueShift |
              static_cast<uint64_t>(battery_percent + 1)) {}

  int64_t millis() const { return static_cast<int64_t>(word_ >> kTimeShift); }
  absl::Time time() const { return absl::FromUnixMillis(millis()); }
  uint32_t sensor() const { return word_ >> kSensorShift & kHub; }
  Value value() const { return static_cast<Value>(word_ >> kValueShift & 3); }
  int battery_percent() const { return static_cast<int>(word_ & 127) - 1; }

  Event ForDetectors() const {
    return {time(), sensor() == kHub ? Event::kHub : static_cast<uint16_t>(sensor()), value(),
            static_cast<int8_t>(battery_percent())};
  }

  // Events are the same if their time, sensor and value are.
  bool operator==(const StoredEvent& other) const { return identity() == other.identity(); }
  std::strong_ordering operator<=>(const StoredEvent& other) const {
    return identity() <=> other.identity();
  }

 private:
  static constexpr int kValueShift = 7;
  static constexpr int kSensorShift = 9;
  static constexpr int kTimeShift = 19;

  uint64_t identity() const { return word_ >> kValueShift; }

  uint64_t word_ = 0;
};

}  // namespace hearth::server
