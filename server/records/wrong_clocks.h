#pragma once

#include <map>
#include <string_view>

#include "base/times.h"
#include "hearth/v1/resident.pb.h"

namespace hearth::server {

// A hub whose clock is out by no more than this is taken at its word.
inline constexpr absl::Duration kClockTolerance = absl::Minutes(5);

// By sender, the corrections that hold for the home's hubs whose clocks are wrong now.
inline std::map<std::string_view, const v1::ClockCorrection*> WrongClocks(
    const v1::Resident& resident) {
  std::map<std::string_view, const v1::ClockCorrection*> wrong;
  for (const v1::ClockCorrection& correction : resident.clock_corrections()) {
    wrong[correction.sender()] = &correction;
    if (FromProto(correction.shift()) == absl::ZeroDuration()) wrong.erase(correction.sender());
  }
  return wrong;
}

}  // namespace hearth::server
