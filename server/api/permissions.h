// Which role may call which method. A method that is not named here is for administrators alone.
#pragma once

#include "google/protobuf/descriptor.h"
#include "hearth/v1/access.pb.h"

namespace hearth::server {

bool MayCall(v1::Role role, const google::protobuf::MethodDescriptor& method);

}  // namespace hearth::server
