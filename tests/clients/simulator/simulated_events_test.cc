#include "clients/simulator/simulated_events.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>

#include "base/times.h"
#include "clients/simulator/dice.h"

namespace hearth::clients {
namespace {

const absl::TimeZone& London() {
  static const absl::TimeZone zone = *LoadZone("Europe/London");
  return zone;
}

// Four weeks after day 0 take in the spring clock change, and 32 weeks the autumn one.
absl::Time Day(int number) {
  return absl::FromCivil(absl::CivilDay(2024, 3, 18) + number, London());
}

SimulatedResident Changed(Change change, int number = 1) {
  return {.number = number, .zone = London(), .written = {{change, Day(0) + absl::Hours(10)}}};
}

SimulatedResident Usual(int number = 1) { return {.number = number, .zone = London()}; }

struct Tally {
  SimulatedSensor sensor;
  int from_hour = 0;
  int to_hour = 24;
  v1::EventValue value = v1::EVENT_VALUE_ACTIVE;
};

// Over four weeks, once even the slow decline is complete.
double PerDay(const SimulatedResident& resident, Tally tally) {
  const auto counts = [&](const SimulatedEvent& event) {
    const int hour = London().At(event.time).cs.hour();
    return event.sensor == tally.sensor && event.value == tally.value && hour >= tally.from_hour &&
           hour < tally.to_hour;
  };
  return static_cast<double>(
             std::ranges::count_if(SimulateEvents(resident, {Day(56), Day(84)}), counts)) /
         28.0;
}

TEST(SimulatedEvents, AreTheSameHoweverTimeIsCut) {
  Dice dice{7};
  int number = 0;
  for (const ChangeInfo& info : kAllChanges) {
    const SimulatedResident resident = Changed(info.change, ++number);
    std::vector<SimulatedEvent> pieces;
    for (absl::Time from = Day(-2), to; from < Day(15); from = to) {
      to = std::min(Day(15), from + absl::Minutes(dice.Wait(400)));
      for (const auto& event : SimulateEvents(resident, {from, to})) pieces.push_back(event);
    }
    EXPECT_TRUE(pieces == SimulateEvents(resident, {Day(-2), Day(15)})) << info.name;
  }
}

TEST(SimulatedEvents, DependOnTheSeed) {
  SimulatedResident other = Usual();
  other.seed = 2;
  EXPECT_FALSE(SimulateEvents(Usual(), {Day(0), Day(1)}) ==
               SimulateEvents(other, {Day(0), Day(1)}));
}

TEST(SimulatedEvents, EachActivationEndsBeforeTheNextThroughBothClockChanges) {
  for (const SimulatedResident& resident : {Usual(1), Usual(2), Changed(Change::kLaterDay, 3)}) {
    std::array<v1::EventValue, kHubItself> last = {};
    for (const auto& event : SimulateEvents(resident, {Day(0), Day(230), false})) {
      ASSERT_NE(event.value, last[event.sensor]) << event.time;
      last[event.sensor] = event.value;
    }
  }
}

TEST(SimulatedEvents, AChangeLeavesTheDaysBeforeItAlone) {
  const auto usual = SimulateEvents(Usual(), {Day(-7), Day(0)});
  for (const ChangeInfo& info : kChanges) {
    EXPECT_TRUE(usual == SimulateEvents(Changed(info.change), {Day(-7), Day(0)})) << info.name;
  }
}

TEST(SimulatedEvents, TheOtherDevicesLeaveTheDayAsItWas) {
  SimulatedResident equipped = Usual();
  equipped.has_every_device = true;
  const auto in_every_home = [](const SimulatedResident& resident) {
    std::vector<SimulatedEvent> events = SimulateEvents(resident, {Day(0), Day(7)});
    std::erase_if(events, [](const SimulatedEvent& event) {
      return event.sensor > kHubItself || event.sensor == kKettle || event.sensor == kCooker;
    });
    return events;
  };
  EXPECT_TRUE(in_every_home(equipped) == in_every_home(Usual()));
  EXPECT_EQ(PerDay(equipped, {.sensor = kKettlePlug, .value = v1::EVENT_VALUE_READING}),
            2 * PerDay(Usual(), {kKettle}));
  EXPECT_GT(PerDay(equipped, {kBedSensor}), 1);
  EXPECT_EQ(PerDay(equipped, {kBedSensor, 9, 20}), 0);
  EXPECT_EQ(PerDay(equipped, {kPendant}), 0);
}

TEST(SimulatedEvents, TypesDifferByDayAndByNight) {
  EXPECT_GT(PerDay(Usual(1), {kKitchenMotion}), 1.3 * PerDay(Usual(2), {kKitchenMotion}));
  EXPECT_GT(PerDay(Usual(3), {kBathroomMotion, 1, 6}),
            2 * PerDay(Usual(1), {kBathroomMotion, 1, 6}));
}

TEST(SimulatedEvents, ChangesOfHabitDoWhatTheySay) {
  const auto ratio = [](Change change, Tally tally) {
    return PerDay(Changed(change), tally) / PerDay(Usual(), tally);
  };
  EXPECT_GT(ratio(Change::kNightBathroom, {kBathroomMotion, 0, 5}), 3);
  EXPECT_LT(ratio(Change::kMissedEveningMeal, {kKitchenMotion, 17, 20}), 0.35);
  EXPECT_NEAR(ratio(Change::kMissedEveningMeal, {kKitchenMotion, 5, 14}), 1, 0.1);
  EXPECT_EQ(ratio(Change::kSnacks, {kCooker}), 0);
  EXPECT_GT(ratio(Change::kSnacks, {kFridgeDoor}), 0.7);
  EXPECT_NEAR(ratio(Change::kSlowDecline, {kKitchenMotion}), 0.55, 0.1);
  EXPECT_LT(ratio(Change::kLaterDay, {kKitchenMotion, 5, 9}), 0.1);
  EXPECT_LT(ratio(Change::kStaysIn, {kFrontDoor}), 0.1);
}

TEST(SimulatedEvents, HeartbeatsTellAStillResidentFromBrokenEquipment) {
  const Tally hub = {.sensor = kHubItself, .value = v1::EVENT_VALUE_HEARTBEAT};
  const Tally bathroom = {.sensor = kBathroomMotion, .value = v1::EVENT_VALUE_HEARTBEAT};
  for (const Change change : {Change::kCollapse, Change::kAway, Change::kBedBound}) {
    EXPECT_EQ(PerDay(Changed(change), {kBathroomMotion}), 0);
    EXPECT_EQ(PerDay(Changed(change), bathroom), 6);
    EXPECT_EQ(PerDay(Changed(change), {kBedroomMotion}) > 0, change == Change::kBedBound);
  }
  EXPECT_EQ(PerDay(Changed(Change::kDeadSensor), bathroom), 0);
  EXPECT_EQ(PerDay(Changed(Change::kDeadSensor), hub), 144);
  EXPECT_TRUE(SimulateEvents(Changed(Change::kHubOffline), {Day(1), Day(2)}).empty());
  EXPECT_EQ(SimulateEvents(Changed(Change::kAway), {Day(0), Day(2), false}).back().sensor,
            kFrontDoor);
}

}  // namespace
}  // namespace hearth::clients
