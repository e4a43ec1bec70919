// What a sensor's name says about it: "Fridge Door", "binary_sensor.living_room_motion". The server
// applies it to every sensor, and a client can tell beforehand what the server will make of a name.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "hearth/v1/resident.pb.h"

namespace hearth {

// Infers an empty room and an unspecified kind from the name, and gives a room that was set its
// canonical spelling ("living room" becomes "Lounge"). A room that cannot be inferred stays empty.
void CompleteSensor(v1::Sensor& sensor);

// The room that a file means by a location: Kitchen for "fridge-door", "Snug" for "Snug", and none
// for a code such as "M003".
std::string RoomOfLocation(std::string_view location);

// Whether a name says only what sort of sensor it is, as "PIR" does, and so tells none apart.
bool NamesOnlyAKind(std::string_view name);

// In lower case: "KitchenPIR_2" has the words kitchen, pir and 2.
std::vector<std::string> WordsOfName(std::string_view name);

}  // namespace hearth
