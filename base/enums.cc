#include "base/enums.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"

namespace hearth {
namespace {

std::string AsEnumWord(std::string_view text) {
  return absl::AsciiStrToLower(
      absl::StrReplaceAll({text.data(), text.size()}, {{"_", " "}, {"-", " "}}));
}

}  // namespace

std::string EnumWord(const google::protobuf::EnumDescriptor* type, int value) {
  const google::protobuf::EnumValueDescriptor* found = type->FindValueByNumber(value);
  if (value == 0 || found == nullptr) return "";
  // `buf lint` has every enum start with PREFIX_UNSPECIFIED.
  const size_t prefix = type->value(0)->name().rfind('_') + 1;
  return AsEnumWord(found->name().substr(prefix));
}

int EnumValue(const google::protobuf::EnumDescriptor* type, std::string_view word) {
  const std::string wanted = AsEnumWord(word);
  for (int i = 0; i < type->value_count(); ++i) {
    if (EnumWord(type, type->value(i)->number()) == wanted) return type->value(i)->number();
  }
  return 0;
}

}  // namespace hearth
