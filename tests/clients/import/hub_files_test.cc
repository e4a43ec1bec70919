#include "absl/strings/str_split.h"
#include "tests/clients/import/read_text.h"

namespace hearth::clients {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(HubFiles, AColumnSaysWhatEachRowReports) {
  for (const char* column : {"Event Name", "Attribute", "type", "event", "capability"}) {
    EXPECT_THAT(Events(Read(fmt::format("Date/Time,Device,{},Value\n"
                                        "2024-05-02 09:00,Hall Multi,motion,active\n"
                                        "2024-05-02 09:01,Hall Multi,battery,1\n"
                                        "2024-05-02 09:03,Back Door,contact,open\n"
                                        "2024-05-02 09:04,Hall Lamp,switch,on\n"
                                        "2024-05-02 09:05,Back Door,contact,true\n",
                                        column))),
                ElementsAre("ann 2024-05-02 09:00:00 Hall Multi active",
                            "ann 2024-05-02 09:03:00 Back Door active",
                            "ann 2024-05-02 09:05:00 Back Door inactive"))
        << column;
  }
}

TEST(HubFiles, AlarmsAppliancesAndReadingsAreSensorsOfTheirOwn) {
  const v1::ImportReport report = Read(
      "Date/Time,Device,Event Name,Event Value\n"
      "2024-05-02 09:00,Hall Multi,motion,active\n"
      "2024-05-02 09:01,Hall Multi,temperature,68\n"
      "2024-05-02 09:02,Hall Multi,humidity,1\n"
      "2024-05-02 09:03,Kettle,switch,on\n"
      "2024-05-02 09:03,Kettle,power,2.1 kW\n"
      "2024-05-02 09:04,Hall Heater,switch,on\n"
      "2024-05-02 09:05,Bathroom,water,wet\n"
      "2024-05-02 09:06,Pendant,button,pushed\n"
      "2024-05-02 09:07,Back Door,acceleration,active\n");
  EXPECT_THAT(Sensors(report),
              ElementsAre("Back Door acceleration: Entrance ", "Bathroom water: Bathroom water",
                          "Hall Heater switch: Hallway automatic-appliance",
                          "Hall Multi: Hallway motion", "Hall Multi humidity: Hallway humidity",
                          "Hall Multi temperature: Hallway temperature",
                          "Kettle power: Kitchen hand-appliance",
                          "Kettle switch: Kitchen hand-appliance", "Pendant button:  call-button"));
  EXPECT_THAT(Events(report),
              testing::IsSupersetOf({"ann 2024-05-02 09:01:00 Hall Multi temperature 20.0",
                                     "ann 2024-05-02 09:02:00 Hall Multi humidity 1.0",
                                     "ann 2024-05-02 09:03:00 Kettle power 2100.0",
                                     "ann 2024-05-02 09:05:00 Bathroom water active",
                                     "ann 2024-05-02 09:06:00 Pendant button active"}));
  EXPECT_EQ(report.residents(0).activations(), 1);
  EXPECT_THAT(report.notes(), ElementsAre(HasSubstr("read as Fahrenheit")));
}

TEST(HubFiles, ADeviceClassOutweighsTheName) {
  const v1::ImportReport report = Read(
      "entity_id,state,last_changed,device_class,unit_of_measurement\n"
      "binary_sensor.kitchen,off,2024-05-02T00:00:00Z,smoke\n"
      "binary_sensor.kitchen,on,2024-05-02T09:00:00Z,smoke\n"
      "sensor.hall,41,2024-05-02T09:00:00Z,temperature,°F\n"
      "input_boolean.hall_motion,off,2024-05-02T00:00:00Z\n"
      "input_boolean.hall_motion,on,2024-05-02T09:00:00Z\n");
  EXPECT_THAT(Sensors(report), ElementsAre("binary_sensor.kitchen: Kitchen smoke",
                                           "sensor.hall: Hallway temperature"));
  EXPECT_EQ(Events(report).back(), "ann 2024-05-02 09:00:00 sensor.hall 5.0");
}

TEST(HubFiles, ADoorThatIsOnWhileClosedOpensWhenItGoesOff) {
  const v1::ImportReport report = Read(
      "entity_id,state,last_changed\n"
      "binary_sensor.back_door_window_door_is_closed,on,2024-05-02T00:00:00Z\n"
      "binary_sensor.back_door_window_door_is_closed,off,2024-05-02T09:00:00Z\n");
  EXPECT_TRUE(report.residents(0).sensors(0).sensor().inverted());
  EXPECT_EQ(report.residents(0).activations(), 1);
}

TEST(HubFiles, HearthsOwnExportsKeepTheirReadings) {
  for (
      const std::string& text :
      {fmt::format("{}\nann,2024-05-02T09:00:00Z,Hall,1.0,x,power\n",
                   fmt::join(kExportHeader, ",")),
       std::string(
           R"({"sensor":"x","time":"2024-05-02T09:00:00Z","value":"EVENT_VALUE_READING","number":1})")}) {
    EXPECT_THAT(Events(Read(text)), ElementsAre("ann 2024-05-02 09:00:00 x 1.0")) << text;
  }
}

TEST(HubFiles, InfluxGivesEachChangeOnce) {
  const auto table = [](std::string_view rows) {
    std::string text =
        "#datatype,string,long,dateTime:RFC3339,dateTime:RFC3339,dateTime:RFC3339,double\n"
        ",result,table,_start,_stop,_time,_value,_field,_measurement,domain,entity_id\n";
    for (const auto row : absl::StrSplit(std::string(rows), ' ')) {
      text += fmt::format(",,0,2024-05-01T00:00:00Z,2024-05-09T00:00:00Z,2024-05-02T{}\n",
                          std::string(row));
    }
    return text + "\n";
  };
  const v1::ImportReport report = Read(
      table("09:00:00Z,Hall,friendly_name_str,state,binary_sensor,hall_pir "
            "09:00:00Z,on,state,state,binary_sensor,hall_pir") +
      table("09:00:00Z,1,value,state,binary_sensor,hall_pir "
            "09:00:30Z,1,value,state,binary_sensor,hall_pir "
            "09:01:00Z,0,value,state,binary_sensor,hall_pir 09:02:00Z,1,value,state,light,hall"));
  EXPECT_EQ(report.files(0).format(), "InfluxDB export");
  EXPECT_EQ(report.files(0).unreadable_count(), 0);
  EXPECT_THAT(Events(report),
              ElementsAre("ann 2024-05-02 09:00:00 binary_sensor.hall_pir active",
                          "ann 2024-05-02 09:01:00 binary_sensor.hall_pir inactive"));
  EXPECT_THAT(Events(Read(",result,table,_time,_value,_field,_measurement\n"
                          ",_result,0,2024-05-02T09:00:00Z,1,value,Hall_Motion\n")),
              ElementsAre("ann 2024-05-02 09:00:00 Hall_Motion active"));
}

TEST(HubFiles, OpenHabGivesTheNewStateOfEachItem) {
  const v1::ImportReport report = Read(
      "2024-05-02 08:00:00.000 [INFO ] [openhab.event.ItemCommandEvent      ] - Item 'Hall_PIR' "
      "received command ON\n"
      "2024-05-02 08:30:00.000 [INFO ] [openhab.event.ItemStateChangedEvent ] - Item 'Back_Door' "
      "changed from NULL to OPEN\n"
      "2024-05-02 09:00:00.000 [INFO ] [openhab.event.ItemStateChangedEvent ] - Item 'Hall_PIR' "
      "changed from OFF to ON (source: org.openhab.core.thing$zwave:device:1)\n"
      "2024-05-02 09:00:00.001 [INFO ] [hab.event.GroupItemStateChangedEvent] - Item 'gMotion' "
      "changed from OFF to ON through Hall_PIR\n"
      "2024-05-02 09:00:30.000 [INFO ] [openhab.event.ItemStateChangedEvent ] - Item 'Song' "
      "changed from A to B to On the road\n"
      "2024-05-02 09:01:00.000 [vent.ItemStateChangedEvent] - Back_Door changed from OPEN to "
      "CLOSED\n");
  EXPECT_EQ(report.files(0).unreadable_count(), 0);
  EXPECT_THAT(Events(report), ElementsAre("ann 2024-05-02 09:00:00 Hall_PIR active",
                                          "ann 2024-05-02 09:01:00 Back_Door inactive"));
  for (const char* end : {"", " to O"}) {
    EXPECT_THAT(
        WhyRefused(fmt::format(
            "2024-05-02 09:01:00.000 [ItemStateChangedEvent] - Hall_PIR changed from ON{}", end)),
        HasSubstr("line 1: "));
  }
}

TEST(HubFiles, HomeAssistantsDatabaseAndApiGiveTheSameEvents) {
  const std::string first =
      R"({"entity_id": "binary_sensor.a", "state": "off", "last_changed": "2024-05-02T00:00:00Z",)"
      R"( "attributes": {"device_class": "motion", "friendly_name": "}\"{"}})";
  const std::string on = R"({"state": "on", "last_changed": "2024-05-02T10:00:00+01:00"})";
  const std::string light =
      R"({"entity_id": "light.a", "state": "on", "last_changed": "2024-05-02T00:00:00Z"})";
  std::string repeats;
  while (repeats.size() < 3 * kMaxLineBytes) repeats += "," + on;
  for (const std::string& text :
       {fmt::format("[[{},{}{}],[{},{}]]", first, on, repeats, light, on),
        fmt::format("\n[\n  [],\n  [\n    {},\n    {}\n  ]\n]\n", first, on),
        std::string("state|last_changed_ts|last_updated_ts|entity_id\n"
                    "off||1714600000.5|binary_sensor.a\n"
                    "on|NULL|1714640400|binary_sensor.a\n"
                    "on|1714640400|1714640410|binary_sensor.a\n"),
        std::string("entity_id,state,\"datetime(last_updated_ts,'unixepoch')\"\n"
                    "binary_sensor.a,off,2024-05-02 00:00:00\n"
                    "binary_sensor.a,on,2024-05-02 09:00:00\n")}) {
    const v1::ImportReport report = Read(text, {{"--timezone", "Europe/London"}});
    EXPECT_EQ(report.files(0).unreadable_count(), 0);
    EXPECT_THAT(Events(report), ElementsAre("ann 2024-05-02 09:00:00 binary_sensor.a active"));
  }
  EXPECT_THAT(WhyRefused(fmt::format("[[{},{}", first, on)), HasSubstr("cut short"));
}

TEST(HubFiles, OtherLogsAreNotTakenForCasas) {
  for (const char* text :
       {"2024-05-02 09:00:00 | a | 1 | 0 | 55\n2024-05-02 09:00:01 | b | 1 | 1 | 55\n",
        "2024-05-02 09:00:00 Hall went from OFF to ON\n", "2024-05-02 09:00:00 Hall OFF ON\n",
        "2024-05-02 09:00:00 M003 OFF ON\n", "2024-05-02 09:00:00 sshd[7]: session opened\n",
        "2024-05-02 9:00 Job begun\n2024-05-02 9:01 Link closed\n2024-05-02 9:02 Job done\n"}) {
    EXPECT_THAT(WhyRefused(text), HasSubstr("no header names")) << text;
  }
}

TEST(HubFiles, InCasasOnIsMotionAndOpenIsADoor) {
  EXPECT_THAT(Sensors(Read("2024-05-02 09:00:00 OutsideDoor Entry ON\n")),
              ElementsAre("OutsideDoor Entry: Entrance motion"));
  EXPECT_THAT(Sensors(Read("2024-05-02,09:00:00,OutsideDoor,ON\n"
                           "2024-05-02,09:00:01,OutsideDoor,OPEN\n"
                           "2024-05-02,09:00:09,Kitchen Fridge,ON\n")),
              ElementsAre("Kitchen Fridge: Kitchen motion", "OutsideDoor: Entrance outside-door",
                          "OutsideDoor motion: Entrance motion"));
}

TEST(HubFiles, ABadBatteryLevelDoesNotLoseItsEvent) {
  const v1::ImportReport report = Read(
      "time,room,battery_percent\n2024-05-02 09:00,Hall,255\n2024-05-02 09:01,Hall,low\n"
      "2024-05-02 09:02,Hall,80%\n");
  ASSERT_EQ(report.first_events_size(), 3);
  EXPECT_FALSE(report.first_events(0).has_battery_percent());
  EXPECT_EQ(report.first_events(2).battery_percent(), 80);
  EXPECT_THAT(report.notes(), ElementsAre(HasSubstr("line 2: \"255\" is not a battery level")));
}

}  // namespace
}  // namespace hearth::clients
