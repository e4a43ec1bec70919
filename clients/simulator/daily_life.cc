#include "clients/simulator/daily_life.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "clients/simulator/dice.h"
#include "clients/simulator/habits.h"

namespace hearth::clients {
namespace {

Dice DiceFor(const SimulatedResident& resident, absl::CivilDay day, uint64_t purpose) {
  return {resident.seed, static_cast<uint64_t>(resident.number),
          static_cast<uint64_t>(day - absl::CivilDay()), purpose};
}

// Walks through the day with a clock, in minutes after midnight, that each activity moves on.
class LivedDay {
 public:
  LivedDay(const SimulatedResident& resident, absl::CivilDay day)
      : habits_(HabitsOn(resident, day)),
        has_bed_sensor_(resident.Has(kBedSensor)),
        dice_(DiceFor(resident, day, 0)),
        weekday_(static_cast<int>(absl::GetWeekday(day))),
        // Counted back from noon, so that the day's clock times hold when the clocks change.
        midnight_(absl::FromCivil(absl::CivilHour(day) + 12, resident.zone) - absl::Hours(12)),
        now_(absl::ToDoubleMinutes(RisingTime(resident, day) - midnight_)),
        next_rising_(absl::ToDoubleMinutes(RisingTime(resident, day + 1) - midnight_)) {
    habits_.vigour *= dice_.Around(1, 0.08);
  }

  std::vector<Trigger> Live() && {
    Morning();
    SitUntil(dice_.Around(habits_.lunch, 15));
    Meal(weekday_ == 6 ? 45 : 14, /*hot=*/weekday_ == 6 || dice_.Chance(0.3));
    Afternoon();
    SitUntil(dice_.Around(habits_.dinner, 15));
    if (dice_.Chance(habits_.has_dinner)) Meal(weekday_ == 6 ? 14 : 32, /*hot=*/weekday_ != 6);
    SitUntil(dice_.Around(habits_.bedtime, 18) - 15);
    Spend(kBathroomMotion, 9, kBusy);
    Spend(kBedroomMotion, 7, kBusy);
    Night();
    return std::move(triggers_);
  }

 private:
  // Mean minutes between the movements that a sensor notices.
  static constexpr double kBusy = 1.0;
  static constexpr double kInCompany = 2.5;
  static constexpr double kSeated = 10;
  static constexpr double kDozing = 40;
  static constexpr double kAsleep = 150;

  void Morning() {
    Spend(kBedroomMotion, 4, kBusy);
    Spend(kBathroomMotion, dice_.Chance(0.5) ? 18 : 8, kBusy);
    Spend(kBedroomMotion, 8, kBusy);
    MakeTea();
    Meal(9, /*hot=*/false);
    SitUntil(now_ + dice_.Between(50, 90));
    if (Keeps(habits_.shopping_day)) {
      GoOut(100);
      PrepareFood(8, /*hot=*/false);  // Putting the shopping away.
    } else if (weekday_ == habits_.cleaning_day) {
      for (const auto room : {kBedroomMotion, kBathroomMotion, kLoungeMotion, kKitchenMotion}) {
        Spend(room, 14, kBusy);
      }
    } else if (dice_.Chance(habits_.walk)) {
      GoOut(45);
    }
  }

  void Afternoon() {
    SitUntil(now_ + dice_.Between(20, 45));
    if (Keeps(habits_.club_day)) {
      GoOut(140);
    } else if (Keeps(habits_.visitor_day) || dice_.Chance(0.03)) {
      AnswerDoor();
      MakeTea();
      Spend(kLoungeMotion, 80, kInCompany);
      AnswerDoor();
    } else {
      if (dice_.Chance(habits_.nap)) Spend(kBedroomMotion, 55, kDozing);
      SitUntil(habits_.lunch + dice_.Around(170, 15));
      MakeTea();
    }
  }

  // Bathroom visits fall one in each equal part of the night.
  void Night() {
    const int visits = std::max(
        0, static_cast<int>(std::lround(dice_.Around(habits_.night_bathroom_visits, 0.55))));
    const double asleep = now_ + 45;
    const double part = (next_rising_ - 90 - asleep) / std::max(1, visits);
    bool wanders = dice_.Chance(habits_.night_wandering);
    for (int visit = 0; visit < visits; ++visit) {
      LieUntil(asleep + part * (visit + dice_.Between(0.15, 0.85)));
      Fire(kBedroomMotion, 0.15);
      Spend(kBathroomMotion, 3.5, kBusy);
      if (wanders && dice_.Chance(0.6)) {
        MakeTea();
        Spend(kLoungeMotion, 20, kInCompany);
        wanders = false;
      }
      Enter(kBedroomMotion);
    }
    LieUntil(next_rising_ - 1);
  }

  void LieUntil(double end) {
    if (has_bed_sensor_ && now_ < end) triggers_.push_back({kBedSensor, TimeAt(now_), TimeAt(end)});
    StayUntil(end, kAsleep);
  }

  void Meal(double minutes, bool hot) {
    if (habits_.cooks) {
      PrepareFood(minutes, hot);
      Spend(kLoungeMotion, 20, kSeated / 2);
      Spend(kKitchenMotion, minutes / 4, kBusy);  // Washing up.
      return;
    }
    for (int snack = 0; snack < 2; ++snack) {
      PrepareFood(2, /*hot=*/false);
      Spend(kLoungeMotion, 35, kSeated);
    }
  }

  void PrepareFood(double minutes, bool hot) {
    Enter(kKitchenMotion);
    const double length = minutes * dice_.Around(1, 0.15);
    const double end = now_ + length;
    Fire(kFridgeDoor, 0.2);
    if (hot) Fire(kCooker, length * 0.7);
    while (now_ < end) {
      StayUntil(std::min(end, now_ + dice_.Between(2, 7)), kBusy);
      Fire(dice_.Chance(0.5) ? kFridgeDoor : kKitchenCupboard, 0.2);
    }
  }

  void MakeTea() {
    Enter(kKitchenMotion);
    Fire(kKettle, 2.5);
    Spend(kKitchenMotion, 3.5, kBusy);
    Fire(kFridgeDoor, 0.15);
  }

  // In the lounge, getting up now and then.
  void SitUntil(double end) {
    while (now_ < end) {
      Enter(kLoungeMotion);
      StayUntil(std::min(end, now_ + 15 + dice_.Wait(45 / habits_.vigour)), kSeated);
      if (now_ + 10 > end) continue;
      const double errand = dice_.Between(0, 1);
      const auto room = errand < 0.6 ? kBathroomMotion : kBedroomMotion;
      Spend(errand < 0.85 ? room : kKitchenMotion, 3.5, kBusy);
    }
  }

  void GoOut(double minutes) {
    AnswerDoor();
    now_ += minutes * dice_.Around(1, 0.15);
    Fire(kFrontDoor, 0.3);
    now_ += 0.1;
    Spend(kHallwayMotion, 1.5, kBusy);
    Fire(kHallwayMotion, 0.15);
  }

  void AnswerDoor() {
    Spend(kHallwayMotion, 1.5, kBusy);
    Fire(kFrontDoor, 0.3);
    now_ += 0.4;
  }

  bool Keeps(int weekday) {
    return weekday == weekday_ && dice_.Chance(habits_.keeps_appointments);
  }

  void Spend(SimulatedSensor room, double minutes, double between_movements) {
    Enter(room);
    StayUntil(now_ + minutes * dice_.Around(1, 0.15), between_movements);
  }

  // Every room opens on to the hallway.
  void Enter(SimulatedSensor room) {
    if (room != room_ && room != kHallwayMotion && dice_.Chance(0.7)) {
      Fire(kHallwayMotion, 0.15);
      now_ += dice_.Between(0.1, 0.3);
    }
    room_ = room;
    Fire(room, 0.15);
  }

  void StayUntil(double end, double between_movements) {
    const double mean = between_movements / habits_.vigour;
    for (double next = now_ + dice_.Wait(mean); next < end; next += dice_.Wait(mean)) {
      now_ = next;
      Fire(room_, 0.15);
    }
    now_ = std::max(now_, end);
  }

  // A sensor that is still on notices nothing new.
  void Fire(SimulatedSensor sensor, double minutes) {
    const double end = now_ + minutes * dice_.Between(0.8, 1.2);
    if (now_ < ready_[sensor] || end >= next_rising_) return;
    ready_[sensor] = end + 0.02;
    triggers_.push_back({sensor, TimeAt(now_), TimeAt(end)});
  }

  absl::Time TimeAt(double minutes) const {
    return midnight_ + absl::Milliseconds(std::llround(minutes * 60'000));
  }

  Habits habits_;
  bool has_bed_sensor_;
  Dice dice_;
  int weekday_;
  absl::Time midnight_;
  double now_;
  double next_rising_;
  SimulatedSensor room_ = kBedroomMotion;
  std::array<double, kHubItself> ready_ = {};
  std::vector<Trigger> triggers_;
};

}  // namespace

absl::Time RisingTime(const SimulatedResident& resident, absl::CivilDay day) {
  const double lie_in = absl::GetWeekday(day) == absl::Weekday::sunday ? 25 : 0;
  const double minute =
      DiceFor(resident, day, 1).Around(HabitsOn(resident, day).rising + lie_in, 16);
  return absl::FromCivil(absl::CivilSecond(day) + std::lround(minute * 60), resident.zone);
}

std::vector<Trigger> LiveDay(const SimulatedResident& resident, absl::CivilDay day) {
  return LivedDay(resident, day).Live();
}

}  // namespace hearth::clients
