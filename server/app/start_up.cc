#include "server/app/start_up.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/json.h"
#include "base/private_file.h"
#include "base/status_macros.h"
#include "server/app/data_folder.h"
#include "server/engine/channels/config_file.h"
#include "server/engine/privacy/retention.h"

namespace hearth::server {
namespace {

// A folder that was there already is left as it is if it holds other people's things, since the
// store and the token are private themselves.
absl::Status MakeDataFolder(const std::filesystem::path& path) {
  RETURN_IF_ERROR(MakePrivateFolder(path));
  std::error_code error;
  if (std::ranges::all_of(std::filesystem::directory_iterator(path, error), [](const auto& entry) {
        const std::filesystem::path name = entry.path().filename();
        return name == kStoreFolder || name == kDerivedFolder || name == kAdminTokenFile;
      })) {
    std::filesystem::permissions(path, std::filesystem::perms::owner_all, error);
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status PrepareDataFolder(const Server::Options& options, bool has_database) {
  if (options.keep_days != 0 && options.keep_days < kFewestKeptDays) {
    return absl::InvalidArgumentError(
        fmt::format("keep at least {} days, which the baselines need", kFewestKeptDays));
  }
  const std::string folder = options.data_dir;
  std::error_code ignored;
  const bool has_store = std::filesystem::exists(options.data_dir / kStoreFolder, ignored);
  if (has_database && has_store) {
    return absl::FailedPreconditionError(
        fmt::format("{0} holds a store of its own. Move it with `hearth store move --data-dir {0} "
                    "--database ... --to database`, or use another folder",
                    folder));
  }
  if (!has_database && !has_store &&
      std::filesystem::exists(options.data_dir / kDerivedFolder, ignored)) {
    return absl::FailedPreconditionError(
        fmt::format("{} belongs to a node whose record is in a database; give --database", folder));
  }
  return MakeDataFolder(options.data_dir);
}

absl::StatusOr<alerting::GeneralModels> LoadSafetyModels(std::span<const std::string> files) {
  alerting::GeneralModels general;
  for (const std::string& file : files) {
    ASSIGN_OR_RETURN(const std::string text, ReadSmallFile(file));
    v1::SafetyModel model;
    if (!FromJson(text, model).ok() || !general.Add(std::move(model))) {
      return absl::InvalidArgumentError(fmt::format(
          "{} is not a safety model of this version; make one with `hearth safety fit`", file));
    }
  }
  return general;
}

absl::StatusOr<alerting::DeliveryConfig> ReadConfig(const Server::Options& options) {
  if (options.config_file.empty()) return alerting::DeliveryConfig();
  return LoadDeliveryConfig(options.config_file);
}

}  // namespace hearth::server
