// The alerts that a call button or a hazard alarm raises. Only a person can end one.
#pragma once

#include <algorithm>
#include <string_view>

#include "hearth/v1/resident.pb.h"

namespace hearth::alerting {

struct AlarmKind {
  // Of the device. A call button has none.
  v1::SensorDetail detail;
  std::string_view kind;
  // "The {device} ... {did} at 14:05. {advice}"
  std::string_view device;
  std::string_view did;
  std::string_view advice;
};

inline constexpr AlarmKind kAlarmKinds[] = {
    {.detail = v1::SENSOR_DETAIL_UNSPECIFIED,
     .kind = "CALL_BUTTON_PRESSED",
     .device = "call button",
     .did = "was pressed",
     .advice = "Call now, and get help to the home if there is no answer."},
    {.detail = v1::SENSOR_DETAIL_FALL,
     .kind = "FALL_DETECTED",
     .device = "fall detector",
     .did = "reported a fall",
     .advice = "Call now, and get help to the home if there is no answer."},
    {.detail = v1::SENSOR_DETAIL_SMOKE,
     .kind = "SMOKE_ALARM",
     .device = "smoke alarm",
     .did = "went off",
     .advice = "Call the emergency services unless you know that there is no fire."},
    {.detail = v1::SENSOR_DETAIL_CARBON_MONOXIDE,
     .kind = "CARBON_MONOXIDE_ALARM",
     .device = "carbon monoxide alarm",
     .did = "went off",
     .advice = "Anyone in the home needs fresh air now. Call the emergency services."},
    {.detail = v1::SENSOR_DETAIL_GAS,
     .kind = "GAS_ALARM",
     .device = "gas alarm",
     .did = "went off",
     .advice = "Anyone in the home should leave it now. Call the gas emergency line."},
    {.detail = v1::SENSOR_DETAIL_WATER,
     .kind = "WATER_LEAK",
     .device = "leak sensor",
     .did = "found water",
     .advice = "Call now: a tap may be running, and the floor may be slippery."},
};

// The resident's own answer when they were asked, which counts as their call button would.
inline constexpr std::string_view kHelpRequested = "HELP_REQUESTED";

inline bool IsAlarmKind(std::string_view kind) {
  return kind == kHelpRequested ||
         std::ranges::find(kAlarmKinds, kind, &AlarmKind::kind) != std::end(kAlarmKinds);
}

}  // namespace hearth::alerting
