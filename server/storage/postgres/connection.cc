#include "server/storage/postgres/connection.h"

#include <libpq-fe.h>
#include <poll.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/status_macros.h"

namespace hearth::server {
namespace {

constexpr absl::Duration kWaitToConnect = absl::Seconds(2);
constexpr int kMillisBetweenLooks = 50;
constexpr int kBinary = 1;
constexpr int kByteaOid = 17;

void AddBigEndian(uint64_t number, int size, std::string& bytes) {
  while (size-- > 0) bytes.push_back(static_cast<char>(number >> (8 * size)));
}

// Not the detail, which may quote a record.
std::string FieldOf(const PGresult* result, int field) {
  const char* text = PQresultErrorField(result, field);
  return text != nullptr ? text : "";
}

absl::StatusCode CodeOf(std::string_view state) {
  if (state == "HE001") return absl::StatusCode::kAborted;  // See schema.h.
  if (state == "XX001" || state == "XX002") return absl::StatusCode::kDataLoss;
  // The connection, a change of role, a deadlock, resources, a lock, the operator, the system.
  constexpr std::array kPassing = {"08", "25", "40", "53", "55", "57", "58", "HE"};
  const bool passes = std::ranges::any_of(kPassing, [&](auto k) { return state.starts_with(k); });
  return passes ? absl::StatusCode::kUnavailable : absl::StatusCode::kInternal;
}

}  // namespace

absl::Duration Uptime() {
  timespec now{};
  clock_gettime(CLOCK_BOOTTIME, &now);
  return absl::DurationFromTimespec(now);
}

Parameter::Parameter(int64_t number) { AddBigEndian(number, 8, bytes); }

Parameter::Parameter(std::span<const std::string_view> values) {
  // One dimension, no nulls, the type, the length, the first index.
  for (const size_t field : std::array<size_t, 5>{1, 0, kByteaOid, values.size(), 1}) {
    AddBigEndian(field, 4, bytes);
  }
  for (const std::string_view value : values) {
    AddBigEndian(value.size(), 4, bytes);
    bytes += value;
  }
}

Rows::Rows(PGresult* result) : result_(result, PQclear) {}

int Rows::size() const { return PQntuples(result_.get()); }

std::string_view Rows::Bytes(int row, int column) const {
  return {PQgetvalue(result_.get(), row, column),
          static_cast<size_t>(PQgetlength(result_.get(), row, column))};
}

int64_t Rows::Number(int row, int column) const {
  uint64_t number = 0;
  for (const char byte : Bytes(row, column)) {
    number = number << 8 | static_cast<unsigned char>(byte);
  }
  return static_cast<int64_t>(number);
}

Connection::Connection(PGconn* connection, CallOff call_off)
    : connection_(connection), call_off_(std::move(call_off)) {}

// Never a cancel: that would make a commit which waits for a replica report success.
Connection::~Connection() { PQfinish(connection_); }

absl::StatusOr<std::unique_ptr<Connection>> Connection::Open(const DatabaseHost& host,
                                                             CallOff call_off) {
  std::vector<const char*> keywords;
  std::vector<const char*> values;
  for (const auto& [keyword, value] : host) {
    keywords.push_back(keyword.c_str());
    values.push_back(value.c_str());
  }
  keywords.push_back(nullptr);
  values.push_back(nullptr);
  PGconn* const raw = PQconnectStartParams(keywords.data(), values.data(), /*expand_dbname=*/0);
  std::unique_ptr<Connection> opened(new Connection(raw, std::move(call_off)));
  if (PQstatus(raw) == CONNECTION_BAD) return opened->Broken();
  PQsetNoticeReceiver(
      raw,
      [](void* warning, const PGresult* notice) {
        if (FieldOf(notice, PG_DIAG_SEVERITY_NONLOCALIZED) != "WARNING") return;
        *static_cast<std::string*>(warning) = FieldOf(notice, PG_DIAG_MESSAGE_PRIMARY);
      },
      &opened->warning_);

  const absl::Duration deadline = Uptime() + kWaitToConnect;
  for (auto state = PGRES_POLLING_WRITING; state != PGRES_POLLING_OK; state = PQconnectPoll(raw)) {
    if (state == PGRES_POLLING_FAILED) return opened->Broken();
    RETURN_IF_ERROR(opened->Await(state == PGRES_POLLING_READING ? POLLIN : POLLOUT, deadline));
  }
  if (PQsetnonblocking(raw, 1) != 0) return opened->Broken();
  opened->warning_.clear();
  return opened;
}

absl::Status Connection::Broken() const {
  return absl::UnavailableError(absl::StrJoin(
      absl::StrSplit(PQerrorMessage(connection_), absl::ByAnyChar(" \t\n"), absl::SkipEmpty()),
      " "));
}

absl::Status Connection::Await(int events, absl::Duration deadline) const {
  pollfd socket = {.fd = PQsocket(connection_), .events = static_cast<int16_t>(events)};
  while (poll(&socket, 1, kMillisBetweenLooks) <= 0) {
    if (call_off_() || Uptime() > deadline) {
      return absl::UnavailableError(std::string("no answer in time from ") + PQhost(connection_) +
                                    ", port " + PQport(connection_));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<Rows> Connection::Finish(int is_sent, absl::Duration most) {
  const absl::Duration deadline = Uptime() + most;
  if (std::exchange(has_failed_, true) || is_sent == 0) return Broken();
  std::optional<Rows> last;
  for (;;) {
    const int unsent = PQflush(connection_);
    if (unsent < 0) return Broken();
    if (unsent > 0 || PQisBusy(connection_) != 0) {
      RETURN_IF_ERROR(Await(unsent > 0 ? POLLIN | POLLOUT : POLLIN, deadline));
      if (PQconsumeInput(connection_) == 0) return Broken();
      continue;
    }
    PGresult* const result = PQgetResult(connection_);
    if (result == nullptr) break;
    last.emplace(result);
    if (PQresultStatus(result) != PGRES_FATAL_ERROR) continue;
    const std::string state = FieldOf(result, PG_DIAG_SQLSTATE);
    if (state.empty()) return Broken();
    return absl::Status(CodeOf(state), FieldOf(result, PG_DIAG_MESSAGE_PRIMARY));
  }
  // A warning is all that shows that somebody cancelled a commit's wait for its replica.
  if (!warning_.empty()) return absl::UnavailableError(warning_);
  if (!last) return Broken();
  has_failed_ = false;
  return *std::move(last);
}

absl::StatusOr<Rows> Connection::Run(const char* sql, std::initializer_list<Parameter> parameters,
                                     absl::Duration most) {
  const auto [name, is_new] = prepared_.try_emplace(sql, std::to_string(prepared_.size()));
  if (is_new) {
    RETURN_IF_ERROR(
        Finish(PQsendPrepare(connection_, name->second.c_str(), sql, 0, nullptr), most).status());
  }
  std::vector<const char*> values;
  std::vector<int> lengths;
  for (const Parameter& parameter : parameters) {
    values.push_back(parameter.bytes.data());
    lengths.push_back(static_cast<int>(parameter.bytes.size()));
  }
  const std::vector<int> formats(values.size(), kBinary);
  return Finish(
      PQsendQueryPrepared(connection_, name->second.c_str(), static_cast<int>(values.size()),
                          values.data(), lengths.data(), formats.data(), kBinary),
      most);
}

absl::Status Connection::RunScript(const char* sql, absl::Duration most) {
  return Finish(PQsendQuery(connection_, sql), most).status();
}

}  // namespace hearth::server
