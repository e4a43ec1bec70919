#pragma once

#include <filesystem>

#include "absl/status/status.h"

namespace hearth::bench {

// Makes a fleet in a new data folder, restarts its server, and prints how long a month's figures
// take.
absl::Status TimeFigures(const std::filesystem::path& data_dir, int homes);

}  // namespace hearth::bench
