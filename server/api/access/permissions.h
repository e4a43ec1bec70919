// Which role may call which method. A method that is not named here is for administrators alone.
#pragma once

#include "google/protobuf/descriptor.h"
#include "hearth/v1/access.pb.h"

namespace hearth::server {

enum class Action {
  kView,        // Viewers and coordinators.
  kOwnAccount,  // The same, though it changes something.
  kIngest,      // Devices and coordinators.
  kEdit,        // Coordinators.
  kAdminister,
};

Action ActionOf(const google::protobuf::MethodDescriptor& method);

bool MayTake(v1::Role role, Action action);

}  // namespace hearth::server
