#include "alerting/behaviour/blob_detector.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "alerting/behaviour/change.h"
#include "alerting/behaviour/routines/room_history.h"
#include "alerting/behaviour/routines/routine_words.h"
#include "alerting/behaviour/series.h"
#include "alerting/episodes/evidence.h"
#include "analytics/routines/routine_map.h"
#include "analytics/statistics/moments.h"
#include "base/times.h"
#include "base/weekdays.h"

namespace hearth::alerting {
namespace {

using analytics::Comparison;
using analytics::KindChange;

struct RoutineWindow {
  int recent_days;
  // The observed days that each side needs.
  size_t fewest_recent;
  size_t fewest_baseline;
};
constexpr RoutineWindow kAllDays{RecentRoutineDays(0), 10, kProvisionalDays};
constexpr RoutineWindow kOneWeekday{RecentRoutineDays(1), 5, 8};

// A room that was last observed longer ago than this is not judged.
constexpr int kStaleDays = 2;
// A change belongs to one weekday only while the other days show less than this.
constexpr double kOtherDaysZ = 2.5;
// A sensor with this share of a room's activations shapes its clusters.
constexpr double kShapingShare = 0.2;
// Blobs settle long before a map's fine detail does.
constexpr int kDetectionEpochs = 200;

// Whether a sensor that shapes the room's clusters was fitted, or fell silent, between the sides.
bool SensorsDiffer(const analytics::RoomDays& room, const Comparison& comparison) {
  const auto shares = [&room](const analytics::DayList& days) {
    std::vector<double> counts(room.sensors);
    double total = 0;
    for (const size_t day : days) {
      for (size_t cluster = room.days[day].begin; cluster < room.days[day].end; ++cluster) {
        for (size_t sensor = 0; sensor < room.sensors; ++sensor) {
          counts[sensor] += room.ActivationsOf(cluster)[sensor];
          total += room.ActivationsOf(cluster)[sensor];
        }
      }
    }
    for (double& count : counts) count /= total;  // NaN without clusters, which equals nothing.
    return counts;
  };
  // The oldest and newest halves, because the change may lie inside either side.
  const auto& [baseline, recent, uneven] = comparison;
  const auto oldest = shares({baseline.begin(), baseline.begin() + std::ssize(baseline) / 2});
  const auto newest = shares({recent.begin() + std::ssize(recent) / 2, recent.end()});
  for (size_t sensor = 0; sensor < room.sensors; ++sensor) {
    if ((oldest[sensor] == 0 && newest[sensor] >= kShapingShare) ||
        (newest[sensor] == 0 && oldest[sensor] >= kShapingShare)) {
      return true;
    }
  }
  return false;
}

v1::Evidence BlobEvidence(const RoomHistory& history, const Comparison& comparison,
                          const KindChange& change, int weekday) {
  const analytics::CountShift& shift = change.shift;
  std::vector<double> counts(shift.baseline.begin(), shift.baseline.end());
  counts.insert(counts.end(), shift.recent.begin(), shift.recent.end());
  std::vector<DatedValue> days;
  for (const analytics::DayList& list : {comparison.baseline, comparison.recent}) {
    for (const auto day : list) days.push_back({history.dates[day], counts[days.size()]});
  }
  // The change began where the run of days that are nearer the new rate than the old weighs most.
  const double midway = (std::sqrt(shift.baseline_mean) + std::sqrt(shift.recent_mean)) / 2;
  double run = 0, heaviest = 0;
  size_t onset = comparison.baseline.size();
  for (size_t i = days.size(); i-- > 0;) {
    run += (std::sqrt(counts[i]) - midway) * shift.z;
    if (run > heaviest) heaviest = run, onset = i;
  }
  return MakeEvidence({.measure = KindWords(history, change.kind) +
                                  (weekday == 0 ? "" : " on " + hearth::WeekdayName(weekday) + "s"),
                       .unit = "visits",
                       .recent = shift.recent_mean,
                       .strength = change.strength,
                       .baseline = std::span(days).first(comparison.baseline.size()),
                       .since = std::span(days).subspan(comparison.baseline.size()),
                       .settled_days = size_t{kSettledDays} / (weekday == 0 ? 1 : 7),
                       .change_date = days[onset].date});
}

std::string RoutineSubject(const std::string& room, const KindChange& change, int weekday) {
  const int end = (change.kind.first_minute + change.kind.minutes) / 60;
  Change subject{.direction = change.shift.z > 0 ? Direction::kMore : Direction::kLess,
                 .hours = {change.kind.first_minute / 60, end > 24 ? end - 24 : end},
                 .room = room};
  if (weekday != 0) subject.weekday = static_cast<absl::Weekday>(weekday - 1);
  return SubjectOf(subject);
}

// One room's newest days against its baseline: all days, or one weekday.
class RoutineCheck {
 public:
  RoutineCheck(absl::CivilDay last, int weekday)
      : window_(weekday == 0 ? kAllDays : kOneWeekday),
        recent_{last - window_.recent_days + 1, last, weekday},
        baseline_{recent_.first - kBaselineDays, recent_.first - 1, weekday} {}

  std::optional<Finding> Run(const RoomHistory& all, double threshold_scale) const {
    const Comparison screened = CompareDays(all.room, all.DaysIn(baseline_), all.DaysIn(recent_));
    if (screened.recent.size() < window_.fewest_recent ||
        screened.baseline.size() < window_.fewest_baseline) {
      return std::nullopt;
    }
    std::vector<KindChange> changes = ScreenKinds(all.room, screened, threshold_scale);
    std::erase_if(changes, [&](const KindChange& change) { return OtherDaysShare(all, change); });
    if (changes.empty() || SensorsDiffer(all.room, screened)) return std::nullopt;

    const auto [mapped, comparison] = OnlyCompared(all.room, screened);
    if (mapped.clusters.size() < analytics::kFewestMapPoints) return std::nullopt;
    const analytics::RoutineMap map = FitRoutineMap(mapped, {.epochs = kDetectionEpochs});
    const int weekday = recent_.weekday;
    Finding finding{.kind = "ROUTINE_CHANGE", .rooms = {all.name}};
    for (const KindChange& change : changes) {
      if (BlobsShowing(mapped, map, comparison, change).empty()) continue;
      if (finding.evidence.empty()) finding.subject = RoutineSubject(all.name, change, weekday);
      finding.summary += finding.evidence.empty() ? "" : " ";
      finding.summary +=
          ChangeSentence(all, change, window_.recent_days / (weekday == 0 ? 1 : 7), weekday);
      finding.evidence.push_back(BlobEvidence(all, screened, change, weekday));
    }
    if (finding.evidence.empty()) return std::nullopt;
    return finding;
  }

 private:
  // Whether what looks like one weekday's change is part of a wider one.
  bool OtherDaysShare(const RoomHistory& history, const KindChange& change) const {
    if (recent_.weekday == 0) return false;
    const auto others = [&](const DateSpan& span) {
      analytics::DayList days = history.DaysIn(span.On(0));
      std::erase_if(days, [&](size_t day) { return span.Holds(history.dates[day]); });
      return days;
    };
    const Comparison rest = CompareDays(history.room, others(baseline_), others(recent_));
    if (rest.baseline.size() < 2 || rest.recent.size() < 2) return false;
    const auto of_kind = [&](size_t cluster) { return change.kind.Holds(history.room, cluster); };
    return ShiftOf(history.room, rest, of_kind).z * std::copysign(1, change.shift.z) >= kOtherDaysZ;
  }

  RoutineWindow window_;
  DateSpan recent_;
  DateSpan baseline_;
};

}  // namespace

std::vector<Finding> DetectBlobChanges(const DetectorInput& input) {
  const History& history = input.history;
  std::vector<Finding> findings;
  if (history.days.size() < kAllDays.fewest_baseline + kAllDays.fewest_recent) return findings;
  const absl::CivilDay last =
      std::min(history.days.back().date, history.home->DateOf(history.now) - 1);
  const DateSpan read{last - kOneWeekday.recent_days - kBaselineDays + 1, last};
  for (size_t room = 0; room < history.rooms.size(); ++room) {
    if (IsPassedThrough(history.rooms[room])) continue;
    const RoomHistory all =
        ReadRoom(history, room, [&read](absl::CivilDay date) { return read.Holds(date); });
    if (all.dates.empty() || last - all.dates.back() >= kStaleDays) continue;
    for (int weekday = 0; weekday <= 7; ++weekday) {
      if (auto finding = RoutineCheck(last, weekday).Run(all, input.threshold_scale)) {
        findings.push_back(*std::move(finding));
        break;
      }
    }
  }
  std::ranges::sort(findings, std::greater(),
                    [](const Finding& finding) { return finding.evidence.front().strength(); });
  return findings;
}

}  // namespace hearth::alerting
