#pragma once

namespace hearth::server {

// Raise this with every change to what a derived record holds, or to how it is computed. All that
// another version kept is then dropped at the next start, and made again as it is needed.
inline constexpr int kDerivedVersion = 6;

}  // namespace hearth::server
