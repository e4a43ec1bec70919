#include "server/records/people/staff_book.h"

#include <string>
#include <utility>

#include "base/status_macros.h"

namespace hearth::server {
namespace {

Key MembersKey() { return Key(Table::kStaff).Add("member"); }
Key TeamsKey() { return Key(Table::kStaff).Add("team"); }

template <typename Records>
absl::Status LoadByName(const Store& store, const Key& prefix, Records& records) {
  const auto each = [&](std::string_view, std::string_view value) -> absl::StatusOr<bool> {
    typename Records::mapped_type record;
    RETURN_IF_ERROR(ParseStored(value, record));
    records[record.name()] = record;
    return true;
  };
  return store.Scan({prefix}, each);
}

template <typename Records>
void StageDifferences(const Key& prefix, const Records& before, Records& after, Batch& batch) {
  for (const auto& [name, record] : before) {
    if (!after.contains(name)) batch.Delete(Key(prefix).Add(name));
  }
  for (auto& [name, record] : after) {
    const auto old = before.find(name);
    const bool is_new = old == before.end();
    if (!is_new && old->second.SerializeAsString() == record.SerializeAsString()) continue;
    record.set_etag(std::to_string(is_new ? 1 : std::stoull(old->second.etag()) + 1));
    batch.Put(Key(prefix).Add(name), record);
  }
}

}  // namespace

absl::Status StaffBook::Load() {
  alerting::Staffing staffing;
  absl::Status status = LoadByName(store_, MembersKey(), staffing.staff);
  status.Update(LoadByName(store_, TeamsKey(), staffing.teams));
  Publish(std::move(staffing));
  return status;
}

std::shared_ptr<const alerting::Staffing> StaffBook::Now() const {
  const absl::ReaderMutexLock lock(&mutex_);
  return staffing_;
}

absl::StatusOr<std::shared_ptr<const alerting::Staffing>> StaffBook::Edit(const Change& change) {
  const absl::MutexLock lock(&edit_mutex_);
  const std::shared_ptr<const alerting::Staffing> before = Now();
  alerting::Staffing after = *before;
  RETURN_IF_ERROR(change(after));
  Batch batch;
  StageDifferences(MembersKey(), before->staff, after.staff, batch);
  StageDifferences(TeamsKey(), before->teams, after.teams, batch);
  RETURN_IF_ERROR(store_.Write(batch));
  return Publish(std::move(after));
}

std::shared_ptr<const alerting::Staffing> StaffBook::Publish(alerting::Staffing staffing) {
  const absl::MutexLock lock(&mutex_);
  return staffing_ = std::make_shared<alerting::Staffing>(std::move(staffing));
}

}  // namespace hearth::server
