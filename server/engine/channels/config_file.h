// Reads the operator's config file. ops/hearth.toml describes every key.
#pragma once

#include <filesystem>

#include "absl/status/statusor.h"
#include "alerting/routing/config.h"

namespace hearth::server {

// An error starts with "FILE:LINE: ", and never quotes a secret.
absl::StatusOr<alerting::DeliveryConfig> LoadDeliveryConfig(const std::filesystem::path& file);

}  // namespace hearth::server
