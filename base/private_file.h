// Small files that hold secrets or must survive a crash.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace hearth {

// Replaces the file whole or not at all. It is on disk on return, and only its owner can read it.
absl::Status WritePrivateFile(const std::filesystem::path& path, std::string_view content);
// The same for a large file, which `fill` writes to a descriptor.
absl::Status WritePrivateFile(const std::filesystem::path& path,
                              const std::function<absl::Status(int file)>& fill);

// The content, without white space around it.
absl::StatusOr<std::string> ReadSmallFile(const std::filesystem::path& path);

// Makes the folder, for its owner alone, unless it exists.
absl::Status MakePrivateFolder(const std::filesystem::path& path);

}  // namespace hearth
