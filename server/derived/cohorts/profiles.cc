#include "server/derived/cohorts/profiles.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <utility>

#include "alerting/behaviour/cohorts/readings.h"
#include "analytics/cohorts/cohort_fit.h"
#include "base/in_parallel.h"
#include "base/status_macros.h"
#include "base/times.h"

namespace hearth::server {
namespace {

// A move is one of the last four weeks against the eight before.
constexpr int kRecentProfileDays = 28;
// Each try reads every home's profile.
constexpr int kMostEarlierDatesTried = 2;

bool HasEnoughForCohorts(const FleetProfiles& fleet) {
  return std::cmp_greater_equal(
      std::ranges::count_if(fleet.profiles,
                            [](const auto& each) { return !each.all_days().empty(); }),
      analytics::kFewestResidents);
}

void WriteFeatures(std::span<const analytics::DayReadings> days,
                   google::protobuf::RepeatedField<float>& field) {
  const analytics::Features features = FeaturesOf(days);
  field.Assign(features.begin(), features.end());
}

}  // namespace

absl::StatusOr<absl::CivilDay> Profiles::LatestDate(const std::vector<HomePtr>& homes) const {
  const absl::Time now = clock_.Now();
  // The next date's night starts an hour before midnight. A large fleet waits for that night to
  // end, because only then can its profiles be stored.
  const int turn_hour = analytics::kTimeOfDayBounds[homes.size() > kLargeFleet ? 1 : 0];
  const auto last_over = [&](absl::TimeZone zone) {
    return absl::CivilDay(absl::ToCivilHour(now, zone) - turn_hour) - 1;
  };
  absl::CivilDay over = last_over(homes.empty() ? absl::UTCTimeZone() : homes.front()->zone);
  for (const HomePtr& home : homes) over = std::min(over, last_over(home->zone));

  std::optional<absl::CivilDay> latest;
  for (const HomePtr& home : homes) {
    ASSIGN_OR_RETURN(const auto event,
                     events_.Last(home->resident.id(), now + absl::Milliseconds(1)));
    if (event) latest = std::max(latest, std::optional(home->DateOf(event->time)));
    if (latest >= over) return over;
  }
  return latest.value_or(over);
}

absl::StatusOr<std::optional<absl::CivilDay>> Profiles::EndOfHistory(
    const std::vector<HomePtr>& homes, absl::CivilDay last) const {
  std::vector<absl::CivilDay> ends;
  for (const HomePtr& home : homes) {
    ASSIGN_OR_RETURN(const auto event, events_.Last(home->resident.id(), home->StartOf(last + 1)));
    if (event) ends.push_back(home->DateOf(event->time));
  }
  if (ends.size() < analytics::kFewestResidents) return std::nullopt;
  std::ranges::sort(ends, std::greater());
  return ends[analytics::kFewestResidents - 1];
}

v1::BusynessProfile ProfileOf(const History& history, absl::CivilDay date) {
  v1::BusynessProfile profile;
  const std::vector<analytics::DayReadings> days = alerting::ObservedDays(history);
  profile.set_observed_days(static_cast<int>(days.size()));
  if (days.size() < kProvisionalDays) return profile;

  WriteFeatures(days, *profile.mutable_all_days());
  const analytics::DaySplit split = SplitForRepeatability(days);
  WriteFeatures(split.training, *profile.mutable_training_days());
  WriteFeatures(split.test, *profile.mutable_test_days());
  const size_t recent = alerting::ObservedDays(history, date - (kRecentProfileDays - 1)).size();
  const size_t earlier = days.size() - recent;
  if (std::min(recent, earlier) >= kProvisionalDays) {
    WriteFeatures(std::span(days).last(recent), *profile.mutable_recent_days());
    WriteFeatures(std::span(days).first(earlier), *profile.mutable_earlier_days());
  }
  return profile;
}

absl::StatusOr<FleetProfiles> Profiles::Load(std::vector<HomePtr> homes,
                                             std::string_view date) const {
  ASSIGN_OR_RETURN(absl::CivilDay day, date.empty() ? LatestDate(homes) : ParseDate(date));
  ASSIGN_OR_RETURN(FleetProfiles fleet, LoadAsOf(std::move(homes), day));
  if (!date.empty() || HasEnoughForCohorts(fleet)) return fleet;
  for (int tried = 0; tried < kMostEarlierDatesTried; ++tried) {
    // Events that began in the last two weeks are too few for a profile, so are no such history.
    ASSIGN_OR_RETURN(const auto end, EndOfHistory(fleet.homes, day - kProvisionalDays));
    if (!end) break;
    day = *end;
    ASSIGN_OR_RETURN(FleetProfiles earlier, LoadAsOf(fleet.homes, day));
    if (HasEnoughForCohorts(earlier)) return earlier;
  }
  return fleet;
}

absl::StatusOr<FleetProfiles> Profiles::LoadAsOf(std::vector<HomePtr> homes,
                                                 absl::CivilDay date) const {
  FleetProfiles fleet{.date = date, .homes = std::move(homes)};
  fleet.profiles.resize(fleet.homes.size());
  RETURN_IF_ERROR(InParallel(fleet.homes.size(), [&](size_t i) {
    return results_.Memoize(
        fleet.homes[i], fleet.date, "busyness", fleet.profiles[i], [&]() -> absl::Status {
          ASSIGN_OR_RETURN(const auto history, summaries_.AsOf(fleet.homes[i], fleet.date));
          fleet.profiles[i] = ProfileOf(history, fleet.date);
          return absl::OkStatus();
        });
  }));
  return fleet;
}

}  // namespace hearth::server
