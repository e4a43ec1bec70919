#include "home/devices/placement.h"
#include "tests/server/watch/simulated_flat.h"

namespace hearth::alerting {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;

uint16_t AddDevice(Flat& flat, const std::string& name) {
  v1::Sensor& sensor = *flat.home.resident.add_sensors();
  sensor.set_name(name);
  CompleteSensor(sensor);
  return static_cast<uint16_t>(flat.home.resident.sensors_size() - 1);
}

void AddReadings(Flat& flat, uint16_t sensor, absl::Time from, absl::Time to, float number,
                 absl::Duration every = absl::Minutes(30)) {
  for (; from < to; from += every) {
    flat.events.push_back(
        {.time = from, .sensor = sensor, .value = Value::kReading, .number = number});
  }
}

// A thermometer that reads 20 °C for four days, but for one spell.
void AddThermometer(Flat& flat, const std::string& name, absl::Time from, absl::Time to,
                    float degrees) {
  const uint16_t sensor = AddDevice(flat, name);
  AddReadings(flat, sensor, At(0, 7), from, 20);
  AddReadings(flat, sensor, from, to, degrees);
  AddReadings(flat, sensor, to, At(4, 7), 20);
}

// An oven's thermostat: three minutes in every ten.
void AddCooking(Flat& flat, absl::Time from, absl::Time to) {
  const uint16_t oven = AddDevice(flat, "Oven power");
  AddReadings(flat, oven, from, to, 2000, absl::Minutes(10));
  AddReadings(flat, oven, from + absl::Minutes(3), to + absl::Minutes(3), 40, absl::Minutes(10));
}

auto RaisedAtAbout(absl::Time time) { return RaisedBetween(time, time + absl::Minutes(10)); }

TEST(Temperature, AHomeThatStaysColdIsOneAlertUntilItIsWarm) {
  Flat flat(4);
  AddThermometer(flat, "Lounge temperature", At(1, 8), At(2, 18), 14.5);
  const AlertLog alerts = flat.RunUntil(At(3, 12));
  ASSERT_THAT(alerts.Kinds(), ElementsAre("HOME_COLD"));
  EXPECT_THAT(alerts.All()[0], AllOf(RaisedAtAbout(At(1, 20)), EndedBetween(At(2, 18), At(2, 19))));
  EXPECT_THAT(alerts.All()[0].summary(), AllOf(HasSubstr("under 16 °C"), HasSubstr("14.5 °C")));
}

TEST(Temperature, TheWorseItIsTheSooner) {
  struct Case {
    float degrees;
    const char* kind;
    int hours;
  };
  for (const Case& each : {Case{10, "HOME_COLD", 3}, {29, "HOME_HOT", 8}, {33, "HOME_HOT", 3}}) {
    Flat flat(2);
    AddThermometer(flat, "Lounge temperature", At(1, 8), At(2, 8), each.degrees);
    EXPECT_THAT(flat.RunUntil(At(1, 21)).OfKind(each.kind),
                ElementsAre(RaisedAtAbout(At(1, 8 + each.hours))));
  }
}

TEST(Temperature, ACoolNightASunnyAfternoonAndAGlitchAreNothing) {
  Flat flat(4);
  const uint16_t lounge = AddDevice(flat, "Lounge temperature");
  for (int day = 0; day < 3; ++day) {
    AddReadings(flat, lounge, At(day, 8), At(day, 9), -40, absl::Hours(1));
    AddReadings(flat, lounge, At(day, 13), At(day, 19), 30);
    AddReadings(flat, lounge, At(day, 19), At(day, 22), 20);
    AddReadings(flat, lounge, At(day, 22), At(day + 1, 7), 14);
    AddReadings(flat, lounge, At(day + 1, 7), At(day + 1, 8), 17);
  }
  EXPECT_THAT(flat.RunUntil(At(3, 8)).Kinds(), IsEmpty());
}

TEST(Temperature, OnlyLivingRoomsCountAndMostMustAgree) {
  for (const char* name : {"Outdoor temperature", "Fridge temperature", "Loft temperature"}) {
    Flat flat(2);
    AddThermometer(flat, name, At(0, 8), At(2, 8), 4);
    EXPECT_THAT(flat.RunUntil(At(1, 12)).Kinds(), IsEmpty()) << name;
  }
  Flat flat(3);
  AddThermometer(flat, "Study temperature", At(0, 8), At(3, 8), 11);
  AddThermometer(flat, "Lounge temperature", At(2, 8), At(3, 8), 11);
  AddThermometer(flat, "Kitchen temperature", At(3, 8), At(3, 8), 20);
  EXPECT_THAT(flat.RunUntil(At(2, 20)).All(), ElementsAre(RaisedAtAbout(At(2, 11))));
}

TEST(Temperature, AnEmptyHomeMayBeColdAndHasTimeToWarmUp) {
  Flat flat(4);
  *flat.MarkAway(At(1, 9)).mutable_end_time() = ToProto(At(3, 9));
  flat.Erase(At(1, 9), At(3, 9));
  AddThermometer(flat, "Lounge temperature", At(1, 12), At(3, 11), 10);
  EXPECT_THAT(flat.RunUntil(At(3, 20)).OfKind("HOME_COLD"), IsEmpty());
}

TEST(Temperature, TheCheckCanBeSet) {
  Flat flat(2);
  AddThermometer(flat, "Lounge temperature", At(1, 8), At(2, 8), 15);
  v1::SafetySetting& setting = flat.Setting("HOME_COLD");
  *setting.mutable_limit() = ToProto(absl::Hours(2));
  EXPECT_THAT(flat.RunUntil(At(1, 21)).All(), ElementsAre(RaisedAtAbout(At(1, 10))));
  setting.set_off(true);
  EXPECT_THAT(flat.RunUntil(At(1, 21)).All(), IsEmpty());
}

TEST(Cooker, ARoastIsNothing) {
  Flat flat(2);
  flat.Erase(At(1, 11), At(1, 12, 30));
  flat.Add(At(1, 12, 30), kKitchen);
  AddCooking(flat, At(1, 11), At(1, 14));
  EXPECT_THAT(flat.RunUntil(At(1, 20)).Kinds(), IsEmpty());
}

TEST(Cooker, OneThatNobodySeesToIsUrgentUntilItIsOff) {
  Flat flat(2);
  flat.EraseSensor(kKitchen, At(1, 11), At(1, 15));
  AddCooking(flat, At(1, 11), At(1, 15));
  const std::vector<v1::Alert> alerts = flat.RunUntil(At(1, 20)).OfKind("COOKER_LEFT_ON");
  ASSERT_THAT(alerts, SizeIs(1));
  EXPECT_THAT(alerts[0], AllOf(RaisedAtAbout(At(1, 13)), EndedBetween(At(1, 15), At(1, 15, 30))));
  EXPECT_EQ(alerts[0].severity(), v1::ALERT_SEVERITY_URGENT);
}

TEST(Cooker, ItIsSoonerAfterGoingOutAndLaterForSomeoneWhoWalksPast) {
  Flat flat(2);
  AddCooking(flat, At(1, 11), At(1, 20));
  EXPECT_THAT(flat.RunUntil(At(1, 19)).OfKind("COOKER_LEFT_ON"),
              ElementsAre(RaisedAtAbout(At(1, 17))));
  std::erase_if(flat.events, [](const Event& event) {
    return event.time >= At(1, 11) && event.sensor < kFlatSensors;
  });
  flat.Add(At(1, 11, 5), kFrontDoor);
  EXPECT_THAT(flat.RunUntil(At(1, 13)).OfKind("COOKER_LEFT_ON"),
              ElementsAre(RaisedAtAbout(At(1, 12))));
}

TEST(Cooker, APlugWhoseRelayStaysOnIsNotCooking) {
  Flat flat(2);
  flat.Add(At(0, 9), AddDevice(flat, "Cooker plug"));
  EXPECT_THAT(flat.RunUntil(At(1, 12)).Kinds(), IsEmpty());
}

TEST(OtherDevices, AnUnusedOneIsNoFaultButALowBatteryOrALostPulseIs) {
  Flat flat(16);
  flat.Repeat(At(0, 8), At(7, 8), absl::Hours(12), AddDevice(flat, "Heater"));
  flat.Repeat(At(0, 8), At(7, 8), absl::Hours(12), AddDevice(flat, "Garden motion"));
  flat.events.push_back({At(14, 9), AddDevice(flat, "Pendant"), Value::kHeartbeat, 15});
  flat.Repeat(At(0, 8), At(14, 12), absl::Hours(2), AddDevice(flat, "Smoke alarm"),
              Value::kHeartbeat);
  flat.Repeat(At(0, 7), At(16, 0), absl::Minutes(30), Event::kHub, Value::kHeartbeat);
  AddReadings(flat, AddDevice(flat, "Lounge temperature"), At(0, 8), At(14, 20), 20);
  WatchedFlats watched = flat.Alone();
  watched.RunUntil(At(15, 20));
  const AlertLog alerts = watched.AlertsOf(0);
  std::vector<std::string> faults;
  for (const v1::Alert& alert : alerts.All())
    faults.push_back(alert.kind() + " " + alert.subject());
  EXPECT_THAT(faults, ElementsAre("BATTERY_LOW Pendant", "SENSOR_OFFLINE Smoke alarm",
                                  "SENSOR_OFFLINE Lounge temperature"));
}

}  // namespace
}  // namespace hearth::alerting
