// A pause is the time from one movement to the next, or from one walk to the next.
#pragma once

#include <cstdint>

#include "absl/time/time.h"

namespace hearth {

// Where a pause began.
enum class Whence : uint8_t {
  kOut,         // At an outside door.
  kPerhapsOut,  // Beside one, just after it was used: they locked up, or a sensor was late.
  kBedroom,
  kBathroom,
  kLounge,
  kPassage,
  kElsewhere,
};

// How one began.
struct Pause {
  static constexpr int kMostBusyness = 63;

  bool MayBeOut() const { return whence <= Whence::kPerhapsOut; }

  // All but its start, as in DayDetail::pauses.
  uint32_t Pack() const {
    return static_cast<uint32_t>(sensor) << 12 | static_cast<uint32_t>(busyness) << 6 |
           (after_door ? 32 : 0) | static_cast<uint32_t>(whence) << 2 | (out_of_bed ? 2 : 0) |
           (follows_walk ? 1 : 0);
  }
  static Pause Unpack(absl::Time start, uint32_t packed) {
    return {.start = start,
            .sensor = static_cast<int>(packed >> 12),
            .busyness = static_cast<int>(packed >> 6 & kMostBusyness),
            .whence = static_cast<Whence>(packed >> 2 & 7),
            .after_door = (packed & 32) != 0,
            .out_of_bed = (packed & 2) != 0,
            .follows_walk = (packed & 1) != 0};
  }

  bool operator==(const Pause&) const = default;

  absl::Time start = absl::InfinitePast();
  int sensor = -1;
  // Ten times the logarithm of Whereabouts::busy_minutes.
  int busyness = 0;
  Whence whence = Whence::kElsewhere;
  // An outside door had just been used, and little had been seen since. Wherever that was, they may
  // have gone out.
  bool after_door = false;
  // They had left their bed in the night, and were not back in it.
  bool out_of_bed = false;
  bool follows_walk = false;
};

}  // namespace hearth
