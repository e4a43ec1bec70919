// Reads a spreadsheet of residents and their contacts. docs/people.md describes its columns.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "clients/import/text.h"
#include "hearth/v1/set_up.pb.h"

namespace hearth::clients {

struct ListedResident {
  int64_t line = 0;  // The first that names them.
  v1::SetUpResidentRequest request;
};

struct ResidentSheet {
  std::vector<ListedResident> residents;
  std::vector<std::string> unused_columns;
  // Of rows that were left out.
  std::vector<std::string> faults;
};

absl::StatusOr<ResidentSheet> ReadResidentSheet(Input input);

}  // namespace hearth::clients
