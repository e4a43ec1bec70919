#include "base/in_parallel.h"

#include <sys/resource.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <thread>
#include <vector>

#include "base/status_macros.h"

namespace hearth {

absl::Status InParallel(size_t count, const std::function<absl::Status(size_t)>& work) {
  std::vector<absl::Status> results(count);
  // A caller that holds a lock must not pick up other work while it waits.
  tbb::this_task_arena::isolate(
      [&] { tbb::parallel_for(size_t{0}, count, [&](size_t i) { results[i] = work(i); }); });
  for (const absl::Status& result : results) RETURN_IF_ERROR(result);
  return absl::OkStatus();
}

absl::Status InBackground(size_t count, const std::function<absl::Status(size_t)>& work) {
  // About a tenth of a busy core each, so that it still ends under any load.
  constexpr int kNiceness = 10;
  // One works while the other waits for the disk.
  constexpr size_t kThreadsPerCore = 2;
  std::vector<absl::Status> results(count);
  std::atomic<size_t> next = 0;
  const auto take_turns = [&] {
    setpriority(PRIO_PROCESS, gettid(), kNiceness);
    // In an arena of one, parallel work within `work` starts no shared thread, which would inherit
    // this priority.
    tbb::task_arena(1).execute([&] {
      for (size_t i = next++; i < count; i = next++) results[i] = work(i);
    });
  };
  {
    std::vector<std::jthread> threads(
        std::min(count, kThreadsPerCore * tbb::this_task_arena::max_concurrency()));
    for (std::jthread& thread : threads) thread = std::jthread(take_turns);
  }
  for (const absl::Status& result : results) RETURN_IF_ERROR(result);
  return absl::OkStatus();
}

void GiveWayToAll() { setpriority(PRIO_PROCESS, gettid(), PRIO_MAX - 1); }

}  // namespace hearth
