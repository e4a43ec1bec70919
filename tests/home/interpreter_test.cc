#include "home/interpreter/interpreter.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "home/days/sleep.h"
#include "home/devices/placement.h"
#include "home/interpreter/rooms.h"
#include "tests/home/made_history.h"

namespace hearth {
namespace {

enum WalkedSensor : uint16_t { kBedroom, kHallway, kBathroom, kKitchen, kLounge, kDoor, kPendant };
constexpr absl::CivilDay kStart(2026, 3, 2);

absl::Time On(int day, double hour) {
  return absl::FromCivil(kStart + day, absl::UTCTimeZone()) +
         absl::Seconds(std::lround(3600 * hour));
}

// A simulated resident who walks through the hallway to another room about twice an hour by day.
struct WalkedHome {
  explicit WalkedHome(int days, uint32_t seed = 1) : random(seed) {
    for (const char* name :
         {"Bedroom", "Hallway", "Bathroom", "Kitchen", "Lounge", "Front Door", "SOS pendant"}) {
      AddSensor(name);
    }
    for (int day = 0; day < days; ++day) {
      uint16_t room = kBedroom;
      for (absl::Time time = On(day, 7); room != kBedroom || time < On(day, 8); time += UpTo(60)) {
        events.push_back({time, room});
        room = time > On(day, 22) ? uint16_t{kBedroom}
                                  : static_cast<uint16_t>(kBathroom + random() % 3);
        events.push_back({time += absl::Seconds(10), kHallway});
        events.push_back({time += absl::Seconds(10), room});
        events.push_back({time += UpTo(5), room});
      }
    }
  }

  uint16_t AddSensor(const char* name) {
    v1::Sensor& sensor = *home->resident.add_sensors();
    sensor.set_name(name);
    CompleteSensor(sensor);
    return static_cast<uint16_t>(home->resident.sensors_size() - 1);
  }
  absl::Duration UpTo(int minutes) { return absl::Seconds(1 + random() % (60 * minutes)); }
  void Erase(absl::Time from, absl::Time to = absl::InfiniteFuture()) {
    std::erase_if(events,
                  [&](const Event& event) { return from <= event.time && event.time < to; });
  }
  std::span<const Event> Sorted() {
    std::ranges::stable_sort(events, {}, &Event::time);
    return events;
  }
  HomeState At(absl::Time time) {
    Interpreter interpreter(home);
    for (const Event& event : Sorted()) {
      if (event.time < time) interpreter.Observe(event);
    }
    return interpreter.state();
  }

  std::shared_ptr<Home> home = std::make_shared<Home>();
  std::vector<Event> events;
  std::mt19937 random;
};

TEST(Interpreter, NoOrdinarySensorIsTakenToFireByItself) {
  for (uint32_t seed = 1; seed <= 5; ++seed) {
    WalkedHome walked(60, seed);
    Interpreter interpreter(walked.home);
    Journal journal;
    for (const Event& event : walked.Sorted()) interpreter.Observe(event, &journal);
    EXPECT_TRUE(std::ranges::all_of(journal.reports, &Report::is_movement));
    EXPECT_NEAR(journal.risings.size(), 60, 1);
  }
}

TEST(Interpreter, APendantIsNoMovement) {
  WalkedHome walked(3);
  walked.Erase(On(2, 12));
  walked.events.push_back({On(2, 18), kPendant});
  EXPECT_LT(walked.At(On(3, 0)).resident.last_movement, On(2, 12));
}

TEST(Interpreter, ClockworkAtAnyPaceIsNoMovementAndTheSensorsOtherFiringsAre) {
  for (const int minutes : {17, 55, 100, 240, 400}) {
    WalkedHome walked(16);
    walked.Erase(On(15, 12.14));
    walked.events.push_back({On(15, 12.14), kKitchen});
    for (absl::Time tick = On(9, 1); tick < On(18, 0); tick += absl::Minutes(minutes)) {
      walked.events.push_back({tick + absl::Seconds(walked.random() % 15), kKitchen});
    }
    const HomeState state = walked.At(On(18, 0));
    EXPECT_EQ(state.resident.last_movement, On(15, 12.14)) << minutes;
    EXPECT_TRUE(state.sensors[kKitchen].FiresByItself(state.contact.last_heard)) << minutes;
    EXPECT_GE(SightOf(state, kKitchen).same_since, On(9, 0)) << minutes;
  }
}

TEST(Interpreter, APersonWithATimetableIsNoClockwork) {
  WalkedHome walked(0);
  for (int day = 0; day < 20; ++day) {
    for (int hour = 8; hour <= 22; hour += 2) walked.events.push_back({On(day, hour), kKitchen});
  }
  EXPECT_EQ(walked.At(On(20, 0)).resident.last_movement, On(19, 22));
}

TEST(Interpreter, ASensorThatFiresAtRandomIsFoundAndItsRoomIsUnseenFromTheStart) {
  WalkedHome walked(30);
  for (absl::Time time = On(14, 12); time < On(21, 12); time += walked.UpTo(60)) {
    walked.events.push_back({time, kKitchen});
  }
  EXPECT_TRUE(walked.At(On(17, 0)).sensors[kKitchen].straying.found);
  EXPECT_FALSE(walked.At(On(25, 0)).sensors[kKitchen].straying.found);
  const History history = HistoryOf(walked.home, kStart, walked.Sorted(), On(29, 6));
  const int kitchen = history.FindRoom("Kitchen");
  for (const int day : {15, 20})
    EXPECT_TRUE(history.days[day].rooms[kitchen].observed.none()) << day;
  for (const int day : {10, 27})
    EXPECT_TRUE(history.days[day].rooms[kitchen].observed.all()) << day;
  EXPECT_TRUE(history.days[15].rooms[history.FindRoom("Lounge")].observed.all());
}

TEST(Interpreter, ASensorThatHasFiredAtRandomFromTheStartIsFoundAtAnyPace) {
  for (const int minutes : {20, 70, 240}) {
    WalkedHome walked(12);
    const uint16_t study = walked.AddSensor("Study");
    for (absl::Time time = On(0, 7); time < On(12, 0); time += walked.UpTo(minutes)) {
      walked.events.push_back({time, study});
    }
    const HomeState state = walked.At(On(10, 12));
    for (const SensorState& sensor : state.sensors) {
      EXPECT_EQ(sensor.straying.found, &sensor == &state.sensors[study])
          << sensor.device->name() << " " << minutes;
    }
  }
}

TEST(Interpreter, ARoomWhoseWalksGoUnseenIsNotBlamedWhileItIsStillAtNight) {
  WalkedHome walked(20);
  const uint16_t study = walked.AddSensor("Study");
  for (int day = 0; day < 20; ++day) {
    for (absl::Time time = On(day, 7); time < On(day, 22); time += walked.UpTo(70)) {
      walked.events.push_back({time, study});
    }
  }
  EXPECT_FALSE(walked.At(On(19, 12)).sensors[study].straying.found);
}

TEST(Interpreter, NoSensorIsBlamedForWalksThatADeadOneMissedOrForComingBack) {
  WalkedHome walked(50);
  std::erase_if(walked.events, [](const Event& event) {
    return event.sensor == kHallway && On(8, 12) < event.time && event.time < On(30, 12);
  });
  Interpreter interpreter(walked.home);
  Journal journal;
  for (const Event& event : walked.Sorted()) interpreter.Observe(event, &journal);
  EXPECT_TRUE(std::ranges::all_of(journal.reports, &Report::is_movement));
  EXPECT_EQ(journal.blindness.back().room, "Hallway");
}

TEST(Interpreter, ABedSensorGivesTheNightsSleep) {
  WalkedHome walked(5);
  const uint16_t bed = walked.AddSensor("Bed occupancy");
  const auto lie = [&](absl::Time from, absl::Time to) {
    walked.events.push_back({from, bed});
    walked.events.push_back({to, bed, Value::kInactive});
  };
  lie(On(0, 14), On(0, 14.5));
  lie(On(0, 23.5), On(1, 6.5));
  // After pottering in the bedroom, with one blink, and 12 minutes on the edge of the bed. The
  // kitchen's firing is the cat's.
  lie(On(1, 24.25), On(2, 1));
  lie(On(2, 1) + absl::Seconds(3), On(2, 3));
  lie(On(2, 3.2), On(2, 6.25));
  walked.events.push_back({On(2, 4), kKitchen});
  // Then the sensor sticks.
  walked.events.push_back({On(2, 12), bed});
  const History history = HistoryOf(walked.home, kStart, walked.Sorted(), On(5, 6));
  EXPECT_DOUBLE_EQ(BedTime(history, 0), 23.5);
  EXPECT_EQ(SleepOf(history, 1).minutes, 420);
  EXPECT_EQ(SleepOf(history, 1).breaks, 0);
  EXPECT_NEAR(BedTime(history, 1), 24.25, 0.1);
  EXPECT_EQ(SleepOf(history, 2).minutes, 348);
  EXPECT_EQ(SleepOf(history, 2).breaks, 1);
  EXPECT_NEAR(BedTime(history, 3), 22.6, 0.6);
}

TEST(Interpreter, AnOutingNeedsADoorAtBothEnds) {
  WalkedHome walked(3);
  for (const int day : {1, 2}) {
    walked.Erase(On(day, 10), On(day, 13.01));
    walked.events.push_back({On(day, 10), kDoor});
  }
  walked.events.push_back({On(1, 13), kDoor});
  const History history = HistoryOf(walked.home, kStart, walked.Sorted(), On(3, 6));
  EXPECT_EQ(history.days[1].whole.out, SlotRange(10 * kSlotsPerHour + 1, 13 * kSlotsPerHour));
  EXPECT_TRUE(history.days[2].whole.out.none());
  EXPECT_TRUE(walked.At(On(2, 12)).resident.MayBeOut());
}

TEST(Interpreter, GoesOnFromACheckpointAsIfItHadNeverStopped) {
  WalkedHome walked(30);
  walked.Erase(On(20, 9), On(22, 3));
  for (absl::Time time = On(8, 0); time < On(26, 0); time += walked.UpTo(40)) {
    walked.events.push_back({time, kLounge});
    walked.events.push_back({time, Event::kHub, Value::kHeartbeat});
    walked.events.push_back({time + absl::Minutes(1), kLounge, Value::kInactive, 50});
  }
  for (absl::Time tick = On(3, 0); tick < On(12, 0); tick += absl::Minutes(90)) {
    walked.events.push_back({tick, kBathroom});
  }
  Interpreter steady(walked.home);
  Interpreter resumed(walked.home);
  for (const Event& event : walked.Sorted()) {
    steady.Observe(event);
    resumed.Observe(event);
    if (walked.random() % 50 != 0) continue;
    ASSERT_EQ(resumed.Checkpoint(), steady.Checkpoint());
    resumed =
        Interpreter::Resume(walked.home, resumed.Checkpoint()).value_or(Interpreter(walked.home));
  }
  EXPECT_EQ(resumed.state().resident.last_movement, steady.state().resident.last_movement);
  EXPECT_FALSE(Interpreter::Resume(walked.home, "not a checkpoint"));
  EXPECT_FALSE(Interpreter::Resume(walked.home, ""));
}

}  // namespace
}  // namespace hearth
