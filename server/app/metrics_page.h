// The page that Prometheus scrapes.
#pragma once

#include <filesystem>
#include <string>

#include "server/derived/sightings.h"

namespace hearth::server {

// Brings the gauges that describe the present state up to date, and writes out every metric.
absl::StatusOr<std::string> MetricsPage(Backend& backend, const Sightings& sightings,
                                        const std::filesystem::path& data_dir);

}  // namespace hearth::server
