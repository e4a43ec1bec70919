#pragma once

#include "clients/cli/command.h"

namespace hearth::clients {

// A request that names the command's RESIDENT.
template <typename Request>
Request AboutResident(const Invocation& invocation) {
  Request request;
  request.set_resident(invocation.arguments.Text("RESIDENT"));
  return request;
}

}  // namespace hearth::clients
