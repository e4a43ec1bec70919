#include "clients/dashboard/assets.h"

namespace hearth::clients {

std::optional<Asset> FindAsset(std::string_view path) {
  if (path == "/") path = "/index.html";
  for (const EmbeddedFile& file : EmbeddedFiles()) {
    if (file.path == path) return file.asset;
  }
  return std::nullopt;
}

}  // namespace hearth::clients
