#include "base/in_parallel.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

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

}  // namespace hearth
