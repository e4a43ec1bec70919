#include "server/records/people/details_book.h"

#include "base/status_macros.h"

namespace hearth::server {
namespace {

// Apart from the details, so that nothing which shows those can show this.
Key WayInKey(std::string_view resident) { return DetailsKey(resident).Add("way in"); }

}  // namespace

absl::StatusOr<v1::Details> DetailsBook::Get(std::string_view resident) const {
  v1::Details details;
  ASSIGN_OR_RETURN(const bool found, store_.Get(DetailsKey(resident), details));
  if (!found) {
    details.set_resident(std::string(resident));
    details.set_etag("0");
  }
  return details;
}

absl::StatusOr<std::string> DetailsBook::WayIn(std::string_view resident) const {
  ASSIGN_OR_RETURN(const std::optional<std::string> way_in, store_.Get(WayInKey(resident)));
  return way_in.value_or("");
}

absl::StatusOr<v1::Details> DetailsBook::Edit(const std::string& resident, const Change& change,
                                              const std::optional<std::string>& way_in) {
  const absl::MutexLock lock(&edit_mutex_);
  const auto hold = residents_.Hold();
  RETURN_IF_ERROR(residents_.Find(resident).status());
  ASSIGN_OR_RETURN(v1::Details details, Get(resident));
  const std::string etag = std::to_string(std::stoull(details.etag()) + 1);
  RETURN_IF_ERROR(change(details));
  details.set_etag(etag);
  Batch batch;
  if (way_in) {
    details.set_has_way_in(!way_in->empty());
    batch.Put(WayInKey(resident), *way_in);
  }
  batch.Put(DetailsKey(resident), details);
  RETURN_IF_ERROR(store_.Write(batch));
  return details;
}

void DetailsBook::StageErasure(std::string_view resident, Batch& batch) {
  batch.Delete(DetailsKey(resident));
  batch.Delete(WayInKey(resident));
}

}  // namespace hearth::server
