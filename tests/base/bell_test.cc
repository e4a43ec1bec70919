#include "base/bell.h"

#include <gtest/gtest.h>

#include <chrono>
#include <thread>

namespace hearth {
namespace {

TEST(Bell, IsHeardOnceWhetherItRingsBeforeOrDuringTheWait) {
  Bell bell;
  bell.Ring();
  bell.Ring();
  EXPECT_TRUE(bell.Hear());
  EXPECT_FALSE(bell.Hear(absl::Milliseconds(1)));
  const std::jthread ringer([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    bell.Ring();
  });
  EXPECT_TRUE(bell.Hear(absl::InfiniteDuration()));
}

}  // namespace
}  // namespace hearth
