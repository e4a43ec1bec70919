// Between options and the fields of a record that a command edits.
#pragma once

#include <string>
#include <string_view>

#include "clients/cli/command.h"
#include "google/protobuf/repeated_field.h"

namespace hearth::clients {

using NameList = google::protobuf::RepeatedPtrField<std::string>;

// Each sets the field if the option was given, and returns whether it was. "" empties it.
bool TakeOption(const Arguments& arguments, std::string_view option, std::string* field);
bool TakeOption(const Arguments& arguments, std::string_view option, NameList* field);

// With commas.
std::string Listed(const NameList& names);

}  // namespace hearth::clients
