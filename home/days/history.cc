#include "home/days/history.h"

#include <algorithm>
#include <utility>

#include "analytics/cohorts/busyness.h"
#include "home/days/masks.h"

namespace hearth {
namespace {

// Leaves room for four care calls and a night that was not seen.
constexpr size_t kSlotsOfObservedDay = 2 * kSlotsPerDay / 3;

const v1::RoomDay& SilentRoomDay() {
  static const v1::RoomDay* const silent = [] {
    auto* day = new v1::RoomDay;
    day->mutable_slot_activations()->Resize(kSlotsPerDay, 0);
    day->mutable_slot_visits()->Resize(kSlotsPerDay, 0);
    day->mutable_busyness()->Resize(analytics::kTimesOfDay, 0);
    for (int time = 0; time < analytics::kTimesOfDay; ++time) {
      day->add_time_between_events(static_cast<float>(analytics::TimeBetweenEvents({}, time)));
    }
    WriteSlots({}, *day->mutable_active_slots());
    return day;
  }();
  return *silent;
}

std::vector<std::string> RoomNames(
    const std::vector<std::shared_ptr<const v1::DaySummary>>& summaries) {
  std::vector<std::string> names;
  for (const auto& summary : summaries) {
    for (const v1::RoomDay& room : summary->rooms()) {
      if (std::ranges::find(names, room.room()) == names.end()) names.push_back(room.room());
    }
  }
  std::ranges::sort(names);
  return names;
}

// Both the summary's rooms and `names` are sorted.
std::vector<RoomView> ViewRooms(const v1::DaySummary& summary,
                                const std::vector<std::string>& names) {
  std::vector<RoomView> views(names.size(), RoomView{.day = &SilentRoomDay()});
  size_t index = 0;
  for (const v1::RoomDay& room : summary.rooms()) {
    while (names[index] != room.room()) ++index;
    views[index].day = &room;
    views[index++].active = ReadSlots(room.active_slots());
  }
  return views;
}

}  // namespace

bool Day::IsObserved() const { return observed.all() || observed.count() >= kSlotsOfObservedDay; }

int History::FindRoom(std::string_view room) const {
  const auto found = std::ranges::find(rooms, room);
  return found == rooms.end() ? -1 : static_cast<int>(found - rooms.begin());
}

int64_t SlotInHistory(const History& history, absl::Time time) {
  // Keeps the arithmetic in range for a time that is infinitely far ahead.
  const absl::CivilSecond clock =
      absl::ToCivilSecond(std::min(time, history.now), history.home->zone);
  return (absl::CivilDay(clock) - history.days.front().date) * kSlotsPerDay + SlotOf(clock);
}

void MaskSlots(History& history, int64_t first, int64_t end) {
  for (int64_t day = std::max<int64_t>(first, 0) / kSlotsPerDay;
       day < std::ssize(history.days) && day * kSlotsPerDay < end; ++day) {
    history.days[day].observed &= ~SlotRange(first - day * kSlotsPerDay, end - day * kSlotsPerDay);
  }
}

History AssembleHistory(std::shared_ptr<const Home> home, absl::CivilDay first,
                        std::vector<std::shared_ptr<const v1::DaySummary>> summaries,
                        absl::Time now) {
  History history{.home = std::move(home), .now = now, .rooms = RoomNames(summaries)};
  if (summaries.empty()) return history;
  history.days.reserve(summaries.size());
  for (auto& summary : summaries) {
    std::vector<RoomView> rooms = ViewRooms(*summary, history.rooms);
    history.days.push_back({first++, std::move(summary), ~SlotMask(), std::move(rooms)});
  }

  MaskSlots(history, SlotInHistory(history, now), std::ssize(history.days) * kSlotsPerDay);
  MaskOutages(history);
  MaskLifeEvents(history);
  for (Day& day : history.days) {
    for (RoomView& room : day.rooms) room.observed = day.observed;
  }
  MaskSilentSensors(history);
  return history;
}

}  // namespace hearth
