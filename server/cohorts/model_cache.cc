#include "server/cohorts/model_cache.h"

#include <fmt/format.h>

#include <algorithm>

#include "absl/hash/hash.h"
#include "analytics/cohorts/cohort_fit.h"
#include "proto/status_macros.h"

namespace hearth::server {
namespace {

// About 20 MB each for 10,000 residents.
constexpr size_t kCachedFits = 4;

size_t FingerprintOf(const FleetProfiles& fleet, int k) {
  size_t hash = absl::HashOf(fleet.date - absl::CivilDay(), k);
  for (size_t i = 0; i < fleet.homes.size(); ++i) {
    const v1::Resident& resident = fleet.homes[i]->resident;
    hash = absl::HashOf(hash, resident.id(), resident.display_name(),
                        fleet.profiles[i].SerializeAsString());
  }
  return hash;
}

}  // namespace

absl::StatusOr<CohortModelCache::Models> CohortModelCache::All(std::string_view date,
                                                               int cohort_count) {
  if (cohort_count != 0 &&
      (cohort_count < analytics::kFewestCohorts || cohort_count > analytics::kMostCohorts)) {
    return absl::InvalidArgumentError(fmt::format("the number of cohorts must be {} to {}, not {}",
                                                  analytics::kFewestCohorts,
                                                  analytics::kMostCohorts, cohort_count));
  }
  const std::scoped_lock lock(mutex_);
  ASSIGN_OR_RETURN(const FleetProfiles fleet, LoadProfiles(backend_, date));
  const size_t fingerprint = FingerprintOf(fleet, cohort_count);
  const auto found = std::ranges::find(entries_, fingerprint, &Entry::fingerprint);
  if (found != entries_.end()) return found->models;

  if (entries_.size() == kCachedFits) entries_.pop_back();
  entries_.push_front({fingerprint, std::make_shared<const std::vector<FleetModel>>(
                                        BuildFleetModels(fleet, cohort_count))});
  return entries_.front().models;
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
