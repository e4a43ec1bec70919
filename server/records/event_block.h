// The stored form of one resident's events of one UTC day: a v1::EventBlock.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "server/records/stored_event.h"

namespace hearth::server {

inline constexpr int64_t kBlockMillis = 86'400'000;

// `number` counts days since 1970. The events are of that day, in order, and there is at
// least one. The result may be appended to a block of earlier events.
std::string EncodeBlock(uint64_t number, std::span<const StoredEvent> events);

// Appends to `events`. DATA_LOSS if the bytes are damaged.
absl::Status DecodeBlock(uint64_t number, std::string_view bytes, std::vector<StoredEvent>& events);

}  // namespace hearth::server
