// A device's role and room, from what its hub says of it and from its name. Files, bridges, the
// hook and gRPC all come through here, so a client can tell beforehand what the server will decide.
//
//   v1::Sensor sensor;
//   sensor.set_name("Küche Multi");
//   sensor.mutable_device()->add_classes("motion");
//   CompleteSensor(sensor);  // Motion, in the Kitchen.
#pragma once

#include <string>
#include <string_view>

#include "hearth/v1/resident.pb.h"

namespace hearth {

// The values of DeviceDescription.hub.
inline constexpr std::string_view kHubHomeAssistant = "home-assistant";
inline constexpr std::string_view kHubZigbee2Mqtt = "zigbee2mqtt";
inline constexpr std::string_view kHubZWave = "z-wave";
inline constexpr std::string_view kHubSmartThings = "smartthings";
inline constexpr std::string_view kHubHubitat = "hubitat";
inline constexpr std::string_view kHubShelly = "shelly";

// Whether a room or a role is Hearth's own inference, which it may revise.
inline bool WasInferred(v1::Origin origin) {
  return origin == v1::ORIGIN_HUB || origin == v1::ORIGIN_NAME || origin == v1::ORIGIN_PREDECESSOR;
}

// Decides the room and the role anew, except what a person chose: anything that is set with no
// origin beside it. A device is given only a role that there is evidence for,
// and otherwise its kind stays unspecified. A person's room is respelled: "living room" is
// "Lounge".
void CompleteSensor(v1::Sensor& sensor);

// Whether a description adds to what the hub has said of the sensor before.
bool IsNews(const v1::DeviceDescription& device, const v1::Sensor& sensor);

// Takes in what a hub says of the device, and completes the sensor. What it leaves out stays as it
// was. Returns whether that was news.
bool DescribeSensor(const v1::DeviceDescription& device, v1::Sensor& sensor);

// The room that a file or a hub means by a location: Kitchen for "fridge-door", "Atelier" for
// "Atelier", and none for a code such as "M003" or a device such as "Pendant".
std::string RoomOfLocation(std::string_view location);

// Whether a room is the Garden, or anywhere else outside.
bool IsOutdoors(std::string_view room);

// Whether a name says only what sort of sensor it is, as "PIR" does, and so tells none apart.
bool NamesOnlyAKind(std::string_view name);

}  // namespace hearth
