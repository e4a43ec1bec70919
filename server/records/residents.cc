#include "server/records/residents.h"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>

#include "base/status_macros.h"
#include "base/times.h"
#include "server/records/scope.h"
#include "server/records/validation.h"
#include "server/storage/roster.h"

namespace hearth::server {
namespace {

constexpr size_t kRememberedChanges = 4096;

absl::StatusOr<HomePtr> MakeHome(v1::Resident resident, bool is_damaged = false) {
  ASSIGN_OR_RETURN(const absl::TimeZone zone, LoadZone(resident.timezone()));
  IndexedHome home{{std::move(resident), zone}};
  home.is_damaged = is_damaged;
  for (int place = 0; place < home.resident.sensors_size(); ++place) {
    home.sensor_places[home.resident.sensors(place).name()] = place;
  }
  return std::make_shared<const IndexedHome>(std::move(home));
}

absl::Status UnknownResident(std::string_view id) {
  if (id.empty()) return absl::InvalidArgumentError("no resident is named");
  return absl::NotFoundError(fmt::format("unknown resident \"{:.200}\"", id));
}

}  // namespace

absl::StatusOr<HomePtr> Edited(const Home& home, const ResidentEdit& edit) {
  v1::Resident resident = home.resident;
  RETURN_IF_ERROR(edit(resident));
  resident.set_etag(std::to_string(std::stoull(home.resident.etag()) + 1));
  RETURN_IF_ERROR(CheckResident(resident, home.resident));
  return MakeHome(std::move(resident));
}

absl::Status Residents::Load() {
  const absl::Status status =
      store_.Scan({Key(Table::kResident)},
                  [&](std::string_view, std::string_view value) -> absl::StatusOr<bool> {
                    v1::Resident resident;
                    RETURN_IF_ERROR(ParseStored(value, resident));
                    ASSIGN_OR_RETURN(const HomePtr home, MakeHome(std::move(resident)));
                    Publish(home->resident.id(), home);
                    return true;
                  });
  return absl::IsDataLoss(status) ? LoadByRoster() : status;
}

absl::StatusOr<HomePtr> Residents::LoadOne(const std::string& id) {
  v1::Resident resident;
  ASSIGN_OR_RETURN(const bool found, store_.Get(Key(Table::kResident).Add(id), resident));
  if (!found) return UnknownResident(id);
  ASSIGN_OR_RETURN(HomePtr home, MakeHome(std::move(resident)));
  Publish(id, home);
  return home;
}

absl::Status Residents::LoadByRoster() {
  const auto each = [&](std::string_view, std::string_view value) -> absl::StatusOr<bool> {
    v1::Resident entry;
    RETURN_IF_ERROR(ParseStored(value, entry));
    v1::Resident record;
    const absl::StatusOr<bool> found = store_.Get(Key(Table::kResident).Add(entry.id()), record);
    if (!absl::IsDataLoss(found.status())) RETURN_IF_ERROR(found.status());
    const bool is_whole = found.value_or(false);
    ASSIGN_OR_RETURN(const HomePtr home, MakeHome(is_whole ? record : entry, !is_whole));
    Publish(entry.id(), home);
    return true;
  };
  return store_.Scan({RosterOfResidents()}, each);
}

absl::StatusOr<HomePtr> Residents::Find(std::string_view id) const {
  const absl::ReaderMutexLock lock(&homes_mutex_);
  const auto found = hashed_homes_.find(absl::string_view(id.data(), id.size()));
  if (found == hashed_homes_.end()) return UnknownResident(id);
  if (found->second->is_damaged)
    return absl::DataLossError("the resident's stored record is damaged");
  return found->second;
}

absl::StatusOr<HomePtr> Residents::FindFor(const v1::Token& caller, std::string_view id) const {
  absl::StatusOr<HomePtr> home = Find(id);
  if (home.ok() && !Sees(caller, (*home)->resident)) return UnknownResident(id);
  if (absl::IsDataLoss(home.status()) && !Sees(caller, FindListed(id)->resident))
    return UnknownResident(id);
  return home;
}

HomePtr Residents::FindListed(std::string_view id) const {
  const absl::ReaderMutexLock lock(&homes_mutex_);
  const auto found = homes_.find(id);
  return found == homes_.end() ? nullptr : found->second;
}

std::vector<HomePtr> Residents::List() const {
  const absl::ReaderMutexLock lock(&homes_mutex_);
  std::vector<HomePtr> homes;
  homes.reserve(homes_.size());
  for (const auto& [id, home] : homes_) homes.push_back(home);
  return homes;
}

Residents::Changes Residents::ChangesSince(uint64_t version) const {
  const absl::ReaderMutexLock lock(&homes_mutex_);
  const uint64_t count = version_ - version;
  if (count > changed_.size()) return {version_, /*is_everyone=*/true, homes_};
  Changes changes{version_, /*is_everyone=*/false};
  for (auto id = changed_.end() - static_cast<ptrdiff_t>(count); id != changed_.end(); ++id) {
    const auto found = homes_.find(*id);
    changes.homes[*id] = found == homes_.end() ? nullptr : found->second;
  }
  return changes;
}

std::vector<HomePtr> Residents::ListFor(const v1::Token& caller, std::string_view after,
                                        size_t limit) const {
  const absl::ReaderMutexLock lock(&homes_mutex_);
  std::vector<HomePtr> homes;
  for (auto it = homes_.upper_bound(after); it != homes_.end() && homes.size() < limit; ++it) {
    if (Sees(caller, it->second->resident)) homes.push_back(it->second);
  }
  return homes;
}

std::map<std::string, int> Residents::CountByTeam() const {
  const absl::ReaderMutexLock lock(&homes_mutex_);
  std::map<std::string, int> teams;
  for (const auto& [team, zones] : counts_) {
    for (const auto& [zone, count] : zones) teams[team] += count;
  }
  return teams;
}

std::map<std::string, std::string> Residents::CommonestZones() const {
  const absl::ReaderMutexLock lock(&homes_mutex_);
  std::map<std::string, std::string> commonest;
  for (const auto& [team, zones] : counts_) {
    commonest[team] =
        std::ranges::max_element(zones, {}, [](const auto& zone) { return zone.second; })->first;
  }
  return commonest;
}

absl::StatusOr<HomePtr> Residents::Create(v1::Resident resident) {
  resident.set_etag("1");
  RETURN_IF_ERROR(CheckResident(resident, {}));
  ASSIGN_OR_RETURN(HomePtr home, MakeHome(std::move(resident)));
  const absl::MutexLock lock(&edit_mutex_);
  if (FindListed(home->resident.id())) {
    return absl::AlreadyExistsError(
        fmt::format("there is a resident \"{}\" already", home->resident.id()));
  }
  Batch batch;
  // Another node may not have learned yet that someone who had this id was erased.
  batch.Outdate({.resident = home->resident.id()});
  RETURN_IF_ERROR(Save(home, batch));
  return home;
}

absl::Status Residents::Erase(const std::string& id,
                              const std::function<absl::Status(Batch&)>& commit) {
  const absl::MutexLock lock(&edit_mutex_);
  ASSIGN_OR_RETURN(const HomePtr home, Find(id));
  Publish(id, nullptr);
  {
    const std::lock_guard holds_are_over(erasure_mutex_);
  }
  Batch batch;
  batch.Delete(Key(Table::kResident).Add(id));
  batch.Delete(RosterOfResidents().Add(id));
  batch.Outdate({.resident = id, .is_erasure = true});
  absl::Status status = commit(batch);
  if (!status.ok()) Publish(id, home);
  return status;
}

absl::Status Residents::Save(const HomePtr& home, Batch& batch) {
  batch.Put(Key(Table::kResident).Add(home->resident.id()), home->resident);
  PutOnRoster(home->resident, batch);
  RETURN_IF_ERROR(store_.Write(batch));
  Publish(home->resident.id(), home);
  return absl::OkStatus();
}

void Residents::Publish(const std::string& id, const HomePtr& home) {
  const absl::MutexLock lock(&homes_mutex_);
  if (const auto old = homes_.find(id); old != homes_.end()) {
    const v1::Resident& was = old->second->resident;
    auto& zones = counts_[was.team()];
    if (--zones[was.timezone()] == 0) zones.erase(was.timezone());
    if (zones.empty()) counts_.erase(was.team());
  }
  if (home) {
    ++counts_[home->resident.team()][home->resident.timezone()];
    homes_[id] = hashed_homes_[id] = home;
  } else {
    homes_.erase(id);
    hashed_homes_.erase(id);
  }
  changed_.push_back(id);
  if (changed_.size() > kRememberedChanges) changed_.pop_front();
  ++version_;
}

}  // namespace hearth::server
