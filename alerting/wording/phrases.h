// Times, lengths and sensors, as a carer would say them.
#pragma once

#include <string>

#include "home/devices/home.h"

namespace hearth::alerting {

// "14:05 on Tue 4 Jun", on the home's clock.
std::string SayTime(const Home& home, absl::Time time);
// "09:30", from hours after midnight.
std::string SayClock(double hours);
// "45 minutes", "2 h 40 min", "14 hours" or "3 days".
std::string SayLength(absl::Duration length);
// The name in quotes, and the room unless the name says it.
std::string SaySensor(const v1::Sensor& sensor);

}  // namespace hearth::alerting
