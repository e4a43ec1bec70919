// The spreadsheet of residents and their contacts, from bytes to requests.
#include <cstdint>
#include <set>

#include "clients/people/sheet.h"
#include "tests/fuzz/require.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using hearth::Require;
  const auto sheet = hearth::clients::ReadResidentSheet(
      {.name = "residents.csv",
       .bytes = std::string_view(reinterpret_cast<const char*>(data), size)});
  if (!sheet.ok()) {
    Require(!sheet.status().message().empty(), "an error names its cause");
    return 0;
  }
  Require(!sheet->residents.empty() || !sheet->faults.empty(), "an empty sheet is refused");
  std::set<std::string> ids;
  for (const auto& [line, request] : sheet->residents) {
    Require(line > 1 && !request.resident().empty(), "a resident has an id, under the header");
    Require(ids.insert(request.resident()).second, "a resident is listed once");
    Require(hearth::v1::SetUpResidentRequest().ParseFromString(request.SerializeAsString()),
            "a request is UTF-8");
    for (const auto& contact : request.contacts()) {
      Require(!contact.name().empty(), "a contact has a name");
    }
  }
  return 0;
}
