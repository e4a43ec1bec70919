// Reads all that is left of a damaged store, and says what is not.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "server/storage/store.h"

namespace hearth::server {

struct Survey {
  // Keys from `from`, up to but not including `past`, may be missing or out of date.
  struct Gap {
    bool Touches(const Key& prefix) const;

    std::string from;
    std::string past;
  };

  bool HasGapIn(const Key& prefix) const;

  std::vector<std::string> faults;  // What is wrong with the files, in words. None if all is well.
  std::vector<Gap> gaps;
  // Writes may be lost whose keys are not known, as with a damaged log.
  bool has_unknown_losses = false;
};

// Visits every record that can be read, but no derived one, and none of them twice. It changes
// nothing in `directory`, which no Hearth may be using, and works in the empty folder `scratch`.
absl::StatusOr<Survey> ReadWhatIsLeft(const std::filesystem::path& directory,
                                      const std::filesystem::path& scratch,
                                      const Store::Visitor& visit);

}  // namespace hearth::server
