// The decoder of stored blocks of events.
#include <algorithm>
#include <cstdint>

#include "server/records/event_block.h"
#include "tests/fuzz/require.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using hearth::Require;
  using hearth::server::StoredEvent;
  constexpr int64_t kDay = 19'783;
  std::vector<StoredEvent> events;
  if (!DecodeBlock(kDay, {reinterpret_cast<const char*>(data), size}, events).ok()) return 0;
  Require(std::ranges::is_sorted(events, {}, &StoredEvent::millis), "the times are in order");
  for (const StoredEvent event : events) {
    Require(event.millis() / hearth::server::kBlockMillis == kDay,
            "an event is of the block's day");
    Require(event.battery_percent() <= 100, "a battery level is a percentage");
  }
  if (events.empty()) return 0;
  const std::string bytes = EncodeBlock(kDay, events);
  std::vector<StoredEvent> again;
  Require(DecodeBlock(kDay, bytes, again).ok() && again == events, "a block reads back");
  Require(EncodeBlock(kDay, again) == bytes, "so do its levels and readings");
  return 0;
}
