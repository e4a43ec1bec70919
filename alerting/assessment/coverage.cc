#include "alerting/assessment/coverage.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "base/amounts.h"
#include "home/interpreter/life_events.h"

namespace hearth::alerting {
namespace {

std::string SaySlots(size_t slots) {
  const auto count = static_cast<double>(slots);
  return count < 2 * kSlotsPerDay ? SayAmount(count * kMinutesPerSlot, "minutes")
                                  : FormatAmount(count / kSlotsPerDay, "days");
}

void AddDaysSeen(const AssessedPeriod& period, v1::AssessmentTopic& topic) {
  std::vector<int> uncounted;
  size_t unseen = 0;
  size_t away = 0;
  size_t company = 0;
  for (int day = 0; day < period.days(); ++day) {
    const Day& on = period.lived().days[day];
    const Timeline& timeline = period.timelines()[day];
    if (!on.IsObserved()) uncounted.push_back(day);
    const SlotMask gone = timeline.SlotsOf(v1::DOING_AWAY);
    away += gone.count();
    unseen += (~on.in_view & ~gone).count();
    company += timeline.company.count();
  }
  std::vector<std::string> left_out;
  if (unseen > 0) left_out.push_back(SaySlots(unseen) + " when the home could not be seen");
  if (away > 0) left_out.push_back(SaySlots(away) + " away or in hospital");
  if (company > 0) left_out.push_back(SaySlots(company) + " of care calls or visits");
  std::string evidence = left_out.empty()
                             ? "The home was in view throughout."
                             : fmt::format("The figures leave out {}.", SayList(left_out));
  if (!uncounted.empty()) {
    evidence += fmt::format(" Over a third is missing of {}.", period.SayDates(uncounted));
  }
  const int64_t counted = period.days() - std::ssize(uncounted);
  AddFinding(
      fmt::format("Hearth could follow {} of the {}.{}", counted, FormatCount(period.days(), "day"),
                  counted > 0 && counted < 7
                      ? " That is under a week, so this is only a first impression."
                      : ""),
      evidence, topic);
}

void AddRoomsSeen(const AssessedPeriod& period, v1::AssessmentTopic& topic) {
  const History& lived = period.lived();
  std::vector<std::string> rooms;
  for (const std::string& room : lived.rooms) rooms.push_back(absl::AsciiStrToLower(room));
  if (rooms.empty()) {
    return AddUnknown("Hearth cannot tell one room from another.",
                      "No sensor that has reported has been given a room.", topic);
  }
  AddFinding(fmt::format("Sensors have reported from the {}.", SayList(rooms)),
             "Time in any other room looks like keeping still.", topic);
  for (size_t room = 0; room < rooms.size(); ++room) {
    std::vector<int> unseen;
    for (int day = 0; day < period.days(); ++day) {
      const Day& on = lived.days[day];
      if (3 * (on.observed & ~on.rooms[room].observed).count() > kSlotsPerDay)
        unseen.push_back(day);
    }
    if (unseen.empty()) continue;
    AddUnknown(fmt::format("The {} could not be seen on {}.", rooms[room],
                           FormatCount(std::ssize(unseen), "day")),
               fmt::format("Its sensors were silent, at fault or not yet fitted: {}.",
                           period.SayDates(unseen)),
               topic);
  }
}

void AddLifeEvents(const AssessedPeriod& period, v1::AssessmentTopic& topic) {
  const History& lived = period.lived();
  const Home& home = *lived.home;
  const auto add = [&](v1::LifeEventKind kind, const std::string& sentence) {
    std::vector<int> days;
    for (int day = 0; day < period.days(); ++day) {
      const absl::CivilDay date = lived.days[day].date;
      const auto holds = [&](const v1::LifeEvent& event) {
        return event.kind() == kind &&
               (kind == v1::LIFE_EVENT_KIND_MOVE ? home.DateOf(SpellOf(event).start) == date
                                                 : SlotsTouching(home, date, SpellOf(event)).any());
      };
      if (std::ranges::any_of(home.resident.life_events(), holds)) days.push_back(day);
    }
    if (days.empty()) return;
    AddFinding(sentence, fmt::format("Recorded by staff for {}.", period.SayDates(days)), topic);
  };
  add(v1::LIFE_EVENT_KIND_SECOND_OCCUPANT,
      "Someone else lives here, so the findings are of the household, not of one person.");
  add(v1::LIFE_EVENT_KIND_PET, "A pet lives here, so some movement may not be the resident's.");
  add(v1::LIFE_EVENT_KIND_MOVE, "The resident moved home, so the findings may mix two homes.");
}

}  // namespace

v1::AssessmentTopic CoverageTopic(const AssessedPeriod& period, int asked_days) {
  v1::AssessmentTopic topic = NewTopic("coverage", "What could be seen");
  if (period.days() < asked_days) {
    AddFinding(
        fmt::format("This covers {}, not {}.", FormatCount(period.days(), "day"), asked_days),
        fmt::format("The home's first event was on {}.", period.SayDates(std::array{0})), topic);
  }
  AddDaysSeen(period, topic);
  AddRoomsSeen(period, topic);
  AddLifeEvents(period, topic);
  return topic;
}

}  // namespace hearth::alerting
