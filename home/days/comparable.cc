#include "home/days/comparable.h"

#include <algorithm>

#include "base/times.h"

namespace hearth {
namespace {

// A room that was unseen on more of the days than this is left out, to keep the days.
constexpr double kMostUnseenDays = 0.25;

void MaskBeforeMove(History& history) {
  const absl::Time moved = LatestMove(history);
  if (moved == absl::InfinitePast()) return;
  for (Day& day : history.days) {
    day.observed &= ~SlotsWithin(*history.home, day.date, {absl::InfinitePast(), moved});
    for (RoomView& room : day.rooms) room.observed &= day.observed;
  }
}

void MaskBeforeNewSensors(History& history) {
  for (size_t room = 0; room < history.rooms.size(); ++room) {
    const absl::CivilDay changed = SensorsChangedOn(history, history.rooms[room]);
    for (Day& day : history.days) {
      if (day.date <= changed) day.rooms[room].observed.reset();
    }
  }
}

bool IsEverMajor(std::span<const Day> days, size_t room) {
  return std::ranges::any_of(days, [room](const Day& day) { return day.rooms[room].major; });
}

bool IsOftenUnseen(const History& history, size_t room) {
  int days = 0;
  int unseen = 0;
  for (const Day& day : history.days) {
    days += day.observed.any() ? 1 : 0;
    unseen += day.rooms[room].observed != day.observed ? 1 : 0;
  }
  return unseen > kMostUnseenDays * days;
}

}  // namespace

History Comparable(History history) {
  if (history.days.empty()) return history;
  MaskBeforeMove(history);
  MaskBeforeNewSensors(history);
  for (size_t room = 0; room < history.rooms.size(); ++room) {
    const bool is_unseen = IsUnseenNow(history, room);
    const bool major =
        is_unseen ? IsEverMajor(history.days, room) : history.days.back().rooms[room].major;
    const bool counted = !major || !(is_unseen || IsOftenUnseen(history, room));
    for (Day& day : history.days) {
      day.rooms[room].major = major;
      day.rooms[room].counted = counted;
    }
  }
  for (Day& day : history.days) ViewWholeHome(history.rooms, day);
  return history;
}

absl::Time LatestMove(const History& history) {
  const Home& home = *history.home;
  const absl::Time end = std::min(history.now, home.MorningOf(history.days.back().date + 1));
  absl::Time latest = absl::InfinitePast();
  for (const v1::LifeEvent& event : home.resident.life_events()) {
    const absl::Time start = FromProto(event.start_time());
    if (event.kind() == v1::LIFE_EVENT_KIND_MOVE && start <= end) latest = std::max(latest, start);
  }
  return latest;
}

absl::CivilDay SensorsChangedOn(const History& history, std::string_view room) {
  const std::vector<RoomDay>& rooms = history.days.back().summary->rooms;
  const auto known = std::ranges::find(rooms, room, &RoomDay::room);
  if (known == rooms.end() || known->same_since == absl::InfinitePast()) {
    return absl::CivilDay::min();
  }
  return history.home->DateOf(known->same_since);
}

bool IsUnseenNow(const History& history, size_t room) {
  const auto newest = std::find_if(history.days.rbegin(), history.days.rend(),
                                   [](const Day& day) { return day.observed.any(); });
  return newest != history.days.rend() && newest->rooms[room].observed != newest->observed;
}

}  // namespace hearth
