#include "server/engine/delivery/family_ties.h"

#include <utility>

#include "absl/strings/ascii.h"
#include "alerting/routing/message_plan.h"
#include "base/status_macros.h"

namespace hearth::server {
namespace {

Key TiesKey(const std::string& resident) { return Key(Table::kOutbox).Add("tie").Add(resident); }
Key PartedKey() { return Key(Table::kOutbox).Add("parted"); }

absl::StatusOr<std::set<std::string>> HashesUnder(const Store& store, const Key& prefix) {
  std::set<std::string> hashes;
  RETURN_IF_ERROR(
      store.Scan({prefix}, [&](std::string_view, std::string_view hash) -> absl::StatusOr<bool> {
        hashes.emplace(hash);
        return true;
      }));
  return hashes;
}

std::string AddressOf(const alerting::Recipient& to) {
  if (!to.phone.empty()) return to.phone;
  return to.email.empty() ? to.endpoint.url + to.topic : absl::AsciiStrToLower(to.email);
}

bool IsAnyUnbarred(const std::string&, const std::string&, bool is_barred) { return !is_barred; }

}  // namespace

FamilyTies::FamilyTies(Store& store, const Residents& residents,
                       const alerting::DeliveryConfig& config)
    : store_(store), residents_(residents) {
  for (const auto& [route_name, route] : config.routes) {
    for (const std::string& name : route.Recipients()) {
      const alerting::Recipient& to = config.recipients.at(name);
      if (to.audience == alerting::Audience::kCarer) continue;
      const Hashes hashes = {alerting::MessageId("name/" + name),
                             alerting::MessageId("address/" + AddressOf(to))};
      for (const std::string& id : route.residents) families_[id].recipients[name] = hashes;
    }
  }
}

absl::Status FamilyTies::Load() {
  const absl::MutexLock lock(&mutex_);
  ASSIGN_OR_RETURN(parted_, HashesUnder(store_, PartedKey()));
  for (auto& [id, family] : families_) {
    ASSIGN_OR_RETURN(family.ties, HashesUnder(store_, TiesKey(id)));
  }
  return Tie(IsAnyUnbarred);
}

bool FamilyTies::IsBarred(const Hashes& recipient, const Family& family) const {
  for (const std::string& hash : recipient) {
    if (parted_.contains(hash) && !family.ties.contains(hash)) return true;
  }
  return false;
}

absl::Status FamilyTies::Tie(const Chosen& chosen) {
  Batch batch;
  std::vector<std::pair<Family*, std::string>> added;
  for (auto& [id, family] : families_) {
    if (!residents_.Find(id).ok()) continue;
    for (const auto& [name, hashes] : family.recipients) {
      if (!chosen(id, name, IsBarred(hashes, family))) continue;
      for (const std::string& hash : hashes) {
        if (family.ties.contains(hash)) continue;
        batch.Put(TiesKey(id).Add(hash), hash);
        added.emplace_back(&family, hash);
      }
    }
  }
  RETURN_IF_ERROR(store_.Write(batch));
  for (const auto& [family, hash] : added) family->ties.insert(hash);
  return absl::OkStatus();
}

absl::Status FamilyTies::TieNewResidents() {
  const absl::MutexLock lock(&mutex_);
  const uint64_t version = residents_.version();
  return std::exchange(tied_version_, version) == version ? absl::OkStatus() : Tie(IsAnyUnbarred);
}

absl::StatusOr<alerting::Names> FamilyTies::Confirm(const alerting::Route& route,
                                                    const std::string& resident) {
  const alerting::Names on_route = route.Recipients();
  alerting::Names freed;
  const absl::MutexLock lock(&mutex_);
  RETURN_IF_ERROR(residents_.Find(resident).status());
  RETURN_IF_ERROR(Tie([&](const std::string& id, const std::string& name, bool is_barred) {
    return is_barred && id == resident && on_route.contains(name) && freed.insert(name).second;
  }));
  return freed;
}

absl::Status FamilyTies::Erase(const std::string& resident, Batch& batch) {
  const absl::MutexLock lock(&mutex_);
  // Someone who has two relatives goes on hearing of the other.
  RETURN_IF_ERROR(Tie(IsAnyUnbarred));
  // The stored ties include those of earlier configs.
  ASSIGN_OR_RETURN(std::set<std::string> parted, HashesUnder(store_, TiesKey(resident)));
  for (const std::string& hash : parted) batch.Delete(TiesKey(resident).Add(hash));
  const auto family = families_.find(resident);
  if (family != families_.end()) {
    for (const auto& [name, hashes] : family->second.recipients) {
      parted.insert(hashes.begin(), hashes.end());
    }
  }
  for (const std::string& hash : parted) batch.Put(PartedKey().Add(hash), hash);
  RETURN_IF_ERROR(store_.Write(batch));
  parted_.merge(parted);
  if (family != families_.end()) family->second.ties.clear();
  return absl::OkStatus();
}

alerting::Names FamilyTies::BarredFrom(const std::string& resident) const {
  alerting::Names barred;
  const absl::ReaderMutexLock lock(&mutex_);
  const auto family = families_.find(resident);
  if (family == families_.end()) return barred;
  for (const auto& [name, hashes] : family->second.recipients) {
    if (IsBarred(hashes, family->second)) barred.insert(name);
  }
  return barred;
}

}  // namespace hearth::server
