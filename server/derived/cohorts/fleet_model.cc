#include "server/derived/cohorts/fleet_model.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "alerting/behaviour/cohorts/named_cohorts.h"
#include "analytics/cohorts/activity_level.h"
#include "analytics/cohorts/confusion.h"
#include "base/in_parallel.h"
#include "base/times.h"
#include "server/derived/cohorts/marks.h"

namespace hearth::server {
namespace {

using alerting::NamedCohorts;
using analytics::Matrix;
using analytics::ModelScope;
using StoredFeatures = google::protobuf::RepeatedField<float>;

std::vector<double> Pick(const StoredFeatures& all, std::span<const size_t> columns) {
  std::vector<double> features(columns.size(), analytics::kMissing);
  for (size_t i = 0; !all.empty() && i < columns.size(); ++i)
    features[i] = all[static_cast<int>(columns[i])];
  return features;
}

bool AnyPresent(std::span<const double> features) {
  return std::ranges::any_of(features, [](double value) { return !std::isnan(value); });
}

std::vector<analytics::ActivityLevel> FleetActivity(const FleetProfiles& fleet) {
  const std::vector<size_t> columns = ModelScope{}.Columns();
  Matrix features;
  for (const auto& profile : fleet.profiles) features.Append(Pick(profile.all_days(), columns));
  return ActivityLevels(features);
}

std::string_view RoomsOf(const ModelScope& scope) {
  return scope.room == ModelScope::kAll ? "bedroom, bathroom or lounge" : scope.name;
}

v1::LeftOutResident LeftOut(const Home& home, const v1::BusynessProfile& profile,
                            const ModelScope& scope) {
  v1::LeftOutResident left_out;
  left_out.set_resident(home.resident.id());
  left_out.set_display_name(home.resident.display_name());
  left_out.set_reason(profile.observed_days() < kProvisionalDays
                          ? fmt::format("Observed on {} of these days, and it takes {}.",
                                        profile.observed_days(), kProvisionalDays)
                          : fmt::format("No working sensor in the {}.", RoomsOf(scope)));
  return left_out;
}

std::string WhyUnavailable(const ModelScope& scope, size_t residents, std::string_view date) {
  if (residents >= analytics::kFewestResidents) {
    return fmt::format("The {} residents are too alike to split into cohorts.", residents);
  }
  return fmt::format(
      "Too few residents for cohorts: it takes {} with {} observed days and a sensor in the {}, "
      "and the fleet has {} in the 12 weeks up to {}.",
      analytics::kFewestResidents, kProvisionalDays, RoomsOf(scope), residents, date);
}

void DescribeFit(const NamedCohorts& cohorts, v1::CohortModel& summary) {
  const analytics::CohortFit& fit = cohorts.fit;
  summary.set_silhouette(fit.validity.silhouette);
  summary.set_dunn(fit.validity.dunn);
  summary.set_features(static_cast<int>(fit.space.axes.columns()));
  summary.set_kept_features(static_cast<int>(fit.components.kept.size()));
  summary.set_components(static_cast<int>(fit.space.axes.rows()));
  summary.set_explained_variance(fit.components.ExplainedVariance());
  for (const analytics::CohortTrial& trial : fit.trials) {
    v1::CohortCountTrial& out = *summary.add_trials();
    out.set_cohort_count(static_cast<int>(trial.centroids.rows()));
    out.set_silhouette(trial.validity.silhouette);
    out.set_dunn(trial.validity.dunn);
    out.set_smallest(trial.smallest);
  }
}

void AddSom(const analytics::CohortFit& fit, const Matrix& points, FleetModel& model) {
  const Matrix units = SomCentroids(fit);
  const size_t k = units.rows();
  const analytics::Validity validity =
      ValidityOf(fit.points, NearestCentroids(units, fit.points), k);
  model.summary.set_som_silhouette(validity.silhouette);
  model.summary.set_som_dunn(validity.dunn);

  model.som_labels = NearestCentroids(units, points);
  const analytics::Confusion confusion(model.labels, k, model.som_labels, k);
  const std::vector<int> match = confusion.BestMatch();
  for (int& label : model.som_labels) label = match[label];
  model.summary.set_agreement(confusion.Merged(match).Accuracy());
  model.summary.set_adjusted_rand(confusion.AdjustedRand());
}

void DescribeHome(const Home& home, const v1::BusynessProfile& profile, const ModelScope& scope,
                  v1::CohortMember& member) {
  member.set_resident(home.resident.id());
  member.set_display_name(home.resident.display_name());
  member.set_observed_days(profile.observed_days());
  for (int room = 0; room < analytics::kModelRooms; ++room) {
    const ModelScope in_room{.room = room, .time_of_day = scope.time_of_day};
    if (scope.Covers(room) && !AnyPresent(Pick(profile.all_days(), in_room.Columns()))) {
      member.add_missing_rooms(analytics::kModelRoomNames[room]);
    }
  }
}

void DescribeActivity(const analytics::ActivityLevel& level, v1::CohortMember& member) {
  member.set_activations_per_hour(static_cast<float>(level.per_hour));
  member.set_relative_activity(static_cast<float>(level.relative));
  member.set_activity_level(v1::ACTIVITY_LEVEL_MODERATE);
  if (level.IsSedentary()) member.set_activity_level(v1::ACTIVITY_LEVEL_SEDENTARY);
  if (level.IsActive()) member.set_activity_level(v1::ACTIVITY_LEVEL_ACTIVE);
}

void DescribeMove(const NamedCohorts& cohorts, std::vector<double> earlier,
                  std::vector<double> recent, v1::CohortMember& member) {
  // A sensor that was added or has died is no move.
  for (size_t i = 0; i < recent.size(); ++i) {
    if (std::isnan(earlier[i] + recent[i])) earlier[i] = recent[i] = analytics::kMissing;
  }
  const analytics::Nearest from = cohorts.fit.space.Place(earlier);
  const analytics::Nearest to = cohorts.fit.space.Place(recent);
  if (from.cluster != to.cluster && std::min(from.margin, to.margin) >= alerting::kClearMargin) {
    member.set_moved_from(cohorts.names[from.cluster]);
    member.set_moved_to(cohorts.names[to.cluster]);
  }
}

FleetModel BuildFleetModel(const FleetProfiles& fleet, const ModelScope& scope, int k,
                           std::span<const analytics::ActivityLevel> activity) {
  const std::vector<size_t> columns = scope.Columns();
  std::vector<size_t> residents;  // Indices into the fleet.
  Matrix features;
  Matrix training;
  Matrix test;
  FleetModel model;
  for (size_t i = 0; i < fleet.profiles.size(); ++i) {
    const std::vector<double> row = Pick(fleet.profiles[i].all_days(), columns);
    if (!AnyPresent(row)) {
      model.left_out.push_back(LeftOut(*fleet.homes[i], fleet.profiles[i], scope));
      continue;
    }
    residents.push_back(i);
    features.Append(row);
    training.Append(Pick(fleet.profiles[i].training_days(), columns));
    test.Append(Pick(fleet.profiles[i].test_days(), columns));
  }

  model.summary.set_name(scope.name);
  model.summary.set_date(FormatDate(fleet.date));
  model.summary.set_residents(static_cast<int>(residents.size()));
  const std::optional<NamedCohorts> cohorts = alerting::FitNamedCohorts(scope, features, k);
  if (!cohorts) {
    model.summary.set_unavailable_reason(
        WhyUnavailable(scope, residents.size(), model.summary.date()));
    return model;
  }

  const analytics::CohortFit& fit = cohorts->fit;
  const Matrix points = fit.space.Project(features);
  model.labels = NearestCentroids(fit.space.centroids, points);
  model.map = Sammon(points);
  DescribeFit(*cohorts, model.summary);
  DescribeCohorts(*cohorts, scope, features, model.labels, model.summary);
  AddSom(fit, points, model);
  if (const auto repeated = RepeatabilityOf(training, test, model.summary.cohorts_size())) {
    model.summary.set_repeatability(repeated->kmeans);
    model.summary.set_som_repeatability(repeated->som);
  }

  model.members.resize(residents.size());
  for (size_t i = 0; i < residents.size(); ++i) {
    const v1::BusynessProfile& profile = fleet.profiles[residents[i]];
    v1::CohortMember& member = model.members[i];
    member.set_cohort(cohorts->names[model.labels[i]]);
    member.set_som_cohort(cohorts->names[model.som_labels[i]]);
    member.set_margin(NearestCentroid(fit.space.centroids, points[i]).margin);
    member.set_x(static_cast<float>(model.map.places[i][0]));
    member.set_y(static_cast<float>(model.map.places[i][1]));
    member.set_outlier(!std::ranges::binary_search(fit.rows, i));
    DescribeHome(*fleet.homes[residents[i]], profile, scope, member);
    DescribeActivity(activity[residents[i]], member);
    DescribeMove(*cohorts, Pick(profile.earlier_days(), columns),
                 Pick(profile.recent_days(), columns), member);
  }
  return model;
}

}  // namespace

absl::StatusOr<size_t> FleetModel::Find(std::string_view resident) const {
  const auto found = std::ranges::lower_bound(members, resident, {}, [](const auto& member) {
    return std::string_view(member.resident());
  });
  if (found != members.end() && found->resident() == resident) return found - members.begin();
  return absl::FailedPreconditionError(fmt::format(
      "resident \"{}\" is not in the {} model of {}: that takes {} observed days in the "
      "12 weeks up to then, and a sensor in one of its rooms",
      resident, summary.name(), summary.date(), kProvisionalDays));
}

std::vector<FleetModel> BuildFleetModels(const FleetProfiles& fleet, int k) {
  const std::vector<analytics::ActivityLevel> activity = FleetActivity(fleet);
  std::vector<FleetModel> models(analytics::kModelScopes.size());
  InParallel(models.size(), [&](size_t i) {
    models[i] = BuildFleetModel(fleet, analytics::kModelScopes[i], k, activity);
    return absl::OkStatus();
  }).IgnoreError();
  return models;
}

}  // namespace hearth::server
