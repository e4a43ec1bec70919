#pragma once

#include <grpc/support/log.h>

namespace hearth {

// Failures come back as statuses, and gRPC's own log lines would only bury them.
inline void SilenceGrpcLog() {
  gpr_set_log_function([](gpr_log_func_args*) {});
}

}  // namespace hearth
