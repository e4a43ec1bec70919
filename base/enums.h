// Enum values as the words that people read and type.
#pragma once

#include <string>
#include <string_view>

#include "google/protobuf/descriptor.h"

namespace hearth {

// "false alarm" for ALERT_OUTCOME_FALSE_ALARM. Zero, and an unknown value, is the empty word.
std::string EnumWord(const google::protobuf::EnumDescriptor* type, int value);

// The reverse, in any letter case and with hyphens for spaces too. Zero for an unknown word.
int EnumValue(const google::protobuf::EnumDescriptor* type, std::string_view word);

}  // namespace hearth
