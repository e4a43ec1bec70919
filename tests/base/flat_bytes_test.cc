#include "base/flat_bytes.h"

#include <gtest/gtest.h>

#include <array>
#include <vector>

namespace hearth {
namespace {

struct FlatPart {
  bool operator==(const FlatPart&) const = default;

  std::string name;
  bool flag = false;
  absl::Time time;
  absl::Duration length;
  std::array<float, 2> numbers = {};
};

const std::vector<FlatPart> kFlatParts = {
    {"one", true, absl::FromUnixMillis(-1'234'567), absl::Milliseconds(5), {0.5F, -2}},
    {"", false, absl::InfinitePast(), absl::InfiniteDuration()},
    {std::string(100, '\0'), true, absl::InfiniteFuture(), -absl::InfiniteDuration()}};

TEST(FlatBytes, ValuesReadBack) {
  std::vector<FlatPart> parts;
  absl::CivilDay date;
  ASSERT_TRUE(Unflatten(Flatten(kFlatParts, absl::CivilDay(2026, 3, 1)), parts, date));
  EXPECT_EQ(parts, kFlatParts);
  EXPECT_EQ(date, absl::CivilDay(2026, 3, 1));
}

TEST(FlatBytes, TooFewBytesOrTooManyAreRefused) {
  const std::string bytes = Flatten(kFlatParts);
  std::vector<FlatPart> parts;
  for (size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_FALSE(Unflatten(bytes.substr(0, size), parts)) << size;
  }
  EXPECT_FALSE(Unflatten(bytes + "x", parts));
  EXPECT_FALSE(Unflatten(Flatten(UINT32_MAX), parts));
  EXPECT_TRUE(parts.empty());
}

}  // namespace
}  // namespace hearth
