#include "server/events/event_block.h"

#include <algorithm>
#include <utility>

#include "hearth/v1/stored.pb.h"

namespace hearth::server {
namespace {

constexpr uint32_t kHasBattery = 4;

}  // namespace

std::string EncodeBlock(uint64_t number, std::span<const StoredEvent> events) {
  v1::EventBlock block;
  const int count = static_cast<int>(events.size());
  block.mutable_steps()->Reserve(count);
  block.mutable_codes()->Reserve(count);
  uint32_t* steps = block.mutable_steps()->AddNAlreadyReserved(count);
  uint32_t* codes = block.mutable_codes()->AddNAlreadyReserved(count);
  int64_t before = static_cast<int64_t>(number) * kBlockMillis;
  for (int i = 0; i < count; ++i) {
    const StoredEvent event = events[i];
    steps[i] = event.millis() - std::exchange(before, event.millis());
    codes[i] = ((event.sensor() + 1) & StoredEvent::kHub) * 8 + static_cast<int>(event.value());
    if (event.battery_percent() >= 0) {
      codes[i] += kHasBattery;
      block.add_battery_percents(event.battery_percent());
    }
  }
  block.set_step(1);
  if (std::all_of(steps, steps + count, [](uint32_t step) { return step % 1000 == 0; })) {
    block.set_step(1000);
    for (int i = 0; i < count; ++i) steps[i] /= 1000;
  }
  return block.SerializeAsString();
}

absl::Status DecodeBlock(uint64_t number, std::string_view bytes,
                         std::vector<StoredEvent>& events) {
  const auto damaged = [] {
    return absl::DataLossError("the store holds a damaged block of events");
  };
  // Kept between calls, so that its columns need not grow again.
  thread_local v1::EventBlock block;
  if (!block.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())) ||
      block.steps_size() != block.codes_size() || (block.step() != 1 && block.step() != 1000)) {
    return damaged();
  }
  const int count = block.steps_size();
  const uint32_t* steps = block.steps().data();
  const uint32_t* codes = block.codes().data();
  const int64_t unit = block.step();
  events.resize(events.size() + count);
  StoredEvent* decoded = events.data() + events.size() - count;
  const int64_t start = static_cast<int64_t>(number) * kBlockMillis;
  int64_t offset = 0;
  int levels = 0;
  for (int i = 0; i < count; ++i) {
    offset += steps[i] * unit;
    const uint32_t code = codes[i];
    if (offset >= kBlockMillis || code / 8 > StoredEvent::kHub || (code & 3) == 3) return damaged();
    int battery = -1;
    if ((code & kHasBattery) != 0) {
      if (levels == block.battery_percents_size() || block.battery_percents(levels) > 100) {
        return damaged();
      }
      battery = static_cast<int>(block.battery_percents(levels++));
    }
    decoded[i] = {start + offset, (code / 8 - 1) & StoredEvent::kHub,
                  static_cast<alerting::Value>(code & 3), battery};
  }
  return levels == block.battery_percents_size() ? absl::OkStatus() : damaged();
}

}  // namespace hearth::server
