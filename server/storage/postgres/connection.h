// One connection to PostgreSQL. A frozen server hangs libpq's blocking calls whatever their
// timeouts, so this uses the asynchronous ones, with deadlines of its own. Not thread-safe.
//
//   ASSIGN_OR_RETURN(const Rows rows, connection.Run("SELECT $1::bigint + 1", {number}));
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "server/storage/postgres/address.h"

struct pg_conn;
struct pg_result;

namespace hearth::server {

// The time since the machine started. It is never set, and runs on while the machine is suspended.
absl::Duration Uptime();

// Asked several times a second during a wait, which ends once it is true.
using CallOff = std::function<bool()>;

// In PostgreSQL's binary form, so the statement must give it the type that is named here.
struct Parameter {
  // NOLINTBEGIN(google-explicit-constructor): a list of values is a list of parameters.
  Parameter(int64_t number);                                 // bigint
  Parameter(std::string value) : bytes(std::move(value)) {}  // bytea or text
  Parameter(std::span<const std::string_view> values);       // bytea[]
  // NOLINTEND(google-explicit-constructor)

  std::string bytes;
};

class Rows {
 public:
  explicit Rows(pg_result* result);

  int size() const;
  // Null reads as empty, or zero.
  std::string_view Bytes(int row, int column) const;
  // Of a bigint or a boolean.
  int64_t Number(int row, int column) const;

 private:
  std::shared_ptr<pg_result> result_;
};

// A failure is UNAVAILABLE if another try may succeed, and then a write's outcome is unknown. After
// any failure the connection is of no more use.
class Connection {
 public:
  // Long for a server that is well, and short enough to find another within a lease.
  static constexpr absl::Duration kUsualWait = absl::Milliseconds(2500);

  static absl::StatusOr<std::unique_ptr<Connection>> Open(const DatabaseHost& host,
                                                          CallOff call_off);
  ~Connection();

  // One statement, which is prepared the first time. `sql` lasts as long as the program.
  absl::StatusOr<Rows> Run(const char* sql, std::initializer_list<Parameter> parameters = {},
                           absl::Duration most = kUsualWait);
  // Any number of statements, without parameters.
  absl::Status RunScript(const char* sql, absl::Duration most = kUsualWait);

  // Whether the last statement failed, or the connection has been called off.
  bool IsSpent() const { return has_failed_ || call_off_(); }

 private:
  Connection(pg_conn* connection, CallOff call_off);
  absl::Status Await(int events, absl::Duration deadline) const;
  absl::StatusOr<Rows> Finish(int is_sent, absl::Duration most);
  absl::Status Broken() const;

  pg_conn* const connection_;
  const CallOff call_off_;
  std::map<const char*, std::string> prepared_;
  std::string warning_;
  bool has_failed_ = false;
};

}  // namespace hearth::server
