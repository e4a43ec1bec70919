// What a data folder holds: either a store, or a node's own tables beside a database.
#pragma once

namespace hearth::server {

inline constexpr char kStoreFolder[] = "store";
inline constexpr char kDerivedFolder[] = "derived";
inline constexpr char kAdminTokenFile[] = "admin.token";

}  // namespace hearth::server
