#include "clients/commands/given_options.h"

#include "absl/strings/str_join.h"

namespace hearth::clients {

bool TakeOption(const Arguments& arguments, std::string_view option, std::string* field) {
  if (arguments.Has(option)) *field = arguments.Text(option);
  return arguments.Has(option);
}

bool TakeOption(const Arguments& arguments, std::string_view option, NameList* field) {
  if (!arguments.Has(option)) return false;
  std::vector<std::string> values = arguments.List(option);
  std::erase(values, "");
  field->Assign(values.begin(), values.end());
  return true;
}

std::string Listed(const NameList& names) { return absl::StrJoin(names, ", "); }

}  // namespace hearth::clients
