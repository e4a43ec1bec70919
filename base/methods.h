// Every RPC has a request type of its own, so the type is enough to name the method.
#pragma once

#include <string>

#include "google/protobuf/descriptor.h"

namespace hearth {

// The method that takes `request`, which is declared in the same file.
const google::protobuf::MethodDescriptor& MethodTaking(const google::protobuf::Descriptor& request);

// "/hearth.v1.ResidentService/GetResident"
std::string PathOf(const google::protobuf::MethodDescriptor& method);

}  // namespace hearth
