// A made-up resident. Their whole life follows from these few values, so nothing is kept between
// one stretch of events and the next.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "absl/time/time.h"
#include "hearth/v1/resident.pb.h"

namespace hearth::clients {

enum class Change {
  kNightBathroom,
  kMissedEveningMeal,
  kSnacks,
  kSlowDecline,
  kLaterDay,
  kStaysIn,
  kDeadSensor,
  kLowBattery,
  kHubOffline,
  kCollapse,
  kBedBound,
  kAway,
  kPendant,
  kSmoke,
  kColdHome,
  kCookerLeftOn,
  kPatchyCalls,
  kShortCalls,
  kCallsStop,
};

struct ChangeInfo {
  Change change;
  std::string_view name;
  std::string_view description;
  // By default it starts this long before a history ends: long enough to show.
  int days_to_show;
};

inline constexpr std::array<ChangeInfo, 19> kAllChanges = {{
    {Change::kNightBathroom, "night-bathroom", "three more bathroom visits a night", 7},
    {Change::kMissedEveningMeal, "missed-evening-meal", "skips 9 evening meals in 10", 18},
    {Change::kSnacks, "snacks", "short snacks in place of cooking", 18},
    {Change::kSlowDecline, "slow-decline", "activity falls by half over eight weeks", 56},
    {Change::kLaterDay, "later-day", "rises, eats and sleeps 2.5 hours later", 12},
    {Change::kStaysIn, "stays-in", "no longer goes out", 21},
    {Change::kDeadSensor, "dead-sensor", "the bathroom's sensor sends nothing", 4},
    {Change::kLowBattery, "low-battery", "the hallway's sensor reports 7% battery", 2},
    {Change::kHubOffline, "hub-offline", "nothing arrives from the home", 1},
    {Change::kCollapse, "collapse", "no movement, while heartbeats go on", 1},
    {Change::kBedBound, "bed-bound", "moves in the bedroom alone", 2},
    {Change::kAway, "away", "leaves by the front door and stays away", 4},
    {Change::kPendant, "pendant", "presses the pendant", 1},
    {Change::kSmoke, "smoke", "the smoke alarm sounds for three minutes", 1},
    {Change::kColdHome, "cold-home", "the heating fails", 2},
    {Change::kCookerLeftOn, "cooker-left-on", "the cooker is switched on and never off", 1},
    {Change::kPatchyCalls, "patchy-calls", "1 care call in 10 is missed, and 1 is short", 28},
    {Change::kShortCalls, "short-calls", "care calls last 11 minutes in place of 30", 10},
    {Change::kCallsStop, "calls-stop", "carers no longer come to a housebound resident", 9},
}};
// Those that any home can show. The rest need the other devices, or carers.
inline constexpr auto kChanges = std::span(kAllChanges).first<12>();

// Every simulated home has those up to the hub. See SimulatedResident::Has for the rest.
enum SimulatedSensor : uint8_t {
  kBedroomMotion,
  kBathroomMotion,
  kHallwayMotion,
  kLoungeMotion,
  kKitchenMotion,
  kFridgeDoor,
  kKitchenCupboard,
  kKettle,
  kCooker,
  kFrontDoor,
  kHubItself,
  kBedSensor,
  kPendant,
  kSmokeAlarm,
  kThermometer,
  kKettlePlug,
  kCookerPlug,
  kHeaterPlug,
  kUnplacedDevice,
};

struct SimulatedSensorInfo {
  std::string_view name;
  std::string_view room;
  v1::SensorKind kind;
  v1::SensorDetail detail = v1::SENSOR_DETAIL_UNSPECIFIED;
};

inline constexpr std::array<SimulatedSensorInfo, kUnplacedDevice + 1> kSimulatedSensors = {{
    {"Bedroom Motion", "Bedroom", v1::SENSOR_KIND_MOTION},
    {"Bathroom Motion", "Bathroom", v1::SENSOR_KIND_MOTION},
    {"Hallway Motion", "Hallway", v1::SENSOR_KIND_MOTION},
    {"Lounge Motion", "Lounge", v1::SENSOR_KIND_MOTION},
    {"Kitchen Motion", "Kitchen", v1::SENSOR_KIND_MOTION},
    {"Fridge Door", "Kitchen", v1::SENSOR_KIND_CONTACT},
    {"Kitchen Cupboard", "Kitchen", v1::SENSOR_KIND_CONTACT},
    {"Kettle", "Kitchen", v1::SENSOR_KIND_CONTACT},
    {"Cooker", "Kitchen", v1::SENSOR_KIND_CONTACT},
    {"Front Door", "Entrance", v1::SENSOR_KIND_OUTSIDE_DOOR},
    {"", "", v1::SENSOR_KIND_UNSPECIFIED},
    {"Bed Sensor", "Bedroom", v1::SENSOR_KIND_BED_OR_CHAIR, v1::SENSOR_DETAIL_BED},
    {"Pendant", "", v1::SENSOR_KIND_CALL_BUTTON},
    {"Smoke Alarm", "Hallway", v1::SENSOR_KIND_HAZARD, v1::SENSOR_DETAIL_SMOKE},
    {"Lounge Temperature", "Lounge", v1::SENSOR_KIND_READING, v1::SENSOR_DETAIL_TEMPERATURE},
    {"Kettle Power", "Kitchen", v1::SENSOR_KIND_APPLIANCE, v1::SENSOR_DETAIL_BY_HAND},
    {"Cooker Power", "Kitchen", v1::SENSOR_KIND_APPLIANCE, v1::SENSOR_DETAIL_COOKER},
    {"Heater Power", "Lounge", v1::SENSOR_KIND_APPLIANCE, v1::SENSOR_DETAIL_AUTOMATIC},
    {"Sensor 7", "", v1::SENSOR_KIND_UNSPECIFIED},
}};

struct SimulatedResident {
  struct WrittenChange {
    Change change;
    absl::Time start;
    // Only a change of habits or of calls can end.
    absl::Time end = absl::InfiniteFuture();
  };

  uint64_t seed = 1;
  int number = 1;
  absl::TimeZone zone;
  std::optional<WrittenChange> written;
  // When the sensors were put in.
  absl::Time installed = absl::InfinitePast();
  bool has_every_device = false;

  // A change that needs the other devices brings them too, but for the one that cannot be placed.
  // Plugs then take the place of the kettle's and the cooker's contacts.
  bool Has(SimulatedSensor sensor) const;
  // A change to care calls brings three of them a day.
  bool HasCarers() const { return written && written->change >= Change::kPatchyCalls; }
  // When `change` starts: never, unless it is the one written in.
  absl::Time StartOf(Change change) const {
    return written && written->change == change ? written->start : absl::InfiniteFuture();
  }
  // "simulated-1-007", from the seed and the number.
  std::string Id() const;
  v1::Resident ToResident() const;
};

// A start for `change` that lets it show by `end`: at 10:30, when every resident is up.
absl::Time UsualStart(Change change, absl::Time end, absl::TimeZone zone);

}  // namespace hearth::clients
