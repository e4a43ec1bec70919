#include "home/devices/sensor_list.h"

#include <gmock/gmock.h>
#include <google/protobuf/text_format.h>
#include <gtest/gtest.h>

#include "base/times.h"
#include "home/devices/earlier_sensors.h"
#include "home/devices/readings.h"
#include "home/devices/roles.h"
#include "home/devices/successors.h"

namespace hearth {
namespace {

using ::testing::ElementsAre;

const absl::Time kEditTime = absl::FromUnixSeconds(1'700'000'000);

template <typename Message = v1::Resident>
Message FromText(const std::string& text) {
  Message message;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &message)) << text;
  return message;
}

absl::Status Edit(v1::Resident& resident, const std::string& sensor) {
  return EditSensors(FromText("sensors {" + sensor + "}"), kEditTime, resident);
}

void Hear(v1::Resident& resident, const std::string& name, const std::string& device = "") {
  RegisterSensor(name, FromText<v1::DeviceDescription>(device), resident);
}

std::vector<std::string> Listed(const v1::Resident& resident) {
  std::vector<std::string> listed;
  for (const v1::Sensor& sensor : resident.sensors()) {
    listed.push_back(std::string(RoleWord(RoleOf(sensor))) + "@" + sensor.room() +
                     (sensor.retired() ? " retired" : ""));
  }
  return listed;
}

TEST(SensorList, ARoomThatAPersonTakesAwayStaysAwayAndTheKindStays) {
  v1::Resident resident;
  Hear(resident, "Kitchen 1");
  Hear(resident, "Garden PIR");
  ASSERT_TRUE(Edit(resident, "name: 'Kitchen 1' room_origin: ORIGIN_PERSON").ok());
  ASSERT_TRUE(Edit(resident, "name: 'Garden PIR' room_origin: ORIGIN_PERSON").ok());
  Hear(resident, "Kitchen 1", "room: 'Kitchen'");
  ASSERT_TRUE(EditSensors(v1::Resident(resident), kEditTime, resident).ok());
  EXPECT_THAT(Listed(resident), ElementsAre("motion@", "outdoors@"));
  ASSERT_TRUE(Edit(resident, "name: 'Kitchen 1' room: 'Garden'").ok());
  EXPECT_EQ(Listed(resident)[0], "outdoors@Garden");
}

TEST(SensorList, ARoomHasOneSpellingWhoeverNamesIt) {
  v1::Resident resident;
  Hear(resident, "M001");
  ASSERT_TRUE(Edit(resident, "name: 'M002' room: 'sewing Corner'").ok());
  ASSERT_TRUE(Edit(resident, "name: 'M001' room: 'Sewing corner'").ok());
  Hear(resident, "M003", "room: 'SEWING  CORNER'");
  EXPECT_THAT(Listed(resident), ::testing::Each("motion@sewing Corner"));
  v1::Resident respelled = resident;
  for (v1::Sensor& sensor : *respelled.mutable_sensors()) sensor.set_room("Sewing corner");
  ASSERT_TRUE(EditSensors(respelled, kEditTime, resident).ok());
  EXPECT_THAT(Listed(resident), ::testing::Each("motion@Sewing corner"));
}

TEST(SensorList, WhatIsOnlySentBackStaysOpenToTheHubAndWhatIsChangedDoesNot) {
  v1::Resident resident;
  Hear(resident, "Kitchen 1");
  Hear(resident, "Kitchen radar");
  v1::Resident read = resident;
  read.mutable_sensors(1)->set_kind(v1::SENSOR_KIND_CONTACT);
  ASSERT_TRUE(EditSensors(read, kEditTime, resident).ok());
  Hear(resident, "Kitchen 1", "classes: 'smoke' room: 'Hall'");
  Hear(resident, "Kitchen radar", "classes: 'smoke' room: 'Hall'");
  EXPECT_THAT(Listed(resident), ElementsAre("smoke@Hallway", "contact@Hallway"));
}

TEST(SensorList, AKindNeedsADetailThatGoesWithIt) {
  v1::Resident resident;
  EXPECT_TRUE(Edit(resident, "name: 'Hall smoke' kind: SENSOR_KIND_HAZARD").ok());
  EXPECT_THAT(Listed(resident), ElementsAre("smoke@Hallway"));
  for (const char* wrong : {"kind: SENSOR_KIND_HAZARD", "detail: SENSOR_DETAIL_BED", "kind: 99",
                            "kind: SENSOR_KIND_CONTACT detail: SENSOR_DETAIL_GAS"}) {
    v1::Resident other;
    EXPECT_FALSE(Edit(other, std::string("name: 'x' ") + wrong).ok()) << wrong;
  }
}

TEST(SensorList, ATestIsBoundedAndCanBeEnded) {
  v1::Resident resident;
  const auto test_for = [&](const std::string& name, int64_t seconds) {
    const std::string end = std::to_string(absl::ToUnixSeconds(kEditTime) + seconds);
    return Edit(resident, "name: '" + name + "' test_end_time { seconds: " + end + " }").ok();
  };
  ASSERT_TRUE(test_for("Pendant", 600));
  EXPECT_FALSE(IsUnderTest(resident.sensors(0), kEditTime - absl::Seconds(1)));
  EXPECT_TRUE(IsUnderTest(resident.sensors(0), kEditTime));
  EXPECT_FALSE(IsUnderTest(resident.sensors(0), kEditTime + absl::Seconds(600)));
  ASSERT_TRUE(test_for("Pendant", -5));
  EXPECT_FALSE(IsUnderTest(resident.sensors(0), kEditTime));
  EXPECT_FALSE(test_for("Pendant", 5 * 3600));
  EXPECT_FALSE(test_for("Kitchen", 600));
}

TEST(SensorList, ARenameIsFollowedByHardwareId) {
  const std::string button = "classes: 'action' hardware_id: '0x1'";
  const std::string motion = "classes: 'occupancy' hardware_id: '0x2'";
  v1::Resident resident;
  Hear(resident, "a", button);
  ASSERT_TRUE(Edit(resident, "name: 'a' room: 'Study' kind: SENSOR_KIND_CALL_BUTTON").ok());
  Hear(resident, "b", button);
  Hear(resident, "Kitchen", motion);
  Hear(resident, "0x2", motion);
  EXPECT_THAT(Listed(resident), ElementsAre("call-button@Study retired", "call-button@Study",
                                            "motion@Kitchen retired", "motion@Kitchen"));
  // One goes back to its first name, and the other is moved.
  Hear(resident, "a", button);
  Hear(resident, "Bedroom", motion);
  // Another part of the same device succeeds nothing.
  Hear(resident, "Bedroom air", "classes: 'temperature' hardware_id: '0x2'");
  EXPECT_THAT(Listed(resident), ElementsAre("call-button@Study", "call-button@Study retired",
                                            "motion@Kitchen retired", "motion@Kitchen retired",
                                            "motion@Bedroom", "temperature@Bedroom"));
}

TEST(Successors, OneThatStartsAsAnotherStopsIsOfferedUntilAccepted) {
  v1::Resident resident;
  for (const char* name : {"Hall", "Bathroom", "Attic", "0x77", "Lounge"}) Hear(resident, name);
  const auto day = [](double days) { return kEditTime + absl::Hours(24) * days; };
  const std::vector<TimeHeard> heard = {{day(0), day(31), 3000},
                                        {day(0), day(29), 900},
                                        {day(0), day(29.4), 4},  // Only seldom used.
                                        {day(29.5), day(31), 40},
                                        {day(29.1), day(31), 40}};  // In another room.
  const std::optional<int> none;
  EXPECT_THAT(LikelyPredecessors(resident, heard), ElementsAre(none, none, none, 1, none));
  EXPECT_FALSE(Edit(resident, "name: '0x77' replaces: 'nothing'").ok());
  ASSERT_TRUE(Edit(resident, "name: '0x77' replaces: 'Bathroom'").ok());
  EXPECT_EQ(Listed(resident)[1], "motion@Bathroom retired");
  EXPECT_EQ(Listed(resident)[3], "motion@Bathroom");
  EXPECT_THAT(LikelyPredecessors(resident, heard), ::testing::Each(none));
}

TEST(EarlierSensors, OnlyWhatWasInferredIsDecidedAnew) {
  v1::Resident resident = FromText(R"(
      sensors { name: 'Pendant' room: 'Pendant' kind: SENSOR_KIND_MOTION }
      sensors { name: 'Lounge Heater' room: 'Lounge' kind: SENSOR_KIND_MOTION }
      sensors { name: 'M004' room: 'Garden' kind: SENSOR_KIND_MOTION }
      sensors { name: 'Outside Motion' kind: SENSOR_KIND_MOTION }
      sensors { name: 'Kitchen Gizmo' room: 'Kitchen' kind: SENSOR_KIND_MOTION }
      sensors { name: 'Kettle' room: 'Study' kind: SENSOR_KIND_MOTION }
      sensors { name: 'D001' room: 'Entrance' kind: SENSOR_KIND_OUTSIDE_DOOR }
      sensors { name: 'Cooker' room: 'Kitchen' kind: SENSOR_KIND_CONTACT }
      sensors { name: 'Rauchmelder' })");
  UpgradeSensors(resident);
  const std::vector<std::string> upgraded = Listed(resident);
  EXPECT_THAT(upgraded, ElementsAre("call-button@", "automatic-appliance@Lounge", "outdoors@Garden",
                                    "outdoors@Garden", "motion@Kitchen", "motion@Study",
                                    "outside-door@Entrance", "contact@Kitchen", "smoke@"));
  ASSERT_TRUE(EditSensors(v1::Resident(resident), kEditTime, resident).ok());
  EXPECT_EQ(Listed(resident), upgraded);
  Hear(resident, "Kitchen Gizmo", "classes: 'gas'");
  EXPECT_EQ(Listed(resident)[4], "gas@Kitchen");
}

TEST(Readings, EveryPlaceOnTheScaleIsItsOwnNumbers) {
  for (uint32_t place = 0; place < kPlacesOnScale; ++place) {
    ASSERT_EQ(PlaceOnScale(NumberAtPlace(place)), place);
  }
  for (const auto& [number, kept] : {std::pair{21.54, 21.5},
                                     {-3.26, -3.3},
                                     {149.97, 150},
                                     {2204, 2200},
                                     {-327.68, -50},
                                     {1e300, 50'000}}) {
    EXPECT_EQ(NumberAtPlace(PlaceOnScale(number)), kept);
  }
  EXPECT_EQ(InStandardUnit(68, "°F"), 20);
  EXPECT_EQ(InStandardUnit(2.5, "kW"), 2500);
  EXPECT_EQ(InStandardUnit(2.5, "kWh"), std::nullopt);
}

}  // namespace
}  // namespace hearth
