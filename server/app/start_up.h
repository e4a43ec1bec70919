// What a server needs from its options before it opens a store.
#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "alerting/routing/config.h"
#include "alerting/watch/pause_model.h"
#include "server/app/server.h"

namespace hearth::server {

// Checks the options that name no file, and makes the data folder. Refuses a folder of a node with
// a database as one without, and the other way round: either would start with no resident.
absl::Status PrepareDataFolder(const Server::Options& options, bool has_database);

absl::StatusOr<alerting::GeneralModels> LoadSafetyModels(std::span<const std::string> files);

absl::StatusOr<alerting::DeliveryConfig> ReadConfig(const Server::Options& options);

}  // namespace hearth::server
