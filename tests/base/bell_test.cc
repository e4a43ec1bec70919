#include "base/bell.h"

#include <gtest/gtest.h>

#include <thread>

namespace hearth {
namespace {

TEST(Bell, IsHeardOnceWhetherItRingsBeforeOrDuringTheWait) {
  Bell bell;
  bell.Ring();
  bell.Ring();
  EXPECT_TRUE(bell.Hear());
  EXPECT_FALSE(bell.Hear(absl::Milliseconds(1)));
  const std::jthread ringer([&] { bell.Ring(); });
  EXPECT_TRUE(bell.Hear(absl::Minutes(1)));
}

}  // namespace
}  // namespace hearth
