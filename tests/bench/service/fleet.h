// A large simulated fleet, on the morning after 28 weeks of history.
#pragma once

#include <filesystem>
#include <string>

#include "absl/status/status.h"

namespace hearth::bench {

// Fills a data folder with homes and their events up to the morning before, and then with the rest.
absl::Status LoadFleet(const std::filesystem::path& data_dir, int homes);
absl::Status AddLastDay(const std::filesystem::path& data_dir, int homes);
// Adds homes up to `homes`, each with the events and the derived data of one of the first `made`.
absl::Status CopyHomes(const std::filesystem::path& data_dir, int made, int homes);
// Lets RocksDB finish merging what was written in bulk.
absl::Status Settle(const std::filesystem::path& data_dir);

// Gives a running service such homes, with their history up to now.
absl::Status FillFleet(const std::string& address, const std::string& token, int homes, int weeks);

// Serves a data folder, with the clock `lead` seconds before the morning, until standard input
// ends. Prints the ports and the clock's offset once it is ready, and then the value of each gauge
// that a line of the input names.
absl::Status ServeFleet(const std::filesystem::path& data_dir, int lead,
                        const std::filesystem::path& config_file);

// Sends live events to all homes in turn, `rate` a second, until standard input ends. Prints the
// latencies before the morning and since.
absl::Status FeedFleet(const std::string& address, const std::string& token, int homes,
                       int64_t clock_offset_millis, double rate);

}  // namespace hearth::bench
