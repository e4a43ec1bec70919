#include "server/records/people/conclusions_book.h"

#include <utility>

#include "base/status_macros.h"
#include "base/times.h"

namespace hearth::server {
namespace {

Key PeriodKey(std::string_view resident, absl::CivilDay first, absl::CivilDay last) {
  return ConclusionsKey(resident).Add(last).Add(first);
}

}  // namespace

absl::StatusOr<std::vector<v1::Conclusions>> StoredConclusions(const Store& store,
                                                               std::string_view resident,
                                                               size_t limit) {
  std::vector<v1::Conclusions> found;
  const auto each = [&](std::string_view, std::string_view value) -> absl::StatusOr<bool> {
    v1::Conclusions conclusions;
    RETURN_IF_ERROR(ParseStored(value, conclusions));
    if (!conclusions.text().empty()) found.push_back(std::move(conclusions));
    return found.size() < limit;
  };
  RETURN_IF_ERROR(store.Scan({.prefix = ConclusionsKey(resident), .backwards = true}, each));
  return found;
}

absl::StatusOr<v1::Conclusions> ConclusionsBook::Get(std::string_view resident,
                                                     absl::CivilDay first,
                                                     absl::CivilDay last) const {
  v1::Conclusions conclusions;
  ASSIGN_OR_RETURN(const bool found, store_.Get(PeriodKey(resident, first, last), conclusions));
  if (!found) {
    conclusions.set_start_date(FormatDate(first));
    conclusions.set_end_date(FormatDate(last));
    conclusions.set_etag("0");
  }
  return conclusions;
}

absl::StatusOr<v1::Conclusions> ConclusionsBook::Edit(
    std::string_view resident, absl::CivilDay first, absl::CivilDay last,
    const std::function<absl::Status(v1::Conclusions&)>& change) {
  const absl::MutexLock lock(&edit_mutex_);
  const auto hold = residents_.Hold();
  RETURN_IF_ERROR(residents_.Find(resident).status());
  ASSIGN_OR_RETURN(v1::Conclusions conclusions, Get(resident, first, last));
  RETURN_IF_ERROR(change(conclusions));
  conclusions.set_etag(std::to_string(std::stoull(conclusions.etag()) + 1));
  Batch batch;
  batch.Put(PeriodKey(resident, first, last), conclusions);
  RETURN_IF_ERROR(store_.Write(batch));
  return conclusions;
}

}  // namespace hearth::server
