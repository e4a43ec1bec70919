#include "alerting/behaviour/guests.h"

#include <fmt/format.h>

#include <algorithm>

#include "alerting/behaviour/describe.h"

namespace hearth::alerting {
namespace {

// One busy day is a visit, and is left out without asking anyone.
constexpr int kDaysOfStay = 2;
// A guest who is out for a day has not left.
constexpr int kDaysToHaveLeft = 2;

// From the first day with company to the last.
struct GuestStay {
  int first = 0;
  int last = 0;
  int days = 0;

  bool IsAskedIn(const Episode& question) const {
    return first <= question.raised && question.changed <= last;
  }
};

std::vector<GuestStay> StaysIn(const History& history) {
  std::vector<GuestStay> stays;
  for (int day = 0; day < std::ssize(history.days); ++day) {
    if (!history.days[day].summary->likely_company || !history.days[day].IsObserved()) continue;
    if (stays.empty() || day - stays.back().last > kDaysToHaveLeft) stays.push_back({.first = day});
    stays.back().last = day;
    ++stays.back().days;
  }
  return stays;
}

std::optional<EpisodeStep> AskAbout(const History& history, const GuestStay& stay) {
  const Scope changes = {v1::QUANTITY_ROOM_CHANGES, "", kDayHours};
  std::optional<v1::Evidence> evidence = EvidenceOf(
      history, {{changes, true}, 1, stay.first, stay.first}, MeasureOf(history, changes));
  if (!evidence) return std::nullopt;
  evidence->set_detector("company");
  return EpisodeStep{
      .finding = {
          .category = v1::ALERT_CATEGORY_EQUIPMENT,
          .kind = std::string(kGuestKind),
          .summary = fmt::format(
              "Is someone staying? For {} days the whole home has been busier, with {:.0f} "
              "changes of room a day against the usual {:.0f}. Hearth is leaving these days "
              "out. If there is a guest, mark visitors. If not, close this as a false alarm, "
              "and the days will count as the resident's own.",
              stay.last - stay.first + 1, evidence->recent(), evidence->usual()),
          .evidence = {*std::move(evidence)}}};
}

// A guest comes and goes in the middle of a day, so the days on either side are in doubt too.
void MaskStay(const GuestStay& stay, History& history) {
  const int first = stay.first - (stay.days >= kDaysOfStay ? 1 : 0);
  const int end = std::min(stay.last + 2, static_cast<int>(history.days.size()));
  for (int day = std::max(first, 0); day < end; ++day) {
    Day& on = history.days[day];
    on.observed &= day > stay.last && stay.days < kDaysOfStay ? HourRange(12, 24) : SlotMask();
    for (RoomView& room : on.rooms) room.observed &= on.observed;
    on.whole.observed &= on.observed;
    on.whole.out_observed &= on.observed;
  }
}

}  // namespace

std::optional<EpisodeStep> LeaveOutGuests(std::span<const Episode> questions, History& history) {
  const std::vector<GuestStay> stays = StaysIn(history);
  const int yesterday = static_cast<int>(history.days.size()) - 2;
  const bool is_staying = !stays.empty() && yesterday - stays.back().last < kDaysToHaveLeft;
  const auto lasting = std::ranges::find_if(questions, [](auto& one) { return !one.ended; });
  std::optional<EpisodeStep> step;
  if (lasting != questions.end()) {
    if (!is_staying) {
      step = lasting->End(v1::ALERT_ENTRY_KIND_ENDED,
                          "Hearth is no longer leaving days out for this.");
    }
  } else if (is_staying && stays.back().days >= kDaysOfStay &&
             std::ranges::none_of(questions,
                                  [&](auto& one) { return stays.back().IsAskedIn(one); })) {
    step = AskAbout(history, stays.back());
  }
  for (const GuestStay& stay : stays) {
    const auto denies = [&](const Episode& question) {
      return stay.IsAskedIn(question) && question.alert->outcome() == v1::ALERT_OUTCOME_FALSE_ALARM;
    };
    if (std::ranges::none_of(questions, denies)) MaskStay(stay, history);
  }
  return step;
}

}  // namespace hearth::alerting
