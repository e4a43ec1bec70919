#include "alerting/behaviour/follow.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "alerting/behaviour/describe.h"
#include "alerting/behaviour/shift.h"
#include "base/times.h"

namespace hearth::alerting {
namespace {

// Markedly worse: this multiple of the change that people were told of, and clear of chance.
constexpr double kWorseMultiple = 1.5;
constexpr double kWorseErrors = 2.5;
// Back to usual: under this share of that change, and under this many spreads.
constexpr double kReturnedShare = 0.35;
constexpr double kReturnedSpreads = 1.0;
// Observed days of one change before it is accepted: six weeks.
constexpr int kDaysToAccept = 42;
// The newest days, which a detector with its own baseline compares with it.
constexpr int kUnfrozenDays = 14;
// A detector that steps by a week is given two chances to find its change again.
constexpr int kUnconfirmedDays = 14;
constexpr int kDaysBetweenNotices = 7;

// The points that a judgement rests on: fewer to say "worse" than to say "over".
struct Patience {
  size_t worse;
  size_t returned;
};

Patience PatienceOf(const Episode& episode) {
  if (episode.change.weekday) return {2, 3};
  return episode.alert->kind() == kSlowDeclineKind ? Patience{7, 14} : Patience{4, 7};
}

std::vector<Point> PointsOfEpisode(const Episode& episode, std::span<const Point> points) {
  std::vector<Point> kept(points.begin(), points.end());
  if (episode.change.weekday) {
    std::erase_if(kept, [&](const Point& point) { return (point.day - episode.changed) % 7 != 0; });
  }
  return kept;
}

EpisodeStep EndStep(const Episode& episode, v1::AlertEntryKind kind, std::string why) {
  return {kind, episode.alert->id(), {.summary = std::move(why)}};
}

EpisodeStep ReturnedStep(const Episode& episode) {
  return EndStep(episode, v1::ALERT_ENTRY_KIND_ENDED,
                 fmt::format("{}: back to usual.", episode.alert->evidence(0).measure()));
}

double SizeOf(const v1::Evidence& evidence) {
  return std::abs(evidence.recent() - evidence.usual());
}

EpisodeStep WorsenedStep(const Episode& episode, Finding finding) {
  finding.severity = v1::ALERT_SEVERITY_WARNING;
  finding.summary = "Markedly worse. " + finding.summary;
  for (v1::Evidence& evidence : finding.evidence) {
    evidence.set_detector(episode.told_evidence->detector());
  }
  return {v1::ALERT_ENTRY_KIND_WORSENED, episode.alert->id(), std::move(finding)};
}

bool CouldBeSeen(const History& history, const Day& day, const Change& change) {
  const int room = history.FindRoom(change.room);
  return day.IsObserved() && (room < 0 || day.rooms[room].observed == day.observed);
}

}  // namespace

std::optional<EpisodeStep> FollowInSeries(const History& history, const Episode& episode,
                                          const Series& series) {
  const Patience patience = PatienceOf(episode);
  const auto baseline = series.Between(episode.reference_first, episode.reference_end);
  // Today's night is known at the morning's evaluation, and today's daytime is not.
  const int untold = episode.told + (episode.change.hours == kNightHours ? 1 : 0);
  std::vector<Point> told = PointsOfEpisode(episode, series.Between(episode.changed, untold));
  const std::vector<Point> since = PointsOfEpisode(episode, series.Between(untold, INT32_MAX));
  const std::vector<Point> usual = PointsOfEpisode(episode, baseline);
  if (usual.empty() || told.empty() || since.size() < patience.worse) return std::nullopt;
  const size_t told_days = episode.told == episode.raised ? patience.returned : patience.worse;
  if (told.size() > told_days) told.erase(told.begin(), told.end() - told_days);

  Reference reference = FitReference(baseline, *series.rule);
  if (episode.change.weekday) reference.level = MeanScore(usual);
  const double told_shift = ShiftOf(told, reference, INFINITY);
  if (since.size() >= patience.returned &&
      ShiftOf(std::span(since).last(patience.returned), reference, series.rule->clip) <
          std::min(kReturnedShare * told_shift, kReturnedSpreads)) {
    return ReturnedStep(episode);
  }

  const std::span<const Point> newest = std::span(since).last(patience.worse);
  const double shift = ShiftOf(newest, reference, INFINITY);
  const double error = std::sqrt(1.0 / newest.size() + 1.0 / told.size());
  const auto above_told = [&](const Point& point) { return point.score > MeanScore(told); };
  if (shift - told_shift < kWorseErrors * error || !std::ranges::all_of(newest, above_told)) {
    return std::nullopt;
  }
  std::optional<Finding> finding =
      Describe(history, {&series, baseline, series.Between(newest.front().day, INT32_MAX),
                         episode.told_evidence->strength() * shift / std::max(told_shift, 1.0),
                         episode.alert->kind() == kSlowDeclineKind ? Pace::kSlow : Pace::kSudden,
                         episode.change.weekday});
  if (!finding) return std::nullopt;
  const v1::Evidence& now = finding->evidence.front();
  // What is already down by more than two thirds can only get worse by halving again.
  const bool halved = now.recent() < now.usual() && now.unit() != "clock" &&
                      2 * now.recent() < episode.told_evidence->recent();
  if (!halved && SizeOf(now) < kWorseMultiple * SizeOf(*episode.told_evidence)) return std::nullopt;
  return WorsenedStep(episode, *std::move(finding));
}

History FreezeBaseline(History history, const Episode& episode) {
  const int end = static_cast<int>(history.days.size()) - 1 - kUnfrozenDays;
  for (int day = std::max(episode.reference_end, 0); day < end; ++day) {
    history.days[day].observed.reset();
    for (RoomView& room : history.days[day].rooms) room.observed.reset();
  }
  return history;
}

std::optional<EpisodeStep> FollowInFindings(const History& history, const Episode& episode,
                                            std::span<const Finding> findings,
                                            int& unconfirmed_days) {
  const int today = static_cast<int>(history.days.size()) - 1;
  if (today > 0 && CouldBeSeen(history, history.days[today - 1], episode.change)) {
    ++unconfirmed_days;
  }
  for (const Finding& finding : findings) {
    const Change change = ChangeOf(finding.subject, finding.rooms);
    if (!AreRelated(change, episode.change)) continue;
    unconfirmed_days = 0;
    const v1::Evidence& now = finding.evidence.front();
    const v1::Evidence& told = *episode.told_evidence;
    if (IsSameChange(change, episode.change) && today - episode.told >= kDaysBetweenNotices &&
        now.unit() == told.unit() && SizeOf(now) >= kWorseMultiple * SizeOf(told) &&
        now.strength() >= kWorseMultiple * told.strength()) {
      return WorsenedStep(episode, finding);
    }
  }
  if (unconfirmed_days >= kUnconfirmedDays) return ReturnedStep(episode);
  return std::nullopt;
}

std::optional<EpisodeStep> EndByTime(const History& history, const Episode& episode) {
  for (const v1::LifeEvent& event : history.home->resident.life_events()) {
    const absl::Time start = FromProto(event.start_time());
    if (event.kind() == v1::LIFE_EVENT_KIND_MOVE && start <= history.now &&
        history.home->DateOf(start) - history.days.front().date > episode.reference_first) {
      return EndStep(episode, v1::ALERT_ENTRY_KIND_ENDED,
                     "The resident has moved home, and the baseline starts again.");
    }
  }
  if (episode.reference_end <= 0) {
    return EndStep(episode, v1::ALERT_ENTRY_KIND_ACCEPTED,
                   "The routine from before this change is too old to compare with. Hearth now "
                   "takes the present one as the new normal.");
  }
  const auto seen = [&](const Day& day) { return CouldBeSeen(history, day, episode.change); };
  const int told = std::clamp<int>(episode.told, 0, static_cast<int>(history.days.size()));
  if (std::count_if(history.days.begin() + told, history.days.end(), seen) < kDaysToAccept) {
    return std::nullopt;
  }
  return EndStep(episode, v1::ALERT_ENTRY_KIND_ACCEPTED,
                 fmt::format("The change has lasted {} more weeks without getting markedly worse. "
                             "Hearth now takes it as the new normal.",
                             kDaysToAccept / 7));
}

}  // namespace hearth::alerting
