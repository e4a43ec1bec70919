#include "home/days/whole_home.h"

#include <algorithm>
#include <cstdint>

namespace hearth {
namespace {

// A room with less of the home's activations than this can go unseen without spoiling a day.
constexpr double kShareOfMinorRoom = 0.05;
// A room that was unseen on more of the days than this is left out, to keep the days.
constexpr double kMostUnseenDays = 0.25;

enum class RoomUse { kNeeded, kMinor, kLeftOut };

RoomUse UseOfRoom(const History& history, size_t room) {
  int days = 0;
  int unseen_days = 0;
  int64_t of_room = 0;
  int64_t of_home = 0;
  for (const Day& day : history.days) {
    if (day.observed.none()) continue;
    ++days;
    if (day.rooms[room].observed != day.observed) {
      ++unseen_days;
    } else {
      of_room += day.rooms[room].day->activations();
      of_home += day.summary->activations();
    }
  }
  if (of_room < kShareOfMinorRoom * of_home) return RoomUse::kMinor;
  return IsUnseenNow(history, room) || unseen_days > kMostUnseenDays * days ? RoomUse::kLeftOut
                                                                            : RoomUse::kNeeded;
}

int64_t SumWithin(const google::protobuf::RepeatedField<uint32_t>& counts, const SlotMask& slots) {
  int64_t sum = 0;
  const int end = std::min(counts.size(), kSlotsPerDay);
  const uint32_t* const of_slot = counts.data();
  for (int slot = 0; slot < end; ++slot) sum += int64_t{of_slot[slot]} * slots[slot];
  return sum;
}

}  // namespace

bool IsUnseenNow(const History& history, size_t room) {
  const auto newest = std::find_if(history.days.rbegin(), history.days.rend(),
                                   [](const Day& day) { return day.observed.any(); });
  return newest != history.days.rend() && newest->rooms[room].observed != newest->observed;
}

bool HasLostRoom(const History& history, int days) {
  const auto recent = std::span(history.days).last(std::min<size_t>(days, history.days.size()));
  for (size_t room = 0; room < history.rooms.size(); ++room) {
    const auto seen = [room](const Day& day) { return day.rooms[room].observed.any(); };
    if (IsUnseenNow(history, room) && std::ranges::any_of(recent, seen) &&
        UseOfRoom(history, room) != RoomUse::kMinor) {
      return true;
    }
  }
  return false;
}

std::vector<HomeView> ViewWholeHome(const History& history) {
  std::vector<HomeView> views(history.days.size());
  for (size_t day = 0; day < views.size(); ++day) {
    views[day].observed = views[day].out_observed = history.days[day].observed;
  }

  bool all_rooms = true;
  for (size_t room = 0; room < history.rooms.size(); ++room) {
    const RoomUse use = UseOfRoom(history, room);
    all_rooms &= use != RoomUse::kLeftOut;
    const bool tells_outings = use != RoomUse::kMinor || history.rooms[room] == "Entrance";
    const bool bedroom = history.rooms[room] == "Bedroom";
    for (size_t day = 0; day < views.size(); ++day) {
      const RoomView& view = history.days[day].rooms[room];
      if (tells_outings) views[day].out_observed &= view.observed;
      if (use == RoomUse::kLeftOut) continue;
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

std::vector<int64_t> CountActivations(const History& history, std::span<const SlotMask> slots) {
  std::vector<int64_t> counts(history.days.size());
  for (size_t day = 0; day < counts.size(); ++day) {
    counts[day] = SumWithin(history.days[day].summary->slot_activations(), slots[day]);
  }
  for (size_t room = 0; room < history.rooms.size(); ++room) {
    if (UseOfRoom(history, room) != RoomUse::kLeftOut) continue;
    for (size_t day = 0; day < counts.size(); ++day) {
      counts[day] -= SumWithin(history.days[day].rooms[room].day->slot_activations(), slots[day]);
    }
  }
  return counts;
}

}  // namespace hearth
