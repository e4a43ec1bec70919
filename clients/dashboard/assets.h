// The dashboard's files, which the build bundles into the program.
#pragma once

#include <optional>
#include <span>
#include <string_view>

namespace hearth::clients {

struct Asset {
  std::string_view content_type;
  std::string_view body;
  // Empty for what is not worth compressing.
  std::string_view gzipped;
  // Its name holds a hash of its body.
  bool never_changes = false;
};

// The file at a URL's path, such as "/" or "/icon.svg".
std::optional<Asset> FindAsset(std::string_view path);

struct EmbeddedFile {
  std::string_view path;
  Asset asset;
};

// Defined in the source that bundle.js writes.
std::span<const EmbeddedFile> EmbeddedFiles();

}  // namespace hearth::clients
