#include "server/storage/postgres/reading.h"

#include <algorithm>

#include "base/status_macros.h"

namespace hearth::server {
namespace {

constexpr int kLongestPage = 1024;
// A page grows until it is this large. A day of one home's events may be several megabytes.
constexpr size_t kBytesWorthAPage = 1 << 20;

constexpr char kReadForwards[] = R"(
SELECT key, string_agg(value, '' ORDER BY part) FROM hearth.records
WHERE key >= $1 AND key < $2 AND (SELECT hearth.has_commit($4))
GROUP BY key ORDER BY key LIMIT $3)";

constexpr char kReadBackwards[] = R"(
SELECT key, string_agg(value, '' ORDER BY part) FROM hearth.records
WHERE key >= $1 AND key < $2 AND (SELECT hearth.has_commit($4))
GROUP BY key ORDER BY key DESC LIMIT $3)";

}  // namespace

absl::StatusOr<Rows> ReadPage(Connection& connection, int64_t known, const KeySpan& span,
                              int most) {
  return connection.Run(span.backwards ? kReadBackwards : kReadForwards,
                        {span.from, span.past, most, known}, kWaitToRead);
}

absl::StatusOr<bool> VisitPage(const Rows& page, const Store::Visitor& visit) {
  for (int row = 0; row < page.size(); ++row) {
    ASSIGN_OR_RETURN(const bool more, visit(page.Bytes(row, 0), page.Bytes(row, 1)));
    if (!more) return false;
  }
  return true;
}

absl::Status ReadSpan(Connection& connection, int64_t known, KeySpan span,
                      const Store::Visitor& visit) {
  for (int most = kFirstPage;;) {
    ASSIGN_OR_RETURN(const Rows page, ReadPage(connection, known, span, most));
    ASSIGN_OR_RETURN(const bool more, VisitPage(page, visit));
    if (!more || page.size() < most) return absl::OkStatus();
    const std::string_view last = page.Bytes(most - 1, 0);
    if (span.backwards) {
      span.past = last;
    } else {
      span.from = KeySpan::After(last);
    }
    size_t bytes = 0;
    for (int row = 0; row < most; ++row) bytes += page.Bytes(row, 1).size();
    most = bytes < kBytesWorthAPage ? std::min(4 * most, kLongestPage)
                                    : std::max(most / 2, kFirstPage);
  }
}

absl::Status InSnapshot(Connection& connection, const std::function<absl::Status()>& read) {
  RETURN_IF_ERROR(connection.RunScript("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"));
  absl::Status status = read();
  // What was read stands even if this fails, and the connection is then spent.
  if (!connection.IsSpent()) connection.RunScript("COMMIT").IgnoreError();
  return status;
}

}  // namespace hearth::server
