#include "home/devices/sensor_names.h"

#include <gtest/gtest.h>

namespace hearth {
namespace {

v1::Sensor Completed(const std::string& name, const std::string& room = "") {
  v1::Sensor sensor;
  sensor.set_name(name);
  sensor.set_room(room);
  CompleteSensor(sensor);
  return sensor;
}

TEST(SensorNames, InferRoomAndKind) {
  const struct {
    std::string name;
    std::string room;
    v1::SensorKind kind;
  } cases[] = {
      {"fridge-door", "Kitchen", v1::SENSOR_KIND_CONTACT},
      {"Fridge Door", "Kitchen", v1::SENSOR_KIND_CONTACT},
      {"front-door", "Entrance", v1::SENSOR_KIND_OUTSIDE_DOOR},
      {"Kitchen Back Door", "Entrance", v1::SENSOR_KIND_OUTSIDE_DOOR},
      {"OutsideDoor", "Entrance", v1::SENSOR_KIND_OUTSIDE_DOOR},
      {"MAINDOOR_MAGNETIC_ENTRANCE", "Entrance", v1::SENSOR_KIND_OUTSIDE_DOOR},
      {"front_door_motion", "Entrance", v1::SENSOR_KIND_MOTION},
      {"binary_sensor.living_room_motion", "Lounge", v1::SENSOR_KIND_MOTION},
      {"DOOR_PIR_LIVING", "Lounge", v1::SENSOR_KIND_MOTION},
      {"Hall-Bedroom door", "Bedroom", v1::SENSOR_KIND_CONTACT},
      {"bedroom_tv_plug", "Bedroom", v1::SENSOR_KIND_CONTACT},
      {"KitchenAStove", "Kitchen", v1::SENSOR_KIND_MOTION},
      {"M003", "", v1::SENSOR_KIND_MOTION},
      {"D031", "", v1::SENSOR_KIND_CONTACT},
      {"marshall", "", v1::SENSOR_KIND_UNSPECIFIED},
  };
  for (const auto& [name, room, kind] : cases) {
    EXPECT_EQ(Completed(name).room(), room) << name;
    EXPECT_EQ(Completed(name).kind(), kind) << name;
  }
}

TEST(SensorNames, ARoomThatWasSetIsOnlyRespelled) {
  EXPECT_EQ(Completed("kitchen", "living room").room(), "Lounge");
  EXPECT_EQ(Completed("M1", "DINING_ROOM").room(), "Dining Room");
  EXPECT_EQ(Completed("M1", "Guest Bedroom").room(), "Guest Bedroom");
  EXPECT_EQ(Completed("M1", "?").room(), "?");
}

TEST(SensorNames, AnyLocationButACodeIsARoom) {
  EXPECT_EQ(RoomOfLocation("fridge-door"), "Kitchen");
  for (const char* room : {"Snug", "Room 2", "Küche", "台所"})
    EXPECT_EQ(RoomOfLocation(room), room);
  for (const char* code : {"M003", "MA013", "24", "sensor_12", "PIR 3", "0x00158d0001abcdef", ""}) {
    EXPECT_EQ(RoomOfLocation(code), "") << code;
  }
}

}  // namespace
}  // namespace hearth
