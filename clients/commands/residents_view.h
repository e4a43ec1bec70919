// Looking residents up, and printing them and their alerts in their homes' local time.
#pragma once

#include <map>
#include <span>
#include <string>

#include "clients/cli/command.h"
#include "hearth/v1/alert.pb.h"
#include "hearth/v1/resident.pb.h"

namespace hearth::clients {

inline const Option kResidentArgument = {"RESIDENT", "The resident's id"};

absl::StatusOr<v1::Resident> FetchResident(const Client& client, const std::string& id);
absl::StatusOr<v1::ListResidentsResponse> FetchAllResidents(const Client& client);

// UTC if this machine does not know the zone.
absl::TimeZone ZoneNamed(const std::string& name);

// Remembers each resident's zone. The fleet's is UTC.
class Zones {
 public:
  explicit Zones(Client client) : client_(std::move(client)) {}
  absl::TimeZone Of(const std::string& resident);
  // "2019-06-30 08:05 BST"
  std::string Format(const google::protobuf::Timestamp& time, const std::string& resident);

 private:
  Client client_;
  std::map<std::string, absl::TimeZone> zones_;
};

// As JSON or for a person.
absl::Status PrintResident(const Invocation& invocation,
                           const absl::StatusOr<v1::Resident>& resident);

void PrintAlerts(Zones& zones, const google::protobuf::RepeatedPtrField<v1::Alert>& alerts);

}  // namespace hearth::clients
