#include "base/private_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <fstream>
#include <sstream>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "base/status_macros.h"

namespace hearth {

absl::Status WritePrivateFile(const std::filesystem::path& path, std::string_view content) {
  return WritePrivateFile(path, [&](int file) {
    for (ssize_t written = 0; !content.empty(); content.remove_prefix(written)) {
      written = write(file, content.data(), content.size());
      if (written < 0) return absl::ErrnoToStatus(errno, "cannot write " + path.string());
    }
    return absl::OkStatus();
  });
}

absl::Status WritePrivateFile(const std::filesystem::path& path,
                              const std::function<absl::Status(int file)>& fill) {
  std::string draft = path.string() + ".XXXXXX";
  const int file = mkstemp(draft.data());
  const int folder = open((path.parent_path() / ".").c_str(), O_RDONLY | O_DIRECTORY);
  const absl::Cleanup close_both = [&] {
    close(file);
    close(folder);
    unlink(draft.c_str());
  };
  const auto failure = [&] { return absl::ErrnoToStatus(errno, "cannot write " + path.string()); };
  if (file < 0 || folder < 0) return failure();
  RETURN_IF_ERROR(fill(file));
  if (fsync(file) != 0 || rename(draft.c_str(), path.c_str()) != 0 || fsync(folder) != 0) {
    return failure();
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string> ReadSmallFile(const std::filesystem::path& path) {
  const std::ifstream file(path);
  if (!file) return absl::ErrnoToStatus(errno, "cannot read " + path.string());
  std::ostringstream content;
  content << file.rdbuf();
  return std::string(absl::StripAsciiWhitespace(content.str()));
}

absl::Status MakePrivateFolder(const std::filesystem::path& path) {
  std::error_code error;
  if (std::filesystem::create_directories(path, error)) {
    std::filesystem::permissions(path, std::filesystem::perms::owner_all, error);
  }
  if (error) return absl::ErrnoToStatus(error.value(), "cannot make the folder " + path.string());
  return absl::OkStatus();
}

}  // namespace hearth
