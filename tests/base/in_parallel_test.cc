#include "base/in_parallel.h"

#include <gmock/gmock.h>
#include <sys/resource.h>
#include <unistd.h>

#include <vector>

namespace hearth {
namespace {

TEST(InBackground, LowersThePriorityOfNoThreadThatOthersUse) {
  const int usual = getpriority(PRIO_PROCESS, gettid());
  if (usual >= 10) GTEST_SKIP() << "this process gives way already";
  std::vector<int> priorities(400);
  const auto note = [&](size_t i) {
    return InParallel(100, [&, i](size_t j) {
      priorities[100 * i + j] = getpriority(PRIO_PROCESS, gettid());
      return absl::OkStatus();
    });
  };
  ASSERT_TRUE(InBackground(4, note).ok());
  EXPECT_THAT(priorities, ::testing::Each(::testing::Gt(usual)));
  ASSERT_TRUE(InParallel(4, note).ok());
  EXPECT_THAT(priorities, ::testing::Each(usual));
}

}  // namespace
}  // namespace hearth
