#include "alerting/behaviour/cohorts/night_shift.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "alerting/episodes/evidence.h"
#include "analytics/statistics/moments.h"
#include "base/times.h"
#include "home/interpreter/night.h"

namespace hearth::alerting {
namespace {

// Added to the scatter, in square roots of slots, so that one visit to a room that is never used at
// night is not infinitely unusual.
constexpr double kScatterFloor = 0.25;
// No night counts for more than this many scatters, so that it takes three wild nights and not one.
constexpr double kMostNightScore = 3.5;
// Nights come in good and bad spells, so the mean of many is less sure than independent nights
// would make it. This is the variance that is left however many there are.
constexpr double kSpellVariance = 0.1;
// Calmer nights are seldom a worry, and must go further to be reported.
constexpr double kCalmerWeight = 0.6;
// Another room is named when it has moved the same way by this many scatters.
constexpr double kNamedRoomScore = 1;
// Two thirds of the recent nights must be observed, or of this many in a longer span. While an
// episode is open, all but its newest two weeks are masked.
constexpr int kEnoughNights = 14;

// Slots rather than activations, which swing with how long someone lingers under a sensor.
double MinutesOfNight(const RoomView& eve, const RoomView& morning) {
  static const SlotMask kEve = HourRange(kNightStartHour, 24);
  static const SlotMask kMorning = HourRange(0, kNightEndHour);
  constexpr size_t kSlots = kHoursInNight * kSlotsPerHour;
  const SlotMask seen = (eve.observed & kEve) | (morning.observed & kMorning);
  const size_t observed = seen.count();
  if (3 * observed < 2 * kSlots) return analytics::kMissing;
  const size_t active = (((eve.active & kEve) | (morning.active & kMorning)) & seen).count();
  return 1.0 * kMinutesPerSlot * active * kSlots / observed;
}

// Anscombe's transform, which gives small and large counts the same scatter.
double Steadied(double minutes) { return std::sqrt(minutes / kMinutesPerSlot + 0.375); }

size_t BaselineStart(size_t first) { return first - std::min<size_t>(first, kBaselineDays); }

std::string InSentence(const std::string& room) { return "the " + absl::AsciiStrToLower(room); }

}  // namespace

Nights::Nights(const History& history)
    : history_(history),
      minutes_(history.rooms.size(), std::vector(history.days.size(), analytics::kMissing)) {
  for (size_t day = 1; day < history.days.size(); ++day) {
    for (size_t room = 0; room < minutes_.size(); ++room) {
      minutes_[room][day] =
          MinutesOfNight(history.days[day - 1].rooms[room], history.days[day].rooms[room]);
    }
  }
}

NightShift Nights::ShiftFrom(size_t first) const {
  NightShift shift{.first = first};
  double squares = 0;
  for (size_t room = 0; room < minutes_.size(); ++room) {
    const std::vector<double>& minutes = minutes_[room];
    // A room that cannot be seen now has nothing to say.
    if (std::isnan(minutes.back())) continue;
    analytics::Moments usual;
    for (size_t day = BaselineStart(first); day < first; ++day) usual.Add(Steadied(minutes[day]));
    if (usual.count() < kProvisionalDays) continue;

    const double scatter = std::hypot(usual.deviation(), kScatterFloor);
    analytics::Moments scores;
    analytics::Moments clipped;
    for (size_t day = first; day < minutes.size(); ++day) {
      const double score = (Steadied(minutes[day]) - usual.mean()) / scatter;
      scores.Add(score);
      clipped.Add(std::clamp(score, -kMostNightScore, kMostNightScore));
    }
    if (3 * scores.count() <= 2 * std::min<int>(minutes.size() - first, kEnoughNights)) continue;
    const double weight = clipped.mean() < 0 ? kCalmerWeight : 1;
    squares += std::pow(weight * clipped.mean(), 2) /
               (1.0 / clipped.count() + 1.0 / usual.count() + kSpellVariance);
    shift.rooms.push_back({room, weight * scores.mean()});
  }
  shift.distance = std::sqrt(squares);
  std::ranges::stable_sort(shift.rooms, std::greater(),
                           [](const RoomShift& room) { return std::abs(room.score); });
  return shift;
}

v1::Evidence Nights::EvidenceFor(size_t room, size_t first) const {
  std::vector<DatedValue> baseline;
  std::vector<DatedValue> since;
  for (size_t day = BaselineStart(first); day < history_.days.size(); ++day) {
    if (std::isnan(minutes_[room][day])) continue;
    (day < first ? baseline : since).push_back({history_.days[day].date, minutes_[room][day]});
  }
  return MakeEvidence({.measure = history_.rooms[room] + " activity at night",
                       .unit = "minutes",
                       .recent = Typical(since, /*median=*/false),
                       .baseline = baseline,
                       .since = since,
                       .settled_days = kSettledDays});
}

Finding Nights::Describe(const NightShift& shift, std::string_view detector,
                         double strength) const {
  const bool more = shift.rooms.front().score > 0;
  Finding finding{.subject = more ? "more/23-6" : "less/23-6"};
  std::vector<std::string> others;
  for (const auto& [room, score] : shift.rooms) {
    if (!finding.rooms.empty()) {
      if ((more ? score : -score) < kNamedRoomScore) continue;
      others.push_back(InSentence(history_.rooms[room]));
    }
    finding.rooms.push_back(history_.rooms[room]);
    v1::Evidence& evidence = finding.evidence.emplace_back(EvidenceFor(room, shift.first));
    evidence.set_detector(std::string(detector));
    evidence.set_strength(strength);
  }
  const v1::Evidence& main = finding.evidence.front();
  finding.summary = fmt::format(
      "{} active in {} at night: about {:.0f} minutes a night over the last {} nights; usually "
      "{:.0f}.",
      more ? "More" : "Less", InSentence(finding.rooms.front()), main.recent(),
      history_.days.size() - shift.first, main.usual());
  if (others.empty()) return finding;
  finding.summary +=
      fmt::format(" Also in {}{}{}.", absl::StrJoin(others.begin(), others.end() - 1, ", "),
                  others.size() > 1 ? " and " : "", others.back());
  return finding;
}

}  // namespace hearth::alerting
