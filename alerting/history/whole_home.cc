#include "alerting/history/whole_home.h"

#include <cstdint>

namespace hearth::alerting {
namespace {

// A room with less of the home's activations than this can go unseen without spoiling a day.
constexpr double kShareOfMinorRoom = 0.05;
// A room that was unseen on more of the days than this is left out, to keep the days.
constexpr double kMostUnseenDays = 0.25;

enum class RoomUse { kNeeded, kMinor, kLeftOut };

RoomUse UseOfRoom(const History& history, size_t room) {
  int days = 0;
  int unseen_days = 0;
  bool unseen_now = false;
  int64_t of_room = 0;
  int64_t of_home = 0;
  for (const Day& day : history.days) {
    if (day.observed.none()) continue;
    ++days;
    unseen_now = day.rooms[room].observed != day.observed;
    if (unseen_now) {
      ++unseen_days;
    } else {
      of_room += day.rooms[room].day->activations();
      of_home += day.summary->activations();
    }
  }
  if (of_room < kShareOfMinorRoom * of_home) return RoomUse::kMinor;
  return unseen_now || unseen_days > kMostUnseenDays * days ? RoomUse::kLeftOut : RoomUse::kNeeded;
}

}  // namespace

std::vector<HomeView> ViewWholeHome(const History& history) {
  std::vector<HomeView> views(history.days.size());
  for (size_t day = 0; day < views.size(); ++day) views[day].observed = history.days[day].observed;

  bool all_rooms = true;
  for (size_t room = 0; room < history.rooms.size(); ++room) {
    const RoomUse use = UseOfRoom(history, room);
    if (use == RoomUse::kLeftOut) {
      all_rooms = false;
      continue;
    }
    const bool bedroom = history.rooms[room] == "Bedroom";
    for (size_t day = 0; day < views.size(); ++day) {
      const RoomView& view = history.days[day].rooms[room];
      if (use == RoomUse::kNeeded) views[day].observed &= view.observed;
      views[day].active |= view.active;
      if (!bedroom) views[day].up |= view.active;
    }
  }

  for (size_t day = 0; day < views.size(); ++day) {
    const v1::DaySummary& summary = *history.days[day].summary;
    views[day].out = ReadSlots(summary.out_slots());
    if (!all_rooms) continue;
    // Takes in the sensors that have no room.
    const SlotMask active = ReadSlots(summary.active_slots());
    views[day].up |= active & ~views[day].active;
    views[day].active = active;
  }
  return views;
}

}  // namespace hearth::alerting
