#include "server/residents/residents.h"

#include <fmt/core.h>

#include "proto/status_macros.h"
#include "proto/times.h"
#include "server/residents/validation.h"

namespace hearth::server {
namespace {

absl::StatusOr<HomePtr> MakeHome(v1::Resident resident) {
  ASSIGN_OR_RETURN(const absl::TimeZone zone, LoadZone(resident.timezone()));
  return std::make_shared<const alerting::Home>(std::move(resident), zone);
}

}  // namespace

absl::Status Residents::Load() {
  return store_.Scan({Key(Table::kResident)},
                     [&](std::string_view, std::string_view value) -> absl::StatusOr<bool> {
                       v1::Resident resident;
                       RETURN_IF_ERROR(ParseStored(value, resident));
                       ASSIGN_OR_RETURN(const HomePtr home, MakeHome(std::move(resident)));
                       homes_[home->resident.id()] = home;
                       return true;
                     });
}

absl::StatusOr<HomePtr> Residents::Find(std::string_view id) const {
  const std::shared_lock lock(homes_mutex_);
  if (const auto found = homes_.find(id); found != homes_.end()) return found->second;
  if (id.empty()) return absl::InvalidArgumentError("no resident is named");
  return absl::NotFoundError(fmt::format("unknown resident \"{}\"", id));
}

std::vector<HomePtr> Residents::List(std::string_view after, size_t limit) const {
  const std::shared_lock lock(homes_mutex_);
  std::vector<HomePtr> homes;
  for (auto it = homes_.upper_bound(after); it != homes_.end() && homes.size() < limit; ++it) {
    homes.push_back(it->second);
  }
  return homes;
}

absl::StatusOr<HomePtr> Residents::Create(v1::Resident resident) {
  resident.set_etag("1");
  RETURN_IF_ERROR(CheckResident(resident));
  ASSIGN_OR_RETURN(HomePtr home, MakeHome(std::move(resident)));
  const std::lock_guard lock(edit_mutex_);
  if (homes_.contains(home->resident.id())) {
    return absl::AlreadyExistsError(
        fmt::format("there is a resident \"{}\" already", home->resident.id()));
  }
  Batch batch;
  RETURN_IF_ERROR(Save(home, batch));
  return home;
}

absl::StatusOr<HomePtr> Residents::Update(std::string_view id,
                                          const std::function<absl::Status(v1::Resident&)>& edit) {
  const std::lock_guard lock(edit_mutex_);
  ASSIGN_OR_RETURN(const HomePtr before, Find(id));
  v1::Resident resident = before->resident;
  RETURN_IF_ERROR(edit(resident));
  resident.set_etag(std::to_string(std::stoull(before->resident.etag()) + 1));
  RETURN_IF_ERROR(CheckResident(resident));
  ASSIGN_OR_RETURN(HomePtr after, MakeHome(std::move(resident)));
  RETURN_IF_ERROR(writer_(*before, *after, [&](Batch& batch) { return Save(after, batch); }));
  return after;
}

absl::Status Residents::Save(const HomePtr& home, Batch& batch) {
  batch.Put(Key(Table::kResident).Add(home->resident.id()), home->resident);
  RETURN_IF_ERROR(store_.Write(batch));
  const std::lock_guard lock(homes_mutex_);
  homes_[home->resident.id()] = home;
  ++version_;
  return absl::OkStatus();
}

}  // namespace hearth::server
