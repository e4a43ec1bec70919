// How both ends of a gRPC connection notice that a router has dropped it without a word.
#pragma once

namespace hearth {

// While a call is open, each end pings after so many milliseconds of silence, and gives up when as
// many more pass with no answer. Less would drop a slow line that is busy with a large batch.
inline constexpr int kKeepaliveMillis = 30'000;

}  // namespace hearth
