#include "alerting/behaviour/follow.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "alerting/behaviour/describe.h"
#include "analytics/statistics/moments.h"
#include "base/times.h"

namespace hearth::alerting {
namespace {

// Markedly worse: this multiple of the change that people were told of, and clear of chance.
constexpr double kWorseMultiple = 1.5;
constexpr double kWorseErrors = 2.5;
// Back to usual: under this share of that change, and within the usual days' scatter.
constexpr double kReturnedShare = 0.35;
// Observed days of one change before it is accepted: six weeks.
constexpr int kDaysToAccept = 42;

// The days that a judgement rests on: fewer to say "worse" than to say "over".
struct Patience {
  size_t worse;
  size_t returned;
};

Patience PatienceOf(const Change& change) {
  if (change.scope.weekday) return {2, 3};
  return change.pace == Pace::kSlow ? Patience{7, 14} : Patience{4, 7};
}

std::span<const DatedValue> Newest(std::span<const DatedValue> days, size_t count) {
  return days.last(std::min(count, days.size()));
}

std::optional<EpisodeStep> FollowMeasure(const History& history, const Episode& episode,
                                         const Measure& measure) {
  const Change& change = episode.change;
  const Patience patience = PatienceOf(change);
  // Today's night is known at the morning's evaluation, and today's daytime is not.
  const int untold = episode.told + (change.scope.hours.end <= kNightEndHour ? 1 : 0);
  const auto baseline =
      DaysBetween(history, measure, episode.reference_end - kBaselineDays, episode.reference_end);
  auto until_told = DaysBetween(history, measure, episode.changed, untold);
  // They are set aside if they were also those of an episode that has ended.
  if (until_told.empty() && episode.told_evidence->has_scope()) {
    until_told = {{history.days.back().date, episode.told_evidence->recent()}};
  }
  const auto since = DaysBetween(history, measure, untold, INT32_MAX);
  if (baseline.size() < 2 || until_told.empty() || since.size() < patience.worse)
    return std::nullopt;

  const bool clock = IsClockTime(change.scope.quantity);
  const double usual = Typical(baseline, clock);
  const auto size_of = [&](std::span<const DatedValue> days) {
    return (Typical(days, clock) - usual) * (change.rises ? 1 : -1);
  };
  const auto told =
      Newest(until_told, episode.told == episode.raised ? patience.returned : patience.worse);
  analytics::Moments scatter;
  for (const DatedValue& day : baseline) scatter.Add(day.value);
  if (since.size() >= patience.returned &&
      size_of(Newest(since, patience.returned)) <=
          std::min(kReturnedShare * size_of(told), scatter.deviation())) {
    return episode.End(v1::ALERT_ENTRY_KIND_ENDED, measure.label + ": back to usual.");
  }

  const auto newest = Newest(since, patience.worse);
  const double error = scatter.deviation() * std::sqrt(1 / static_cast<double>(newest.size()) +
                                                       1 / static_cast<double>(told.size()));
  const auto is_beyond_told = [&](const DatedValue& day) {
    return size_of({&day, 1}) > size_of(told);
  };
  // What is already down by more than two thirds can only get worse by halving again.
  const bool halved = !change.rises && !clock && 2 * Typical(newest, false) < Typical(told, false);
  if (size_of(newest) - size_of(told) <= kWorseErrors * error ||
      !std::ranges::all_of(newest, is_beyond_told) ||
      (!halved && size_of(newest) < kWorseMultiple * size_of(told))) {
    return std::nullopt;
  }
  const double growth = size_of(told) > 0 ? size_of(newest) / size_of(told) : 1;
  std::optional<Finding> finding =
      Describe(history, {change, episode.told_evidence->strength() * growth, episode.reference_end,
                         static_cast<int>(newest.front().date - history.days.front().date)});
  if (!finding) return std::nullopt;
  finding->severity = v1::ALERT_SEVERITY_WARNING;
  finding->summary = "Markedly worse. " + finding->summary;
  for (v1::Evidence& evidence : finding->evidence) {
    evidence.set_detector(episode.told_evidence->detector());
  }
  return EpisodeStep{v1::ALERT_ENTRY_KIND_WORSENED, episode.alert->id(), *std::move(finding)};
}

// Ends an episode that has lasted for weeks, or whose home the resident has left for another.
std::optional<EpisodeStep> EndByTime(const History& history, const Episode& episode) {
  for (const v1::LifeEvent& event : history.home->resident.life_events()) {
    const absl::Time start = FromProto(event.start_time());
    if (event.kind() == v1::LIFE_EVENT_KIND_MOVE && start <= history.now &&
        history.home->DateOf(start) - history.days.front().date >
            DayOfDate(history, episode.alert->evidence(0).baseline_start_date(), episode.changed)) {
      return episode.End(v1::ALERT_ENTRY_KIND_ENDED,
                         "The resident has moved home, and Hearth learns their routine again.");
    }
  }
  if (episode.reference_end <= 0) {
    return episode.End(v1::ALERT_ENTRY_KIND_ACCEPTED,
                       "The routine from before this change is too old to compare with. Hearth now "
                       "takes the present one as the new normal.");
  }
  const int room = history.FindRoom(episode.change.scope.room);
  const auto seen = [&](const Day& day) {
    return day.IsObserved() && (room < 0 || day.rooms[room].observed == day.observed);
  };
  const int told = std::clamp(episode.told, 0, static_cast<int>(history.days.size()));
  if (std::count_if(history.days.begin() + told, history.days.end(), seen) < kDaysToAccept) {
    return std::nullopt;
  }
  return episode.End(v1::ALERT_ENTRY_KIND_ACCEPTED,
                     fmt::format("The change has lasted {} more weeks without getting markedly "
                                 "worse. Hearth now takes it as the new normal.",
                                 kDaysToAccept / 7));
}

}  // namespace

std::optional<EpisodeStep> FollowEpisode(const History& history, const Episode& episode) {
  std::optional<EpisodeStep> step =
      FollowMeasure(history, episode, MeasureOf(history, episode.change.scope));
  return step ? step : EndByTime(history, episode);
}

}  // namespace hearth::alerting
