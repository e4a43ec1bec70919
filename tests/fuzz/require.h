// What a fuzzer checks beyond the sanitizers.
#pragma once

#include <cstdio>
#include <cstdlib>

namespace hearth {

inline void Require(bool holds, const char* claim) {
  if (holds) return;
  std::fprintf(stderr, "It is not true that %s.\n", claim);
  std::abort();
}

}  // namespace hearth
