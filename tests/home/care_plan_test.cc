// The verdicts on care calls and expectations, from events that are written out by hand.
#include "home/interpreter/care_plan.h"

#include <gmock/gmock.h>
#include <google/protobuf/text_format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "base/times.h"
#include "home/interpreter/interpreter.h"
#include "home/interpreter/silent_sensors.h"
#include "tests/must.h"
#include "tests/value_of.h"

namespace hearth {
namespace {

using ::testing::HasSubstr;

// Day 0 is a Monday, and the clocks go forward on day 20.
class PlannedHome {
 public:
  enum Sensor : uint16_t { kLounge, kBedroom, kKitchen, kPills, kFront, kBack };

  explicit PlannedHome(const std::string& plan) {
    home_->zone = hearth::testing::Must(LoadZone("Europe/London"));
    EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(
        R"(sensors { name: "Lounge" room: "Lounge" kind: SENSOR_KIND_MOTION }
           sensors { name: "Bedroom" room: "Bedroom" kind: SENSOR_KIND_MOTION }
           sensors { name: "Kitchen" room: "Kitchen" kind: SENSOR_KIND_MOTION }
           sensors { name: "Pills" room: "Kitchen" kind: SENSOR_KIND_CONTACT }
           sensors { name: "Front Door" room: "Entrance" kind: SENSOR_KIND_OUTSIDE_DOOR }
           sensors { name: "Back Door" room: "Entrance" kind: SENSOR_KIND_OUTSIDE_DOOR })" +
            plan,
        &home_->resident));
    for (const Sensor sensor : {kLounge, kKitchen, kPills, kFront, kBack}) Use(At(-1, 15), sensor);
  }

  absl::Time At(int day, int hour, int minute = 0) const {
    return absl::FromCivil(absl::CivilMinute(2026, 3, 9 + day, hour, minute), home_->zone);
  }
  v1::Resident& resident() { return home_->resident; }

  void Add(absl::Time time, uint16_t sensor, Value value) {
    events_.push_back({time, sensor, value});
  }
  void Use(absl::Time time, Sensor sensor, absl::Duration length = absl::Seconds(10)) {
    Add(time, sensor, Value::kActive);
    Add(time + length, sensor, Value::kInactive);
  }
  // A resident who stirs a few times an hour, in a home whose hub is heard.
  void Live(int days) {
    int step = 0;
    for (absl::Time time = At(-1, 15); time < At(days, 0); time += absl::Minutes(10), ++step) {
      Add(time, Event::kHub, Value::kHeartbeat);
      if (step % 2 == 0)
        Use(time + absl::Seconds(step * step % 397), step % 6 == 0 ? kBedroom : kLounge);
    }
  }
  void Visit(absl::Time arrival, int minutes, Sensor door = kFront) {
    Use(arrival, door);
    for (int minute = 0; minute < std::min(minutes, 50); ++minute) {
      Use(arrival + absl::Seconds(60 * minute + 15 + minute * minute % 31),
          minute / 4 % 2 == 0 ? kKitchen : kLounge);
    }
    Use(arrival + absl::Minutes(minutes), door);
  }
  void Lose(absl::Time from, absl::Time to, std::vector<uint16_t> sensors = {}) {
    std::erase_if(events_, [&](const Event& event) {
      return from <= event.time && event.time < to &&
             (sensors.empty() || std::ranges::count(sensors, event.sensor) > 0);
    });
  }

  // With a restart from a checkpoint every few events, which must change nothing.
  Interpreter RunUntil(absl::Time end) {
    std::ranges::stable_sort(events_, {}, &Event::time);
    Interpreter interpreter(home_);
    record_.clear();
    for (size_t i = 0; i < events_.size() && events_[i].time <= end; ++i) {
      interpreter.Observe(events_[i]);
      if (i % 37 != 0) continue;
      interpreter = ValueOf(Interpreter::Resume(home_, interpreter.Checkpoint()));
      for (const Occurrence& one : interpreter.state().plan.recent) Update(record_, one);
    }
    const CarePlanState plan =
        PlanAsOf(*home_, interpreter.state(), end, interpreter.IsInOutage(end));
    for (const Occurrence& one : plan.recent) Update(record_, one);
    ApplyHindsight(record_);
    return interpreter;
  }
  // A letter for each: met, missed (x), cannot tell (?), away, or pending (.).
  std::string VerdictsAt(absl::Time end) {
    RunUntil(end);
    std::string letters;
    for (const Occurrence& one : record_) letters += " mx?a."[one.verdict];
    return letters;
  }
  const Occurrence& operator[](size_t index) const { return record_.at(index); }

 private:
  std::shared_ptr<Home> home_ = std::make_shared<Home>();
  std::vector<Event> events_;
  std::vector<Occurrence> record_;
};

using enum PlannedHome::Sensor;

// 06:00 on 9 March 2026.
constexpr char kFromDayZero[] = " start_time { seconds: 1773036000 } ";

std::string Call(const std::string& start, const std::string& end, const std::string& more = "") {
  return "life_events { kind: LIFE_EVENT_KIND_CARE_CALL id: '" + start + "' daily_start: '" +
         start + "' daily_end: '" + end + "'" + kFromDayZero + more + "}";
}

std::string Expect(const std::string& what, const std::string& start, const std::string& end) {
  return "expectations { id: 'e' daily_start: '" + start + "' daily_end: '" + end + "'" +
         kFromDayZero + what + "}";
}

TEST(CallVerdicts, ACarerMayComeEarlyOrLateOrStayBriefly) {
  PlannedHome home(Call("08:00", "08:30"));
  home.Live(5);
  home.Visit(home.At(0, 7, 25), 30);
  home.Visit(home.At(1, 8, 50), 34);
  home.Visit(home.At(3, 8, 5), 8);
  home.Visit(home.At(4, 10), 30);
  EXPECT_EQ(home.VerdictsAt(home.At(4, 20)), "mmxmx");
  EXPECT_EQ(home[1].seen, home.At(1, 8, 50));
  EXPECT_EQ(home[1].length, absl::Minutes(34));
  EXPECT_EQ(home[3].length, absl::Minutes(8));
  EXPECT_THAT(home[0].evidence, HasSubstr("\"Front Door\" was used at 07:25 and at 07:55"));
  EXPECT_THAT(home[2].evidence,
              HasSubstr("\"Front Door\" was not opened between 07:15 and 09:00."));
}

TEST(CallVerdicts, AMissIsKnownAnHourAfterTheCallWasDue) {
  PlannedHome home(Call("08:00", "08:30"));
  home.Live(1);
  EXPECT_EQ(home.VerdictsAt(home.At(0, 8, 59)), ".");
  EXPECT_EQ(home.VerdictsAt(home.At(0, 9)), "x");
}

TEST(CallVerdicts, TheResidentsOwnUseOfTheDoorIsNoVisit) {
  PlannedHome home(Call("08:00", "08:30"));
  home.Live(5);
  home.Use(home.At(0, 8, 10), kFront);  // The post.
  for (const int minute : {0, 30}) home.Use(home.At(1, 8, minute), kFront);
  home.Lose(home.At(2, 6, 30), home.At(2, 8, 45), {kLounge, kBedroom});  // Out, and back.
  for (const absl::Time time : {home.At(2, 6, 30), home.At(2, 8, 45)}) home.Use(time, kFront);
  home.Lose(home.At(3, 6, 30), home.At(3, 12), {kLounge, kBedroom});  // Out for longer.
  for (const absl::Time time : {home.At(3, 6, 30), home.At(3, 12)}) home.Use(time, kFront);
  home.Visit(home.At(4, 8), 30, kBack);
  EXPECT_EQ(home.VerdictsAt(home.At(4, 20)), "x????");
  EXPECT_THAT(home[2].evidence, HasSubstr("been out"));
  EXPECT_THAT(home[3].evidence, HasSubstr("been out"));
  EXPECT_THAT(home[4].evidence, HasSubstr("not the front door"));
}

TEST(CallVerdicts, StillnessAfterALateCarerIsNoOutingThatExcusesTheNextCall) {
  PlannedHome home(Call("08:00", "08:30") + Call("12:00", "12:30"));
  home.Live(1);
  home.Lose(home.At(0, 8), home.At(0, 16), {kLounge, kBedroom});
  home.Visit(home.At(0, 8, 45), 30);
  EXPECT_EQ(home.VerdictsAt(home.At(0, 14)), "mx");
}

TEST(CallVerdicts, OneVisitIsNotTakenForTwoCallsThatAreCloseTogether) {
  PlannedHome home(Call("08:00", "08:30") + Call("09:00", "09:30"));
  home.Live(3);
  home.Visit(home.At(0, 8, 10), 30);
  home.Visit(home.At(1, 8, 50), 30);
  home.Visit(home.At(2, 8, 10), 28);
  home.Visit(home.At(2, 9, 5), 30);
  EXPECT_EQ(home.VerdictsAt(home.At(2, 20)), "mxxmmm");
  EXPECT_EQ(home[5].seen, home.At(2, 9, 5));
}

TEST(CallVerdicts, AShortCallMayComeAtAnyTimeInItsWindow) {
  PlannedHome home(Call("17:00", "20:00", "planned_length { seconds: 1200 } weekdays: [1, 3]"));
  home.Live(3);
  home.Visit(home.At(0, 19, 35), 20);
  EXPECT_EQ(home.VerdictsAt(home.At(2, 20, 30)), "m.");
  EXPECT_EQ(home.VerdictsAt(home.At(2, 20, 40)), "mx");
}

TEST(CallVerdicts, ANightsStayRunsOverMidnightAndTheChangeOfTheClocks) {
  PlannedHome home(Call("22:00", "07:00", "weekdays: 6"));
  home.Live(21);
  home.Visit(home.At(5, 22), 9 * 60);
  home.Visit(home.At(19, 22), 8 * 60);
  home.Use(home.At(12, 12), kFront);
  EXPECT_EQ(home.VerdictsAt(home.At(20, 20)), "mxm");
  EXPECT_EQ(home[1].decided, home.At(13, 0, 30));
  EXPECT_EQ(home[2].seen + home[2].length, home.At(20, 7));
}

TEST(CallVerdicts, NothingIsMissedInAnOutageAnAbsenceOrAfterThePlansEnd) {
  PlannedHome home(Call("08:00", "08:30") + "life_events { kind: LIFE_EVENT_KIND_HOSPITAL }");
  *home.resident().mutable_life_events(0)->mutable_end_time() = ToProto(home.At(3, 12));
  *home.resident().mutable_life_events(1)->mutable_start_time() = ToProto(home.At(2, 3));
  *home.resident().mutable_life_events(1)->mutable_end_time() = ToProto(home.At(2, 18));
  home.Live(6);
  home.Lose(home.At(0, 7, 30), home.At(0, 8, 40));
  home.Lose(home.At(1, 8, 45), home.At(1, 11));
  EXPECT_EQ(home.VerdictsAt(home.At(1, 9, 5)), "?.");
  EXPECT_EQ(home.VerdictsAt(home.At(1, 9, 30)), "??");
  EXPECT_EQ(home.VerdictsAt(home.At(5, 20)), "??ax");
}

TEST(CallVerdicts, WithoutASensorOnTheFrontDoorNothingCanBeTold) {
  PlannedHome home(Call("08:00", "08:30"));
  home.Live(2);
  home.Visit(home.At(0, 8), 30);
  home.Lose(absl::InfinitePast(), absl::InfiniteFuture(), {kFront});
  EXPECT_EQ(home.VerdictsAt(home.At(1, 20)), "??");
  home.Lose(absl::InfinitePast(), absl::InfiniteFuture(), {kBack});
  EXPECT_EQ(home.VerdictsAt(home.At(1, 20)), "??");
}

// Only the carers use the kitchen and the door, for two weeks and then until `last_day`.
PlannedHome Housebound(int last_day) {
  PlannedHome home(Call("08:00", "08:30"));
  home.Live(24);
  for (int day = 0; day <= last_day; ++day) home.Visit(home.At(day, 8, day), 30);
  return home;
}

bool IsDead(const Interpreter& interpreter, PlannedHome::Sensor sensor) {
  return DisuseOf(interpreter.state(), interpreter.state().sensors[sensor]).IsDead();
}

TEST(CarersSensors, AreNotDeadWhenNobodyCame) {
  PlannedHome home = Housebound(13);
  EXPECT_EQ(home.VerdictsAt(home.At(22, 20)), std::string(14, 'm') + std::string(9, 'x'));
  const Interpreter interpreter = home.RunUntil(home.At(22, 20));
  EXPECT_FALSE(IsDead(interpreter, kFront));
  EXPECT_FALSE(DisuseOf(interpreter.state(), interpreter.state().sensors[kKitchen]).IsSuspect());

  *home.resident().mutable_life_events(0)->mutable_end_time() = ToProto(home.At(14, 0));
  EXPECT_FALSE(IsDead(home.RunUntil(home.At(22, 20)), kKitchen));
  home.resident().clear_life_events();
  EXPECT_TRUE(IsDead(home.RunUntil(home.At(22, 20)), kKitchen));
}

TEST(CarersSensors, AreDeadWhenCarersComeAndTheyStaySilent) {
  PlannedHome home = Housebound(22);
  home.Lose(home.At(14, 0), absl::InfiniteFuture(), {kKitchen});
  EXPECT_TRUE(IsDead(home.RunUntil(home.At(17, 20)), kKitchen));
}

TEST(CarersSensors, ADeadDoorIsNoMissedCall) {
  PlannedHome home = Housebound(22);
  home.Lose(home.At(14, 0), absl::InfiniteFuture(), {kFront});
  EXPECT_EQ(home.VerdictsAt(home.At(22, 20)), std::string(14, 'm') + std::string(9, '?'));
  EXPECT_TRUE(IsDead(home.RunUntil(home.At(22, 20)), kFront));
}

TEST(ExpectationVerdicts, ASensorShouldBeUsedInItsHours) {
  PlannedHome home(Expect("sensor: 'Pills' weekdays: [1, 2, 3, 4]", "05:00", "10:00"));
  home.Live(5);
  home.Use(home.At(0, 5, 30), kPills);
  home.Use(home.At(1, 10), kPills, absl::Hours(26));  // Late, and left open over the next morning.
  home.Use(home.At(3, 9, 59), kPills);
  EXPECT_EQ(home.VerdictsAt(home.At(4, 20)), "mxxm");
  EXPECT_EQ(home[1].evidence, "\"Pills\" was not opened between 05:00 and 10:00.");
}

TEST(ExpectationVerdicts, ADoorThatShouldBeShutIsNeitherOpenedNorLeftOpen) {
  PlannedHome home(Expect("sensor: 'Front Door' should_not: true", "21:00", "06:00"));
  home.Live(5);
  home.Use(home.At(0, 20, 58), kFront, absl::Minutes(3));
  home.Use(home.At(2, 2, 14), kFront);
  home.Use(home.At(2, 20, 30), kFront, absl::Hours(2));
  home.Use(home.At(3, 23), kBack);
  EXPECT_EQ(home.VerdictsAt(home.At(4, 20)), "mxxm");
  EXPECT_EQ(home[1].evidence, "\"Front Door\" was opened at 02:14.");
  EXPECT_EQ(home[2].evidence,
            "\"Front Door\" was still open at 21:05, as it had been since 20:30.");
}

TEST(ExpectationVerdicts, WhatCannotBeSeenIsNeitherMetNorMissed) {
  for (const std::string should_not : {"false", "true"}) {
    SCOPED_TRACE(should_not);
    const char used = should_not == "true" ? 'x' : 'm';
    PlannedHome home(Expect("room: 'Kitchen' should_not: " + should_not, "12:00", "14:00"));
    home.Live(20);
    for (int day = 0; day < 14; ++day) home.Visit(home.At(day, 12, day), 20);
    home.Lose(home.At(3, 11), home.At(3, 13));
    EXPECT_EQ(home.VerdictsAt(home.At(19, 20)),
              std::string(3, used) + "?" + std::string(10, used) + "??????");
  }
}

TEST(ExpectationVerdicts, HeartbeatsTellAnUnusedSensorFromALostOne) {
  PlannedHome home(Expect("sensor: 'Pills'", "06:00", "10:00"));
  home.Live(16);
  for (int day = 0; day < 8; ++day) home.Use(home.At(day, 8, day * day), kPills);
  for (int hour = 0; hour < 14 * 24; ++hour) home.Add(home.At(0, hour), kPills, Value::kHeartbeat);
  EXPECT_EQ(home.VerdictsAt(home.At(15, 20)), "mmmmmmmmxxxxxx??");
}

TEST(ExpectationVerdicts, FollowASensorsSuccessor) {
  PlannedHome home(Expect("sensor: 'Front Door' should_not: true", "21:00", "06:00"));
  home.resident().mutable_sensors(kFront)->set_retired(true);
  home.Live(2);
  EXPECT_EQ(home.VerdictsAt(home.At(1, 20)), "?");
  home.resident().mutable_sensors(kBack)->set_replaces("Front Door");
  home.Use(home.At(0, 22), kBack);
  EXPECT_EQ(home.VerdictsAt(home.At(1, 20)), "x");
}

}  // namespace
}  // namespace hearth
