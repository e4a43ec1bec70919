// Strict reading of a TOML file: a value of the wrong type, or a key that nothing asks for, is a
// mistake with a line.
//
//   ASSIGN_OR_RETURN(ConfigSection file, ConfigSection::Open(path));
//   const std::string url = file.Text("url");
//   RETURN_IF_ERROR(file.Finish());
//
// After a mistake, reading goes on with empty values, so that callers need not check each one.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace hearth::server {

class ConfigSection {
 public:
  static absl::StatusOr<ConfigSection> Open(const std::filesystem::path& file);

  // The last part of the table's heading.
  const std::string& name() const;
  bool Has(std::string_view key) const;
  // Whether `key` or `key`_file is there.
  bool HasSecret(std::string_view key) const;

  // Empty only if the key is absent. One line.
  std::string Text(std::string_view key);
  // From `key`, or from the file that `key`_file names.
  std::string Secret(std::string_view key);
  // A file that can be read. A relative path starts from the config file's folder.
  std::string Path(std::string_view key);
  // One text, or a list of at least one.
  std::vector<std::string> List(std::string_view key);
  std::optional<bool> Flag(std::string_view key);
  std::optional<int64_t> Integer(std::string_view key);
  std::optional<ConfigSection> Table(std::string_view key);
  // The tables [key.NAME].
  std::vector<ConfigSection> Tables(std::string_view key);

  // Notes a mistake at the line of `key` or `key`_file, or else of the table's heading.
  void Refuse(std::string_view key, std::string_view problem);
  // The file's first mistake so far.
  absl::Status Mistake() const;
  // The same, but a key that has not been asked for comes first: a misspelling causes other
  // mistakes.
  absl::Status Finish() const;

 private:
  struct State;
  explicit ConfigSection(std::shared_ptr<State> state) : state_(std::move(state)) {}
  std::shared_ptr<State> state_;
};

}  // namespace hearth::server
