// What a sensor's name says about it: "Fridge Door", "binary_sensor.living_room_motion".
#pragma once

#include "hearth/v1/resident.pb.h"

namespace hearth::server {

// Infers an empty room and an unspecified kind from the name, and gives a room that was set its
// canonical spelling ("living room" becomes "Lounge"). A room that cannot be inferred stays empty.
void CompleteSensor(v1::Sensor& sensor);

}  // namespace hearth::server
