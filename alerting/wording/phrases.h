// Times, lengths and sensors, as a carer would say them.
#pragma once

#include <string>
#include <string_view>

#include "hearth/v1/alert.pb.h"
#include "home/devices/home.h"

namespace hearth::alerting {

// "14:05 on Tue 4 Jun", on the home's clock.
std::string SayTime(const Home& home, absl::Time time);
// "09:30", from hours after midnight.
std::string SayClock(double hours);
// "45 minutes", "2 h 40 min", "14 hours" or "3 days".
std::string SayLength(absl::Duration length);
// "No movement for 3 hours, since 14:05 on Tue 4 Jun." An alert that has a `since` starts with
// this.
std::string SayLasting(std::string_view what, const Home& home, absl::Time since, absl::Time now);
// Makes the length in an alert's latest summary that of `now`, if its episode lasts.
void BringUpToDate(absl::Time now, v1::Alert& alert);
// Their id, if they have no other name.
std::string ShownName(const v1::Resident& resident);
// The name in quotes, and the room unless the name says it.
std::string SaySensor(const v1::Sensor& sensor);

// What an alert says was seen, without what to make of it.
std::string FirstSentence(const std::string& summary);

}  // namespace hearth::alerting
