// The safety checks that can be set, as a carer knows them.
#pragma once

#include <string>
#include <string_view>

#include "hearth/v1/resident.pb.h"

namespace hearth::alerting {

// As in v1::SafetyCheck.
struct CheckName {
  std::string_view kind;
  std::string_view title;
  std::string_view limit_of;
  bool limit_is_time_of_day = false;
};

// A kind that has no name is its own title.
CheckName NameOfCheck(std::string_view kind);

// What a carer calls any kind of alert: its check's title, or else its own words, as "Hub offline".
std::string TitleOfKind(std::string_view kind);

// Which checks are off or have fixed limits, a sentence for each. Empty if none is.
std::string SayChangedChecks(const v1::AlertSettings& settings);

}  // namespace hearth::alerting
