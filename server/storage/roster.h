// The roster says a little of each resident and each alert, apart from their own records. So when
// one of those is damaged, it is still known who is touched, and who must be told.
#pragma once

#include <cstdint>

#include "hearth/v1/resident.pb.h"
#include "server/storage/batch.h"

namespace hearth::server {

// Under the resident's id, a Resident with few of its fields.
inline Key RosterOfResidents() { return Key(Table::kRoster).Add("resident"); }
// Under the alert's number, its resident's id.
inline Key RosterOfAlerts() { return Key(Table::kRoster).Add("alert"); }

inline void PutOnRoster(const v1::Resident& resident, Batch& batch) {
  v1::Resident entry;
  entry.set_id(resident.id());
  entry.set_display_name(resident.display_name());
  entry.set_timezone(resident.timezone());
  entry.set_team(resident.team());
  entry.set_monitoring(resident.monitoring());
  if (resident.has_monitoring_start_time()) {
    *entry.mutable_monitoring_start_time() = resident.monitoring_start_time();
  }
  entry.set_etag(resident.etag());
  if (!resident.consents().empty()) *entry.add_consents() = *resident.consents().rbegin();
  batch.Put(RosterOfResidents().Add(resident.id()), entry);
}

}  // namespace hearth::server
