// The commands about how people are reached.
#pragma once

#include <string>
#include <vector>

#include "clients/cli/command.h"
#include "google/protobuf/repeated_field.h"

namespace hearth::clients {

Command SheetCommand();
std::vector<Command> ContactCommands();
std::vector<Command> StaffCommands();
std::vector<Command> RotaCommands();

using NameList = google::protobuf::RepeatedPtrField<std::string>;

// Each sets the field if the option was given, and returns whether it was. "" empties it.
bool TakeOption(const Arguments& arguments, std::string_view option, std::string* field);
bool TakeOption(const Arguments& arguments, std::string_view option, NameList* field);

// With commas.
std::string Listed(const NameList& names);

}  // namespace hearth::clients
