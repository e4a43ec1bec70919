#pragma once

#include <optional>
#include <utility>

namespace hearth {

// For a test that cannot go on without the value: its absence fails the test.
template <typename T>
T ValueOf(std::optional<T> optional) {
  if (!optional) throw std::bad_optional_access();
  return *std::move(optional);
}

}  // namespace hearth
