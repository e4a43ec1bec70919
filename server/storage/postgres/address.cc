#include "server/storage/postgres/address.h"

#include <libpq-fe.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "absl/strings/str_split.h"

namespace hearth::server {
namespace {

bool IsThisMachine(const DatabaseHost& host) {
  const std::string& name = host.at("hostaddr").empty() ? host.at("host") : host.at("hostaddr");
  const bool is_socket = name.empty() || name.starts_with('/') || name.starts_with('@');
  return is_socket || name == "localhost" || name == "::1" ||
         (name.starts_with("127.") && name.find_first_not_of("0123456789.") == std::string::npos);
}

}  // namespace

absl::StatusOr<std::vector<DatabaseHost>> ParseDatabaseAddress(const std::string& text) {
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> options(
      PQconninfoParse(text.c_str(), nullptr), PQconninfoFree);
  if (!options || text.empty()) {
    return absl::InvalidArgumentError(
        "--database takes a libpq connection string, such as \"host=db1,db2,db3 user=hearth "
        "dbname=hearth\" or \"postgresql://hearth@db1,db2,db3/hearth\"");
  }
  DatabaseHost given = {{"application_name", "hearth"}};
  for (const PQconninfoOption* option = options.get(); option->keyword != nullptr; ++option) {
    if (option->val != nullptr) given[option->keyword] = option->val;
  }
  if (given.contains("password") || given.contains("sslpassword")) {
    return absl::InvalidArgumentError(
        "every user of this machine could read a password in --database. Put it in a password "
        "file, and name that with passfile=FILE; or set PGPASSWORD");
  }
  // Hearth finds the primary itself, and must know when only a replica answers.
  given["target_session_attrs"] = "any";

  std::map<std::string, std::vector<std::string>> lists;
  size_t count = 1;
  for (const char* keyword : {"host", "hostaddr", "port"}) {
    lists[keyword] = absl::StrSplit(given[keyword], ',');
    count = std::max(count, lists[keyword].size());
  }
  std::vector<DatabaseHost> hosts(count, given);
  for (const auto& [keyword, values] : lists) {
    if (values.size() != 1 && values.size() != count) {
      return absl::InvalidArgumentError("--database needs one port, or one for each host");
    }
    for (size_t i = 0; i < count; ++i) hosts[i][keyword] = values[i % values.size()];
  }
  for (DatabaseHost& host : hosts) {
    if (!IsThisMachine(host) && std::getenv("PGSSLMODE") == nullptr) {
      host.emplace("sslmode", "verify-full");
    }
  }
  return hosts;
}

}  // namespace hearth::server
