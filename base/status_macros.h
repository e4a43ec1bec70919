// Early returns for absl::Status, which Abseil itself does not ship.
//
//   RETURN_IF_ERROR(store.Write(batch));
//   ASSIGN_OR_RETURN(const absl::CivilDay date, ParseDate(text));
#pragma once

#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

#define RETURN_IF_ERROR(expression)                             \
  do {                                                          \
    if (absl::Status returned = (expression); !returned.ok()) { \
      return returned;                                          \
    }                                                           \
  } while (false)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define HEARTH_JOIN_NOW(a, b) a##b
#define HEARTH_JOIN(a, b) HEARTH_JOIN_NOW(a, b)
#define HEARTH_ASSIGN_OR_RETURN(result, target, ...)   \
  auto result = (__VA_ARGS__);                         \
  if (!result.ok()) return std::move(result).status(); \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)
#define ASSIGN_OR_RETURN(target, ...) \
  HEARTH_ASSIGN_OR_RETURN(HEARTH_JOIN(result_, __LINE__), target, __VA_ARGS__)
