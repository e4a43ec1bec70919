#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>

#include "clients/cli/local_service.h"

namespace hearth {

// A private folder that is removed with this object, or with the process however it ends.
class TemporaryFolder {
 public:
  static absl::StatusOr<TemporaryFolder> Make();

  const std::filesystem::path& path() const { return path_; }

 private:
  TemporaryFolder(std::filesystem::path path, FILE* remover)
      : path_(std::move(path)), remover_(remover, pclose) {}

  std::filesystem::path path_;
  std::unique_ptr<FILE, int (*)(FILE*)> remover_;
};

absl::StatusOr<std::unique_ptr<clients::LocalService>> StartLocalServer();

}  // namespace hearth
