// Finds residents by what someone types of their name or id.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "hearth/v1/resident.pb.h"

namespace hearth::server {

class NameSearch {
 public:
  static absl::StatusOr<NameSearch> For(const std::string& query);

  // Whether each word is part of the name or the id, whatever the letter case, accents and
  // apostrophes. An empty query finds everyone.
  bool Finds(const v1::Resident& resident) const;

 private:
  std::vector<std::string> words_;
};

}  // namespace hearth::server
