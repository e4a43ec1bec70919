#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "home/devices/placement.h"
#include "home/interpreter/interpreter.h"

namespace hearth {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

// A reading, unless it has another value.
struct PlugReport {
  int minute;
  float watts;
  Value value = Value::kReading;
};

// The minutes at which one device's reports are taken for the resident.
std::vector<int64_t> UsesOf(const std::string& name, const std::vector<PlugReport>& reports) {
  const auto home = std::make_shared<Home>();
  v1::Sensor& sensor = *home->resident.add_sensors();
  sensor.set_name(name);
  CompleteSensor(sensor);
  const absl::Time start = absl::FromUnixSeconds(1'772'445'600);
  Interpreter interpreter(home);
  Journal journal;
  for (const auto& [minute, watts, value] : reports) {
    interpreter.Observe({.time = start + absl::Minutes(minute), .value = value, .number = watts},
                        &journal);
  }
  std::vector<int64_t> minutes;
  for (const Report& report : journal.reports) {
    if (report.is_movement) minutes.push_back(absl::ToInt64Minutes(report.event.time - start));
  }
  return minutes;
}

TEST(Appliance, SwitchingOnIsOneMovementHoweverManyReadingsFollow) {
  const std::vector<PlugReport> reports = {{0, 3},   {10, 900}, {11, 880}, {12, 910},
                                           {200, 3}, {230, 4},  {300, 60}, {310, 2}};
  for (const char* name : {"Kettle power", "Microwave power", "TV power"}) {
    EXPECT_THAT(UsesOf(name, reports), ElementsAre(10, 300)) << name;
  }
  EXPECT_THAT(UsesOf("Oven power", reports), ElementsAre(10));
  for (const char* name : {"Heater power", "Fridge power", "Plug 3 power"}) {
    EXPECT_THAT(UsesOf(name, reports), IsEmpty()) << name;
  }
}

TEST(Appliance, AThermostatsCyclingIsOneUse) {
  std::vector<PlugReport> metered;
  std::vector<PlugReport> switched;
  for (int minute = 0; minute < 600; minute += 17 + minute % 7) {
    metered.insert(metered.end(), {{minute, 2000}, {minute + 1, 1}});
    switched.insert(switched.end(),
                    {{minute, 0, Value::kActive}, {minute + 1, 0, Value::kInactive}});
  }
  EXPECT_THAT(UsesOf("Kettle power", metered), ElementsAre(0));
  EXPECT_THAT(UsesOf("Oven", switched), ElementsAre(0));
}

TEST(Appliance, AHighStandbyIsLearnedAndOutlastsAPowerCut) {
  EXPECT_THAT(
      UsesOf("TV power",
             {{0, 35}, {700, 34}, {1500, 35}, {1600, 120}, {1700, 35}, {1800, 0}, {1900, 35}}),
      ElementsAre(0, 1600));
}

TEST(Appliance, WithoutWattsEachSwitchingOnCountsAndWithThemTheRelayDoesNot) {
  EXPECT_THAT(UsesOf("Kettle", {{0, 0, Value::kActive}, {90, 0, Value::kActive}}),
              ElementsAre(0, 90));
  EXPECT_THAT(UsesOf("Kettle", {{0, 0}, {90, 0, Value::kActive}, {200, 2000}}), ElementsAre(200));
}

}  // namespace
}  // namespace hearth
