#include "clients/simulator/carers.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/amounts.h"
#include "base/times.h"
#include "clients/simulator/dice.h"

namespace hearth::clients {
namespace {

// In minutes after midnight. The evening's call may come at any time within a wider window.
struct CallWindow {
  int start;
  int end;
};
constexpr std::array<CallWindow, 3> kCallWindows = {
    {{8 * 60, 8 * 60 + 30}, {12 * 60 + 30, 13 * 60}, {17 * 60 + 30, 19 * 60}}};
constexpr int kMinutesOfCall = 30;
constexpr int kMinutesOfShortCall = 11;
constexpr double kChanceOfMissedCall = 0.1;
constexpr double kChanceOfShortCall = 0.1;

Dice CarersDice(const SimulatedResident& resident, absl::CivilDay day, uint64_t purpose) {
  return {resident.seed, static_cast<uint64_t>(resident.number),
          static_cast<uint64_t>(day - absl::CivilDay()), kFrontDoor, purpose};
}

absl::Duration InMinutes(double minutes) {
  return absl::Milliseconds(std::llround(minutes * 60'000));
}

// In at the door, to the kitchen, round the rooms, and out. Carers differ in how much they move.
void MakeCall(const SimulatedCall& call, Dice& dice, std::vector<Trigger>& triggers) {
  constexpr std::array kRooms = {kKitchenMotion, kKitchenMotion, kBedroomMotion, kBathroomMotion,
                                 kLoungeMotion};
  const auto fire = [&](SimulatedSensor sensor, double minute) {
    const absl::Time time = call.arrival + InMinutes(minute);
    triggers.push_back({sensor, time, time + absl::Seconds(10)});
  };
  const double length = absl::ToDoubleMinutes(call.length);
  const double pace = dice.Between(0.4, 1.6);
  fire(kFrontDoor, 0);
  SimulatedSensor room = kKitchenMotion;
  for (double now = 0.2; now < length - 1; room = kRooms[dice.Below(kRooms.size())]) {
    fire(kHallwayMotion, now);
    const double leaves = std::min(length - 0.6, now + 1 + dice.Wait(4));
    if (room == kKitchenMotion) fire(dice.Chance(0.5) ? kFridgeDoor : kKettle, now + 0.3);
    if (room == kKitchenMotion && dice.Chance(0.5)) fire(kKitchenCupboard, now + 0.35);
    for (now += 0.2; now < leaves; now += 0.25 + dice.Wait(pace)) fire(room, now);
    now = leaves + 0.2;
  }
  fire(kHallwayMotion, length - 0.2);
  fire(kFrontDoor, length);
}

}  // namespace

std::vector<v1::LifeEvent> PlannedCalls(const SimulatedResident& resident, absl::Time from) {
  std::vector<v1::LifeEvent> plan;
  if (!resident.HasCarers()) return plan;
  for (const CallWindow window : kCallWindows) {
    v1::LifeEvent& call = plan.emplace_back();
    call.set_kind(v1::LIFE_EVENT_KIND_CARE_CALL);
    call.set_note("Simulated");
    *call.mutable_start_time() = ToProto(from);
    call.set_daily_start(FormatClock(window.start));
    call.set_daily_end(FormatClock(window.end));
    *call.mutable_planned_length() = ToProto(absl::Minutes(kMinutesOfCall));
  }
  return plan;
}

std::vector<SimulatedCall> CallsOn(const SimulatedResident& resident, absl::CivilDay day) {
  std::vector<SimulatedCall> calls;
  if (!resident.HasCarers()) return calls;
  Dice dice = CarersDice(resident, day, 0);
  for (const CallWindow window : kCallWindows) {
    const absl::Time start = absl::FromCivil(absl::CivilMinute(day) + window.start, resident.zone);
    const auto has = [&](Change change) {
      return resident.written && start >= resident.StartOf(change) && start < resident.written->end;
    };
    const bool slips = dice.Chance(kChanceOfMissedCall) && has(Change::kPatchyCalls);
    const bool hurries = dice.Chance(kChanceOfShortCall) && has(Change::kPatchyCalls);
    const int minutes = hurries || has(Change::kShortCalls) ? kMinutesOfShortCall : kMinutesOfCall;
    const double late =
        dice.Between(0, window.end - window.start - kMinutesOfCall) + dice.Around(5, 15);
    calls.push_back({.planned_start = start,
                     .came = !slips && !has(Change::kCallsStop),
                     .arrival = start + InMinutes(late),
                     .length = InMinutes(minutes * dice.Around(1, 0.08))});
  }
  return calls;
}

std::vector<Trigger> CarersTriggers(const SimulatedResident& resident, absl::CivilDay day) {
  std::vector<Trigger> triggers;
  Dice dice = CarersDice(resident, day, 1);
  for (const SimulatedCall& call : CallsOn(resident, day)) {
    if (call.came) MakeCall(call, dice, triggers);
  }
  if (triggers.empty()) return triggers;
  // A sensor that is still on notices nothing new.
  for (const absl::CivilDay lived : {day - 1, day}) {
    for (const Trigger& own : LiveDay(resident, lived)) {
      if (IsLeftToCarers(resident, own.sensor)) continue;
      std::erase_if(triggers, [&](const Trigger& one) {
        return one.sensor == own.sensor && one.start <= own.end && own.start <= one.end;
      });
    }
  }
  return triggers;
}

bool IsLeftToCarers(const SimulatedResident& resident, SimulatedSensor sensor) {
  return resident.HasCarers() && resident.StartOf(Change::kPatchyCalls) == absl::InfiniteFuture() &&
         sensor >= kKitchenMotion && sensor <= kFrontDoor;
}

}  // namespace hearth::clients
