// Where a database is: a libpq connection string or URI, which may name several hosts.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace hearth::server {

// libpq's keywords with their values, for one host.
using DatabaseHost = std::map<std::string, std::string>;

// Refuses a password, which the list of processes would show. An error quotes nothing of `text`.
// Beyond this machine the server's certificate is verified, unless an sslmode is given.
absl::StatusOr<std::vector<DatabaseHost>> ParseDatabaseAddress(const std::string& text);

}  // namespace hearth::server
