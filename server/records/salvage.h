// Checks a store that no Hearth is using, and copies what is left of a damaged one. Neither changes
// it. Each works in `scratch`, an empty folder.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace hearth::server {

struct DamageReport {
  std::vector<std::string> faults;  // Of the files. None if the store is whole.
  std::vector<std::string> losses;  // Of records, in a person's words.
  // A revocation may be among the losses, so a salvage leaves out every token.
  bool tokens_in_doubt = false;
  // The same for the end of a relative's access, or of the consent that it rests on.
  bool relatives_in_doubt = false;
};

absl::StatusOr<DamageReport> VerifyStore(const std::filesystem::path& directory,
                                         const std::filesystem::path& scratch);

// The new store appears in `into`, where there must be none, only when it is complete.
absl::StatusOr<DamageReport> SalvageStore(const std::filesystem::path& directory,
                                          const std::filesystem::path& scratch,
                                          const std::filesystem::path& into);

}  // namespace hearth::server
