#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>

#include "home/devices/home.h"
#include "home/devices/readings.h"

namespace hearth::server {

// An event in one word, which sorts by time, sensor and value. Ingest and reading work on these,
// since they handle millions a second.
class StoredEvent {
 public:
  // The sensor of a heartbeat from the hub itself. Every other sensor's number is lower.
  static constexpr uint32_t kHub = 1023;

  // Times have 42 bits, which last until 2109.
  static constexpr int64_t kLatestMillis = (int64_t{1} << 42) - 1;

  StoredEvent() = default;
  // For any value but a reading. `battery_percent` is -1 if there is none.
  StoredEvent(int64_t millis, uint32_t sensor, Value value, int battery_percent = -1)
      : word_(static_cast<uint64_t>(millis) << kTimeShift | uint64_t{sensor} << kSensorShift |
              static_cast<uint64_t>(value) << kValueShift |
              static_cast<uint64_t>(battery_percent + 1)) {}

  // `level` is a reading's place on its scale, or else one more than the battery's percentage.
  static StoredEvent WithLevel(int64_t millis, uint32_t sensor, Value value, uint32_t level) {
    StoredEvent event(millis, sensor, value);
    event.word_ += level;
    return event;
  }
  static StoredEvent Reading(int64_t millis, uint32_t sensor, uint32_t place) {
    return WithLevel(millis, sensor, Value::kReading, place);
  }

  int64_t millis() const { return static_cast<int64_t>(word_ >> kTimeShift); }
  absl::Time time() const { return absl::FromUnixMillis(millis()); }
  uint32_t sensor() const { return word_ >> kSensorShift & kHub; }
  Value value() const { return static_cast<Value>(std::min(code(), kFirstReading) >> kValueShift); }
  int battery_percent() const {
    return code() < kFirstReading ? static_cast<int>(word_ & 127) - 1 : -1;
  }
  // These two are of a reading.
  uint32_t place_on_scale() const { return code() - kFirstReading; }
  double number() const { return NumberAtPlace(place_on_scale()); }

  // The new time must be one that can be stored.
  void Shift(absl::Duration by) {
    word_ += static_cast<uint64_t>(absl::ToInt64Milliseconds(by)) << kTimeShift;
  }
  void set_sensor(uint32_t number) { word_ ^= uint64_t{sensor() ^ number} << kSensorShift; }

  Event ForDetectors() const {
    return {time(), sensor() == kHub ? Event::kHub : static_cast<uint16_t>(sensor()), value(),
            static_cast<int8_t>(battery_percent()),
            value() == Value::kReading ? static_cast<float>(number()) : 0};
  }

  // Events are the same if their time, sensor and value are, whatever their levels and numbers.
  bool operator==(const StoredEvent& other) const { return identity() == other.identity(); }
  std::strong_ordering operator<=>(const StoredEvent& other) const {
    return identity() <=> other.identity();
  }

 private:
  static constexpr int kValueShift = 7;
  static constexpr int kSensorShift = 12;
  static constexpr int kTimeShift = 22;
  // The bits below the sensor are a code: a value and a battery level, or from here on a reading.
  static constexpr uint32_t kFirstReading = static_cast<uint32_t>(Value::kReading) << kValueShift;
  static_assert(kFirstReading + kPlacesOnScale <= 1 << kSensorShift);

  uint32_t code() const { return word_ & ((1 << kSensorShift) - 1); }
  uint64_t identity() const {
    return (word_ - code() + std::min(code(), kFirstReading)) >> kValueShift;
  }

  uint64_t word_ = 0;
};

}  // namespace hearth::server
