#include "main/config.h"

#include <fmt/core.h>

#include "server/engine/channels/config_file.h"

namespace hearth {

clients::Command ConfigCheckCommand() {
  return {"config check",
          "Read a config file as the service would, and say what is wrong with it",
          clients::Needs::kNothing,
          {{"FILE", "Such as /etc/hearth/hearth.toml"}},
          [](const clients::Invocation& invocation) -> absl::Status {
            ASSIGN_OR_RETURN(const auto config,
                             server::LoadDeliveryConfig(invocation.arguments.Text("FILE")));
            fmt::print("The file is valid. Recipients: {}. Routes: {}. Nothing was sent.\n",
                       config.recipients.size(), config.routes.size());
            return absl::OkStatus();
          }};
}

}  // namespace hearth
