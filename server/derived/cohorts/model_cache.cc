#include "server/derived/cohorts/model_cache.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "absl/hash/hash.h"
#include "analytics/cohorts/cohort_fit.h"
#include "base/status_macros.h"
#include "base/times.h"

namespace hearth::server {
namespace {

// A fit takes about 2 KB a resident. The latest is kept whatever its size.
constexpr size_t kCachedFits = 4;
constexpr size_t kCachedResidents = 100'000;
// In a large fleet some hub is always catching up, and no one home moves the models.
constexpr absl::Duration kLargeFitLife = absl::Minutes(10);

size_t QuestionOf(const std::vector<HomePtr>& homes, std::string_view date, int k) {
  size_t hash = absl::HashOf(date, k);
  for (const HomePtr& home : homes) {
    hash = absl::HashOf(hash, home->resident.id(), home->resident.display_name());
  }
  return hash;
}

size_t FingerprintOf(const FleetProfiles& fleet, int k) {
  size_t hash = QuestionOf(fleet.homes, FormatDate(fleet.date), k);
  for (const auto& profile : fleet.profiles) hash = absl::HashOf(hash, profile.SerializeAsString());
  return hash;
}

}  // namespace

void CohortModelCache::FitAhead() {
  constexpr size_t kMostFittedAhead = 2000;
  if (residents_.List().size() <= kMostFittedAhead) All("", 0).IgnoreError();
}

absl::StatusOr<CohortModelCache::Models> CohortModelCache::All(std::string_view date,
                                                               int cohort_count) {
  if (cohort_count != 0 &&
      (cohort_count < analytics::kFewestCohorts || cohort_count > analytics::kMostCohorts)) {
    return absl::InvalidArgumentError(fmt::format("the number of cohorts must be {} to {}, not {}",
                                                  analytics::kFewestCohorts,
                                                  analytics::kMostCohorts, cohort_count));
  }
  const absl::MutexLock lock(&mutex_);
  std::vector<HomePtr> homes = residents_.List();
  Entry entry{QuestionOf(homes, date, cohort_count), clock_.Now()};
  const auto asked = std::ranges::find(entries_, entry.question, &Entry::question);
  if (homes.size() > kLargeFleet && asked != entries_.end() &&
      absl::AbsDuration(entry.read_time - asked->read_time) < kLargeFitLife) {
    return asked->models;
  }

  ASSIGN_OR_RETURN(const FleetProfiles fleet, profiles_.Load(std::move(homes), date));
  entry.fingerprint = FingerprintOf(fleet, cohort_count);
  const auto same = std::ranges::find(entries_, entry.fingerprint, &Entry::fingerprint);
  if (same != entries_.end()) entry.models = same->models;
  std::erase_if(entries_, [&](const Entry& old) { return old.question == entry.question; });
  const size_t most = std::clamp<size_t>(kCachedResidents / std::max<size_t>(fleet.homes.size(), 1),
                                         1, kCachedFits);
  while (entries_.size() >= most) entries_.pop_back();
  if (entry.models == nullptr) {
    entry.models =
        std::make_shared<const std::vector<FleetModel>>(BuildFleetModels(fleet, cohort_count));
  }
  entries_.push_front(entry);
  return entry.models;
}

absl::StatusOr<std::shared_ptr<const FleetModel>> CohortModelCache::One(std::string_view model,
                                                                        std::string_view date,
                                                                        int cohort_count) {
  const auto& scopes = analytics::kModelScopes;
  const auto* scope = std::ranges::find(scopes, model.empty() ? scopes.front().name : model,
                                        &analytics::ModelScope::name);
  if (scope == scopes.end()) {
    return absl::InvalidArgumentError(fmt::format(
        "there is no model \"{:.40}\": use night, 24-hours, bedroom, bathroom or lounge", model));
  }
  ASSIGN_OR_RETURN(const Models models, All(date, cohort_count));
  const FleetModel& chosen = (*models)[scope - scopes.begin()];
  if (chosen.members.empty()) {
    return absl::FailedPreconditionError(chosen.summary.unavailable_reason());
  }
  return std::shared_ptr<const FleetModel>(models, &chosen);
}

}  // namespace hearth::server
