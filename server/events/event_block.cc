#include "server/events/event_block.h"

#include <algorithm>
#include <utility>

#include "hearth/v1/stored.pb.h"

namespace hearth::server {
namespace {

constexpr uint32_t kHasBattery = 4;
constexpr uint32_t kRunOfMilliseconds = 3;
constexpr uint32_t kRunOfSeconds = 7;

// Kept between calls, so that its columns need not grow again.
v1::EventBlock& ScratchBlock() {
  thread_local v1::EventBlock block;
  block.Clear();
  return block;
}

}  // namespace

std::string EncodeBlock(uint64_t number, std::span<const StoredEvent> events) {
  v1::EventBlock& block = ScratchBlock();
  const int count = static_cast<int>(events.size());
  block.mutable_steps()->Reserve(count + 1);
  block.mutable_codes()->Reserve(count + 1);
  int64_t before = events.front().millis();
  block.add_steps(before - static_cast<int64_t>(number) * kBlockMillis);
  block.add_codes(kRunOfMilliseconds);
  uint32_t* steps = block.mutable_steps()->AddNAlreadyReserved(count);
  uint32_t* codes = block.mutable_codes()->AddNAlreadyReserved(count);
  for (int i = 0; i < count; ++i) {
    const StoredEvent event = events[i];
    steps[i] = event.millis() - std::exchange(before, event.millis());
    codes[i] = ((event.sensor() + 1) & StoredEvent::kHub) * 8 + static_cast<int>(event.value());
    if (event.battery_percent() >= 0) {
      codes[i] += kHasBattery;
      block.add_battery_percents(event.battery_percent());
    }
  }
  if (std::all_of(steps, steps + count, [](uint32_t step) { return step % 1000 == 0; })) {
    block.set_codes(0, kRunOfSeconds);
    for (int i = 0; i < count; ++i) steps[i] /= 1000;
  }
  return block.SerializeAsString();
}

absl::Status DecodeBlock(uint64_t number, std::string_view bytes,
                         std::vector<StoredEvent>& events) {
  const auto damaged = [] {
    return absl::DataLossError("the store holds a damaged block of events");
  };
  v1::EventBlock& block = ScratchBlock();
  if (!block.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())) ||
      block.steps_size() != block.codes_size()) {
    return damaged();
  }
  const int rows = block.steps_size();
  const uint32_t* steps = block.steps().data();
  const uint32_t* codes = block.codes().data();
  events.resize(events.size() + rows);
  auto decoded = events.end() - rows;
  const int64_t midnight = static_cast<int64_t>(number) * kBlockMillis;
  int64_t offset = 0;
  int64_t unit = 0;
  int levels = 0;
  for (int i = 0; i < rows; ++i) {
    const uint32_t code = codes[i];
    if ((code & 3) == 3) {
      if (code > kRunOfSeconds || steps[i] < offset) return damaged();
      offset = steps[i];
      unit = code == kRunOfSeconds ? 1000 : 1;
      continue;
    }
    offset += steps[i] * unit;
    if (unit == 0 || offset >= kBlockMillis || code / 8 > StoredEvent::kHub) return damaged();
    int battery = -1;
    if ((code & kHasBattery) != 0) {
      if (levels == block.battery_percents_size() || block.battery_percents(levels) > 100) {
        return damaged();
      }
      battery = static_cast<int>(block.battery_percents(levels++));
    }
    *decoded++ = {midnight + offset, (code / 8 - 1) & StoredEvent::kHub,
                  static_cast<alerting::Value>(code & 3), battery};
  }
  events.erase(decoded, events.end());
  return levels == block.battery_percents_size() ? absl::OkStatus() : damaged();
}

}  // namespace hearth::server
