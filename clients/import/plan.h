// Joins the names in the files, the --home file and what the server holds into one list of
// residents, each with a zone and sensors. Nothing is written until Apply.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "clients/cli/client.h"
#include "clients/import/rows.h"

namespace hearth::clients {

struct PlannedSensor {
  // As it will be.
  v1::Sensor sensor;
  bool stored = false;
  bool changed = false;
  bool in_home_file = false;
  int64_t events = 0;
  int64_t activations = 0;
};

struct PlannedResident {
  // Without its sensors.
  v1::ImportedResident report;
  bool in_home_file = false;
  std::vector<PlannedSensor> sensors;
};

// Where a channel's events go.
struct Route {
  static constexpr uint16_t kHub = UINT16_MAX;

  uint32_t resident = 0;
  uint16_t sensor = kHub;
  // Of its local times.
  absl::TimeZone zone;
};

struct Plan {
  std::vector<PlannedResident> residents;
  // By file, then by channel.
  std::vector<std::vector<Route>> routes;
  std::set<std::string> notes;
  // What the --home file says, for its care calls and expectations.
  v1::Resident home;
};

struct PlanOptions {
  // Null if there is no server to ask.
  const Client* client = nullptr;
  std::optional<v1::Resident> home;
  std::string timezone;
  // The id of the stored resident whose files these are. Empty to go by what the files say.
  std::string into;
};

// A resident in a message: by name, or by id if they have none.
std::string SayResident(const v1::ImportedResident& resident);

absl::StatusOr<Plan> MakePlan(std::span<const FileRows> files, const PlanOptions& options);

// Creates and updates residents. One that has no events and no --home file is left out, and so is
// such a sensor.
absl::Status ApplyPlan(const Plan& plan, const Client& client);

}  // namespace hearth::clients
