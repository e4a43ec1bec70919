#pragma once

#include <sys/types.h>

#include <filesystem>
#include <memory>
#include <utility>

#include "clients/cli/local_service.h"

namespace hearth {

// A private folder that is removed with this object, or with the process however it ends.
class TemporaryFolder {
 public:
  static absl::StatusOr<TemporaryFolder> Make();
  TemporaryFolder(TemporaryFolder&& other) noexcept
      : path_(std::move(other.path_)),
        remover_(std::exchange(other.remover_, 0)),
        pipe_(other.pipe_) {}
  ~TemporaryFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  TemporaryFolder(std::filesystem::path path, pid_t remover, int pipe)
      : path_(std::move(path)), remover_(remover), pipe_(pipe) {}

  std::filesystem::path path_;
  pid_t remover_;  // A child, which removes the folder once the pipe closes.
  int pipe_;
};

absl::StatusOr<std::unique_ptr<clients::LocalService>> StartLocalServer();

}  // namespace hearth
