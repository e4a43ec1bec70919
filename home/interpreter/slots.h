// The ten-minute slots of a local day, and sets of them.
#pragma once

#include <bitset>
#include <cstddef>
#include <cstdint>

#include "absl/time/civil_time.h"
#include "absl/time/time.h"

namespace hearth {

inline constexpr int kSlotsPerDay = 144;
inline constexpr int kSlotsPerHour = 6;
inline constexpr int kMinutesPerSlot = 10;
// The time in use that the first activation of a visit stands for.
inline constexpr int kSecondsOfOneFiring = 60;
inline constexpr absl::Duration kSlotLength = absl::Minutes(kMinutesPerSlot);

using SlotMask = std::bitset<kSlotsPerDay>;

inline int SlotOf(absl::CivilSecond clock) {
  return clock.hour() * kSlotsPerHour + clock.minute() / kMinutesPerSlot;
}

// The slots from `first` up to `end`, as far as they lie within the day.
inline SlotMask SlotRange(int64_t first, int64_t end) {
  if (first < 0) first = 0;
  if (end > kSlotsPerDay) end = kSlotsPerDay;
  if (first >= end) return {};
  return ~SlotMask() >> static_cast<size_t>(kSlotsPerDay - (end - first))
                            << static_cast<size_t>(first);
}

inline SlotMask HourRange(int first, int end) {
  return SlotRange(first * kSlotsPerHour, end * kSlotsPerHour);
}

}  // namespace hearth
