#include "server/api/permissions.h"

#include <algorithm>
#include <initializer_list>
#include <string_view>

namespace hearth::server {

bool MayCall(v1::Role role, const google::protobuf::MethodDescriptor& method) {
  const std::string_view name = method.name();
  const auto starts_with_any = [&](std::initializer_list<std::string_view> starts) {
    return std::ranges::any_of(starts, [&](auto start) { return name.starts_with(start); });
  };
  const bool reads = starts_with_any({"Get", "List", "Watch", "Compare"}) && name != "ListTokens";
  const bool ingests = name == "IngestEvents" || name == "StreamEvents";
  switch (role) {
    case v1::ROLE_ADMINISTRATOR:
      return true;
    case v1::ROLE_COORDINATOR:
      return reads || ingests || name == "WorkAlert" || name == "CreateResident" ||
             name == "UpdateResident" || name == "SetLifeEvent" || name == "DeleteLifeEvent";
    case v1::ROLE_VIEWER:
      return reads;
    case v1::ROLE_DEVICE:
      return ingests;
    default:
      return false;
  }
}

}  // namespace hearth::server
