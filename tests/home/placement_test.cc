#include "home/devices/placement.h"

#include <gtest/gtest.h>

#include <map>

#include "absl/strings/str_split.h"
#include "home/devices/roles.h"
#include "home/devices/vocabulary_table.h"
#include "home/devices/witnesses.h"

namespace hearth {
namespace {

v1::Sensor Completed(const std::string& name, const std::string& room = "") {
  v1::Sensor sensor;
  sensor.set_name(name);
  sensor.set_room(room);
  CompleteSensor(sensor);
  return sensor;
}

v1::Sensor Described(const std::string& name, std::string_view hub,
                     const std::vector<std::string>& classes, const std::string& room = "") {
  v1::DeviceDescription device;
  device.set_hub(std::string(hub));
  device.set_room(room);
  for (const std::string& word : classes) device.add_classes(word);
  v1::Sensor sensor = Completed(name);
  DescribeSensor(device, sensor);
  return sensor;
}

std::string Placed(const v1::Sensor& sensor) {
  return std::string(RoleWord(RoleOf(sensor))) + "@" + sensor.room();
}

TEST(Placement, ANameGivesRoleAndRoom) {
  const std::map<std::string, std::vector<std::string>> names = {
      {"motion@Kitchen",
       {"kitchen", "Kitchen Sensor 2", "KitchenAStove", "bewegungsmelder_kueche_belegung",
        "Küchenbewegungsmelder", "mouvement_cuisine_occupation", "COOKTOP_PIR",
        "kitchen_sensor_home_security_motion_detection", "kitchen_motion_sensor_ias_zone",
        "kitchen_smoke_detector_occupancy"}},
      {"motion@Lounge", {"binary_sensor.living_room_motion", "DOOR_PIR_LIVING", "Séjour"}},
      {"motion@Bathroom", {"bedroom_ensuite_motion", "Détecteur mouvement salle de bains"}},
      {"motion@Bedroom", {"Bed PIR", "Mum's bedroom", "Schlafzimmer", "bed room"}},
      {"motion@Hallway", {"Flur", "hall_light_motion", "upstairs landing"}},
      {"motion@Entrance", {"entryway_motion"}},
      {"motion@", {"M003", "lumi_lumi_sensor_motion_aq2_iaszone"}},
      {"presence@Bedroom", {"bedroom_presence", "Präsenzmelder Schlafzimmer", "Bedroom FP2"}},
      {"contact@Kitchen", {"fridge-door", "Fridge", "Küchenfenster", "Oven door"}},
      {"contact@Bedroom", {"Hall-Bedroom door", "porte chambre"}},
      {"contact@Bathroom", {"ToiletFlush", "Badezimmertür"}},
      {"contact@", {"D031"}},
      {"outside-door@Entrance",
       {"front-door", "Kitchen Back Door", "OutsideDoor", "MAINDOOR_MAGNETIC_ENTRANCE",
        "haustuer_tuer", "haustur", "porte_entree_ouverture", "Porte d'entrée", "Terrassentür",
        "patio_door_contact", "front_door_access_control_window_door_is_open"}},
      {"outdoors@Garden",
       {"Garden", "Outside Motion", "driveway_motion", "porch_motion", "doorbell_motion",
        "shed_door", "back_garden_motion", "Bewegung Außen", "Mouvement jardin", "Side gate"}},
      {"bed@Bedroom",
       {"bed_occupancy", "BED_PRESSURE_BEDROOM", "Bett", "Bed sensor", "In bed",
        "binary_sensor.withings_in_bed"}},
      {"chair@Lounge", {"SEAT_PRESSURE_LIVING", "Armchair mat"}},
      {"hand-appliance@Kitchen", {"Kettle", "switch.wasserkocher", "microwave_power"}},
      {"hand-appliance@Bedroom", {"bedroom_tv_plug"}},
      {"cooker@Kitchen", {"Cooker", "Gas hob", "Herd Leistung"}},
      {"automatic-appliance@Lounge", {"Lounge Heater", "Radiateur salon", "lounge gas fire"}},
      {"automatic-appliance@Kitchen", {"kitchen_dishwasher_running", "Fridge plug"}},
      {"call-button@", {"Pendant", "SOS button", "Notrufknopf", "Bouton d'appel"}},
      {"smoke@Kitchen", {"kitchen_smoke", "Rauchmelder Küche", "Détecteur de fumée cuisine"}},
      {"carbon-monoxide@", {"CO alarm", "Boiler carbon monoxide"}},
      {"gas@Kitchen", {"kitchen_gas", "Cooker gas alarm"}},
      {"water@Kitchen", {"kitchen_water_leak", "Dishwasher leak"}},
      {"fall@Bathroom", {"Bathroom fall detector", "Sturzsensor Bad"}},
      {"temperature@Kitchen", {"kitchen_motion_temperature"}},
      {"humidity@Bathroom", {"Luftfeuchtigkeit Bad"}},
      {"not-used@",
       {"mums_iphone_presence", "rpi_power_status", "workday_sensor", "remote_ui",
        "Smoke alarm battery", "CO2", "Pendant lamp", "Plant moisture"}},
      {"not-used@Kitchen",
       {"kitchen_motion_tamper", "kitchen_motion_update_available", "light.kitchen_pendant",
        "Fridge temperature"}},
      {"not-used@Entrance", {"front_door_lock", "front_door_battery_low"}},
      {"outdoors@Entrance", {"front_door_ding"}},
      {"@Entrance", {"front_door_motion", "front_door_person_occupancy"}},
      {"@Kitchen", {"Kitchen Gizmo", "Kitchen fan PIR", "Kitchen button", "kitchen_plug"}},
      {"@", {"marshall", "anna_presence", "0x00158d0001bed4c0", "Sensor 7"}},
  };
  for (const auto& [placed, some] : names) {
    for (const std::string& name : some) EXPECT_EQ(Placed(Completed(name)), placed) << name;
  }
}

TEST(Placement, TheHubsWordOutweighsTheName) {
  EXPECT_EQ(Placed(Described("Kitchen", kHubHomeAssistant, {"smoke"})), "smoke@Kitchen");
  EXPECT_EQ(Placed(Described("Kitchen", kHubHomeAssistant, {"moisture"})), "water@Kitchen");
  EXPECT_EQ(Placed(Described("Kitchen", kHubSmartThings, {"water"})), "water@Kitchen");
  EXPECT_EQ(Placed(Described("Kitchen", kHubSmartThings, {"switch"})), "@Kitchen");
  EXPECT_EQ(Placed(Described("Lounge Heater", kHubSmartThings, {"switch"})),
            "automatic-appliance@Lounge");
  EXPECT_EQ(Placed(Described("Front Door", kHubSmartThings, {"acceleration"})), "@Entrance");
  EXPECT_EQ(Placed(Described("Front Door", kHubHubitat, {"ContactSensor"})),
            "outside-door@Entrance");
  EXPECT_EQ(Placed(Described("Kitchen Pendant", kHubHomeAssistant, {"light"})), "not-used@Kitchen");
  EXPECT_EQ(Placed(Described("Pendant", kHubZigbee2Mqtt, {"action"})), "call-button@");
  EXPECT_EQ(Placed(Described("0x01", kHubZigbee2Mqtt, {"battery", "occupancy", "temperature"})),
            "motion@");
  EXPECT_EQ(Placed(Described("Lounge", kHubZigbee2Mqtt, {"climate", "occupancy"})),
            "not-used@Lounge");
  EXPECT_EQ(Placed(Described("Anna", kHubZigbee2Mqtt, {"presence"})), "presence@");
  EXPECT_EQ(Placed(Described("Anna", kHubHomeAssistant, {"presence"})), "not-used@");
  EXPECT_EQ(Placed(Described("node 4", kHubZWave, {"Home_Security/Motion_sensor_status"}, "Flur")),
            "motion@Hallway");
  EXPECT_EQ(Placed(Described("Hall PIR", kHubZWave, {"motion"}, "Garten")), "outdoors@Garden");
  EXPECT_EQ(Described("Kitchen", kHubHomeAssistant, {"smoke"}).kind_origin(), v1::ORIGIN_HUB);
}

TEST(Placement, APersonsChoiceOutweighsBoth) {
  v1::Sensor sensor;
  sensor.set_name("Porch button");
  sensor.set_room("Hall");
  sensor.set_kind(v1::SENSOR_KIND_CALL_BUTTON);
  CompleteSensor(sensor);
  v1::DeviceDescription device;
  device.add_classes("motion");
  device.set_room("Kitchen");
  EXPECT_TRUE(DescribeSensor(device, sensor));
  EXPECT_FALSE(DescribeSensor(device, sensor));
  EXPECT_EQ(Placed(sensor), "call-button@Hallway");
  EXPECT_EQ(Placed(Completed("porch_motion", "Entrance")), "motion@Entrance");
  EXPECT_EQ(Placed(Completed("Sensor 7", "Garden")), "outdoors@Garden");
}

TEST(Placement, ARoomThatWasSetIsOnlyRespelled) {
  EXPECT_EQ(Completed("kitchen", "living room").room(), "Lounge");
  EXPECT_EQ(Completed("M1", "DINING_ROOM").room(), "Dining Room");
  EXPECT_EQ(Completed("M1", "Guest Bedroom").room(), "Guest Bedroom");
  EXPECT_EQ(Completed("M1", "?").room(), "?");
}

TEST(Placement, AnyLocationButACodeOrADeviceIsARoom) {
  EXPECT_EQ(RoomOfLocation("fridge-door"), "Kitchen");
  EXPECT_EQ(RoomOfLocation("Küche"), "Kitchen");
  for (const char* room : {"Atelier", "Room 2", "台所"}) EXPECT_EQ(RoomOfLocation(room), room);
  for (const char* other :
       {"M003", "MA013", "24", "sensor_12", "PIR 3", "0x00158d0001abcdef", "", "Pendant"}) {
    EXPECT_EQ(RoomOfLocation(other), "") << other;
  }
}

TEST(Vocabulary, NoWordHasTwoMeanings) {
  for (const auto& [term, english, german, french] : kVocabulary) {
    for (const std::string_view words : {english, german, french}) {
      const std::vector<std::string> each =
          absl::StrSplit(std::string(words), ' ', absl::SkipEmpty());
      for (const std::string& word : each) {
        const std::vector<Term> terms = TermsOf(word);
        ASSERT_EQ(terms.size(), 1) << word;
        EXPECT_TRUE(terms[0].sense == term.sense && terms[0].room == term.room) << word;
      }
    }
  }
}

std::vector<Shows> Shown(const std::vector<std::string>& names) {
  v1::Resident resident;
  for (const std::string& name : names) *resident.add_sensors() = Completed(name);
  std::vector<Shows> shown;
  for (const Witness& witness : WitnessesOf(resident)) shown.push_back(witness.shows);
  return shown;
}

TEST(Witnesses, OnlyWhatIsKnownToShowTheResidentDoes) {
  using enum Shows;
  EXPECT_EQ(Shown({"Hall", "Kettle", "Front Door", "Bed", "Lounge radar", "Lounge Heater",
                   "Pendant", "Garden", "Gizmo"}),
            (std::vector{kMovement, kMovement, kOutsideDoor, kBed, kPresence, kNothing, kNothing,
                         kNothing, kNothing}));
}

TEST(Witnesses, AHomeOfBareNamesIsStillWatched) {
  using enum Shows;
  EXPECT_EQ(Shown({"z1", "Gizmo", "Front Door", "Heater"}),
            (std::vector{kMovement, kMovement, kOutsideDoor, kNothing}));
}

TEST(Witnesses, AContactThatSaysClosedIsTurnedRoundOrLeftToItsTwin) {
  v1::Resident resident;
  *resident.add_sensors() = Completed("front_door_window_door_is_closed");
  EXPECT_EQ(WitnessesOf(resident)[0].shows, Shows::kOutsideDoor);
  EXPECT_EQ(WitnessesOf(resident)[0].Read(Value::kInactive), Value::kActive);
  EXPECT_EQ(WitnessesOf(resident)[0].Read(Value::kHeartbeat), Value::kHeartbeat);
  *resident.add_sensors() = Completed("front_door_window_door_is_open");
  EXPECT_EQ(WitnessesOf(resident)[0].shows, Shows::kNothing);
  EXPECT_EQ(WitnessesOf(resident)[1], (Witness{Shows::kOutsideDoor, false}));
}

}  // namespace
}  // namespace hearth
