#include "server/derived/cohorts/learning_study.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "alerting/behaviour/cohorts/readings.h"
#include "analytics/cohorts/learning_size.h"
#include "base/in_parallel.h"
#include "base/status_macros.h"
#include "base/times.h"
#include "server/derived/cohorts/profiles.h"

namespace hearth::server {
namespace {

// The mean has settled long before, and each resident takes 40 SVMs.
constexpr size_t kMostStudied = 50;
// They are chosen from a sample, so that a larger fleet costs no more.
constexpr size_t kMostCandidates = 10 * kMostStudied;
// A size is left out if it would narrow the study to fewer residents than this, or than half.
constexpr size_t kFewestStudied = 5;
// Twice the baseline, so that a home with gaps still has the 78 days of the largest size.
constexpr int kStudiedDays = 2 * kBaselineDays;

// One for each size that the resident has the days for.
using StudyScores = std::vector<std::array<double, analytics::kTimesOfDay>>;

struct Studied {
  absl::CivilDay date;
  std::vector<HomePtr> homes;
};

absl::StatusOr<Studied> ChooseStudied(const Profiles& profiles, const std::vector<HomePtr>& homes,
                                      std::string_view date) {
  std::vector<HomePtr> candidates;
  for (const size_t i : analytics::SampleOf(homes.size(), kMostCandidates)) {
    candidates.push_back(homes[i]);
  }
  ASSIGN_OR_RETURN(const FleetProfiles fleet, profiles.Load(std::move(candidates), date));
  Studied studied{.date = fleet.date};
  std::vector<size_t> order = analytics::Shuffled(fleet.homes.size());
  std::ranges::stable_sort(order, std::greater(),
                           [&](size_t i) { return fleet.profiles[i].observed_days(); });
  order.resize(std::min(order.size(), kMostStudied));
  for (const size_t i : order) studied.homes.push_back(fleet.homes[i]);
  return studied;
}

StudyScores ScoreResident(const History& history) {
  const std::vector<analytics::DayReadings> days = alerting::ObservedDays(history);
  // Every size draws on the same days, so that only their number differs.
  const auto pool =
      std::span(days).last(std::min(days.size(), analytics::kLearningSizes.back().days()));
  StudyScores scores;
  for (const analytics::LearningSize& size : analytics::kLearningSizes) {
    if (size.days() <= pool.size()) scores.push_back(LearningScores(pool, size));
  }
  return scores;
}

// Residents differ far more than sizes do, so every size must be a mean over the same ones.
void KeepComparable(std::vector<StudyScores>& residents) {
  std::erase_if(residents, [](const StudyScores& scores) { return scores.empty(); });
  if (residents.empty()) return;
  std::ranges::stable_sort(residents, std::greater(), std::ranges::size);
  const size_t sizes = residents[std::min(kFewestStudied, (residents.size() + 1) / 2) - 1].size();
  std::erase_if(residents, [&](const StudyScores& scores) { return scores.size() < sizes; });
  for (StudyScores& scores : residents) scores.resize(sizes);
}

}  // namespace

absl::StatusOr<v1::LearningStudy> RunLearningStudy(const Profiles& profiles,
                                                   DaySummaries& summaries,
                                                   const std::vector<HomePtr>& homes,
                                                   std::string_view date) {
  ASSIGN_OR_RETURN(const Studied studied, ChooseStudied(profiles, homes, date));
  std::vector<StudyScores> residents(studied.homes.size());
  RETURN_IF_ERROR(InParallel(residents.size(), [&](size_t i) -> absl::Status {
    ASSIGN_OR_RETURN(const auto history,
                     summaries.AsOf(studied.homes[i], studied.date, kStudiedDays));
    residents[i] = ScoreResident(history);
    return absl::OkStatus();
  }));
  KeepComparable(residents);

  v1::LearningStudy study;
  study.set_date(FormatDate(studied.date));
  for (const char* name : analytics::kTimeOfDayNames) study.add_times_of_day(name);
  for (size_t s = 0; !residents.empty() && s < residents.front().size(); ++s) {
    std::array<analytics::Moments, analytics::kTimesOfDay> times;
    for (const StudyScores& scores : residents) {
      for (size_t t = 0; t < times.size(); ++t) times[t].Add(scores[s][t]);
    }
    v1::LearningSize& size = *study.add_sizes();
    size.set_training_days(static_cast<int>(analytics::kLearningSizes[s].training_days));
    size.set_test_days(static_cast<int>(analytics::kLearningSizes[s].test_days));
    size.set_residents(times[0].count());
    for (const analytics::Moments& time : times) size.add_f_measures(time.mean());
    size.set_mean_f_measure(
        std::accumulate(size.f_measures().begin(), size.f_measures().end(), 0.0) / times.size());
  }
  if (!study.sizes().empty()) return study;
  return absl::FailedPreconditionError(fmt::format(
      "too few days to tell: the study takes {} observed days in the {} weeks up to {}, with a "
      "sensor in the bedroom, bathroom or lounge",
      analytics::kLearningSizes.front().days(), kStudiedDays / 7, study.date()));
}

}  // namespace hearth::server
