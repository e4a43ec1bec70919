#include "home/days/history.h"

#include <algorithm>
#include <utility>

#include "home/days/call_slots.h"
#include "home/interpreter/life_events.h"

namespace hearth {
namespace {

// Leaves room for four care calls and a night that was not seen.
constexpr size_t kSlotsOfObservedDay = 2 * kSlotsPerDay / 3;

std::vector<std::string> RoomNames(std::span<const SummarizedDay> days) {
  std::vector<std::string> names;
  for (const SummarizedDay& day : days) {
    if (std::ranges::equal(day.summary->rooms, names, {}, &RoomDay::room)) continue;
    for (const RoomDay& room : day.summary->rooms) {
      const auto place = std::ranges::lower_bound(names, room.room);
      if (place == names.end() || *place != room.room) names.insert(place, room.room);
    }
  }
  return names;
}

// The summary's rooms are among `names`, and both are sorted.
void ViewRooms(const std::vector<std::string>& names, Day& day) {
  day.rooms.assign(names.size(), RoomView{.day = &SilentRoomDay()});
  const bool has_all = day.summary->rooms.size() == names.size();
  size_t index = 0;
  for (const RoomDay& room : day.summary->rooms) {
    while (!has_all && names[index] != room.room) ++index;
    day.rooms[index++] = {&room, day.observed, room.active, room.major};
  }
}

// Counted from the start of `date`, and at most a day outside it.
int64_t SlotOn(const Home& home, absl::CivilDay date, absl::Time time) {
  const absl::CivilSecond clock = absl::ToCivilSecond(time, home.zone);
  const absl::CivilDay day(clock);
  return day < date ? -1 : day > date ? kSlotsPerDay : SlotOf(clock);
}

// The days that a spell touches.
std::span<Day> DaysOf(const Home& home, std::span<Day> days, Spell spell) {
  return {std::ranges::lower_bound(days, home.DateOf(spell.start), {}, &Day::date),
          std::ranges::upper_bound(days, home.DateOf(std::max(spell.start, spell.end)), {},
                                   &Day::date)};
}

void MaskLifeEvents(History& history) {
  const Home& home = *history.home;
  for (const v1::LifeEvent& event : home.resident.life_events()) {
    if (!IsAbsence(event) && event.kind() != v1::LIFE_EVENT_KIND_VISITORS) continue;
    for (Day& day : DaysOf(home, history.days, SpellOf(event))) {
      day.observed &= ~SlotsTouching(home, day.date, SpellOf(event));
    }
  }
  for (Day& day : history.days) day.observed &= ~SlotsLeftToCarers(home, day);
}

// A spell that is over is a fact. One that lasts may yet turn out to have been an unused room, so
// a day goes by the last word on it.
void MaskBlindSpells(History& history) {
  const Home& home = *history.home;
  const std::span<Day> days = history.days;
  for (std::ptrdiff_t known = 0; known < std::ssize(days); ++known) {
    const std::ptrdiff_t oldest = known - kHindsightDays;
    for (const auto& [name, spell] : days[known].summary->blind_spells) {
      const bool is_last_word = spell.end < absl::InfiniteFuture() || known + 1 == std::ssize(days);
      const std::ptrdiff_t end = (is_last_word ? known : oldest) + 1;
      if (end <= 0) continue;
      const int room = history.FindRoom(name);
      for (Day& day :
           DaysOf(home, days.first(end).subspan(std::max<std::ptrdiff_t>(oldest, 0)), spell)) {
        const SlotMask seen = ~SlotsWithin(home, day.date, spell);
        if (room >= 0) {
          day.rooms[room].observed &= seen;
          day.rooms[room].active &= seen;
        }
        if (!name.empty()) continue;
        day.observed &= seen;
        day.in_view &= seen;
        for (RoomView& view : day.rooms) view.observed &= seen;
      }
    }
  }
}

}  // namespace

bool Day::IsObserved() const { return observed.all() || observed.count() >= kSlotsOfObservedDay; }

int History::FindRoom(std::string_view room) const {
  const auto found = std::ranges::find(rooms, room);
  return found == rooms.end() ? -1 : static_cast<int>(found - rooms.begin());
}

const Day* History::DayAt(std::ptrdiff_t index) const {
  if (index >= 0 && index < std::ssize(days)) return &days[index];
  const std::optional<Day>& beside = index < 0 ? day_before : day_after;
  return beside ? &*beside : nullptr;
}

SlotMask SlotsWithin(const Home& home, absl::CivilDay date, Spell spell) {
  return SlotRange(SlotOn(home, date, spell.start) + 1, SlotOn(home, date, spell.end));
}

SlotMask SlotsTouching(const Home& home, absl::CivilDay date, Spell spell) {
  return SlotRange(SlotOn(home, date, spell.start),
                   SlotOn(home, date, spell.end - absl::Nanoseconds(1)) + 1);
}

void ViewWholeHome(std::span<const std::string> rooms, Day& day) {
  const DaySummary& summary = *day.summary;
  HomeView& whole = day.whole = {.observed = day.observed, .out = summary.out};
  if (summary.has_outside_door) whole.out_observed = day.observed;
  SlotMask in_a_room;
  for (size_t room = 0; room < rooms.size(); ++room) {
    const std::string_view name = rooms[room];
    const RoomView& view = day.rooms[room];
    in_a_room |= view.day->active;
    if (view.major || (name == "Entrance" && view.observed.any())) {
      whole.out_observed &= view.observed;
    }
    if (!view.counted) continue;
    if (view.major) whole.observed &= view.observed;
    whole.active |= view.active;
    if (name != "Bedroom") whole.up |= view.active;
  }
  const SlotMask without_room = summary.active & ~in_a_room;
  whole.active |= without_room;
  whole.up |= without_room;
}

History AssembleHistory(std::shared_ptr<const Home> home, absl::CivilDay first,
                        std::vector<SummarizedDay> summaries, absl::Time now) {
  History history{.home = std::move(home), .now = now, .rooms = RoomNames(summaries)};
  history.days.reserve(summaries.size());
  for (auto& [summary, detail] : summaries) {
    history.days.push_back({.date = first++,
                            .summary = std::move(summary),
                            .observed = ~SlotMask(),
                            .detail = std::move(detail)});
  }
  const Spell unknown = {now, absl::InfiniteFuture()};
  for (Day& day : DaysOf(*history.home, history.days, unknown)) {
    day.observed = ~SlotsTouching(*history.home, day.date, unknown);
  }
  for (Day& day : history.days) day.in_view = day.observed;
  MaskLifeEvents(history);
  for (Day& day : history.days) ViewRooms(history.rooms, day);
  MaskBlindSpells(history);
  for (Day& day : history.days) ViewWholeHome(history.rooms, day);
  return history;
}

void Narrow(absl::CivilDay first, absl::CivilDay last, History& history) {
  std::vector<Day>& days = history.days;
  const auto past = std::ranges::upper_bound(days, last, {}, &Day::date);
  if (past != days.end()) history.day_after = std::move(*past);
  days.erase(past, days.end());
  const auto start = std::ranges::lower_bound(days, first, {}, &Day::date);
  if (start != days.begin()) history.day_before = std::move(*std::prev(start));
  days.erase(days.begin(), start);
}

}  // namespace hearth
