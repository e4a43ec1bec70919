#include "alerting/behaviour/cohorts/named_cohorts.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "absl/strings/ascii.h"

namespace hearth::alerting {
namespace {

using analytics::ModelScope;

// The busiest and the least busy cohort are named for that if one has this many times the other's
// activations, or else is busier by this many standard deviations. Both are low because a real
// fleet drifts as homes join, and must not cross them to and fro.
constexpr double kNamingRatio = 1.15;
constexpr double kNamingGap = 0.15;
// In standard deviations: how far any other trait must be from the fleet's mean to give a name.
constexpr double kNamingScore = 0.3;

// Busyness in some rooms and times of day, and what to call much or little of it.
struct Trait {
  std::string more;
  std::string less;
  int room = ModelScope::kAll;
  int first_time = 0;
  int end_time = analytics::kTimesOfDay;
};

Trait RoomTrait(int room, const char* when) {
  const std::string name = absl::AsciiStrToLower(analytics::kModelRoomNames[room]);
  return {fmt::format("more {} use{}", name, when), fmt::format("less {} use{}", name, when), room};
}

Trait OverallTrait(const ModelScope& scope) {
  if (scope.time_of_day == analytics::kNight) return {"restless nights", "quiet nights"};
  if (scope.room == ModelScope::kAll) return {"more active", "less active"};
  return RoomTrait(scope.room, "");
}

std::vector<Trait> NarrowTraits(const ModelScope& scope) {
  const bool night = scope.time_of_day == analytics::kNight;
  std::vector<Trait> traits;
  for (int room = 0; scope.room == ModelScope::kAll && room < analytics::kModelRooms; ++room) {
    traits.push_back(RoomTrait(room, night ? " at night" : ""));
  }
  if (night) return traits;
  const auto add = [&](const std::string& part, int first_time, int end_time) {
    traits.push_back({"busy " + part, "quiet " + part, ModelScope::kAll, first_time, end_time});
  };
  add("nights", 0, 1);
  add("mornings", 1, 3);
  add("afternoons", 3, 5);
  add("evenings", 5, 7);
  return traits;
}

double TraitScore(const Trait& trait, const ModelScope& scope, std::span<const double> scores) {
  const std::vector<size_t> columns = scope.Columns();
  analytics::Moments moments;
  for (size_t i = 0; i < columns.size(); ++i) {
    const auto [statistic, room, time] = analytics::Feature::At(columns[i]);
    // A score of exactly 0 is a feature that no home has, or that all share.
    if (statistic == analytics::Statistic::kBusynessMean && scores[i] != 0 &&
        (trait.room == ModelScope::kAll || trait.room == room) && time >= trait.first_time &&
        time < trait.end_time) {
      moments.Add(scores[i]);
    }
  }
  return moments.count() > 0 ? moments.mean() : 0;
}

// A typical member's activations in the whole scope. It comes before the scores: in those, a hair's
// difference in a room where all are alike weighs as much as ten trips to the bathroom.
double Activations(const ModelScope& scope, const analytics::Scaling& scaling,
                   std::span<const double> scores) {
  const std::vector<size_t> columns = scope.Columns();
  double total = 0;
  for (size_t i = 0; i < columns.size(); ++i) {
    if (analytics::Feature::At(columns[i]).statistic != analytics::Statistic::kBusynessMean)
      continue;
    total +=
        std::expm1(scaling.mean[i] + (scaling.scale[i] > 0 ? scores[i] / scaling.scale[i] : 0));
  }
  return total;
}

struct BusynessRanking {
  std::vector<size_t> order;  // The least busy cohort first.
  bool ends_differ = false;
};

BusynessRanking RankByBusyness(const ModelScope& scope, const analytics::Scaling& scaling,
                               const analytics::Matrix& scores) {
  std::vector<size_t> order(scores.rows());
  std::iota(order.begin(), order.end(), 0);
  const auto activations = [&](size_t c) { return Activations(scope, scaling, scores[c]); };
  std::ranges::stable_sort(order, {}, activations);
  if (activations(order.back()) >= kNamingRatio * activations(order.front())) return {order, true};
  const auto score = [&](size_t c) { return TraitScore(OverallTrait(scope), scope, scores[c]); };
  std::ranges::stable_sort(order, {}, score);
  return {order, score(order.back()) - score(order.front()) >= kNamingGap};
}

analytics::Matrix MeanScores(const analytics::CohortFit& fit, const analytics::Matrix& features) {
  const std::vector<int> labels = NearestCentroids(fit.space.centroids, fit.points);
  const std::vector<int> sizes = analytics::ClusterSizes(labels, fit.space.centroids.rows());
  analytics::Matrix means(sizes.size(), features.columns());
  for (size_t i = 0; i < labels.size(); ++i) {
    const std::vector<double> scores = fit.space.scaling.Apply(features[fit.rows[i]]);
    for (size_t f = 0; f < scores.size(); ++f) means[labels[i]][f] += scores[f] / sizes[labels[i]];
  }
  return means;
}

// The two ends of the fleet are named for being so. Then the most marked traits are handed out, and
// whoever is left is typical.
std::vector<std::string> NameCohorts(const ModelScope& scope, const analytics::Matrix& scores,
                                     bool ends_differ) {
  std::vector<std::string> names(scores.rows());
  const Trait overall = OverallTrait(scope);
  if (ends_differ) {
    names.front() = overall.less;
    names.back() = overall.more;
  }

  struct Claim {
    double strength;
    size_t cohort;
    std::string name;
  };
  std::vector<Claim> claims;
  for (const Trait& trait : NarrowTraits(scope)) {
    for (size_t cohort = 0; cohort < names.size(); ++cohort) {
      const double score = TraitScore(trait, scope, scores[cohort]);
      claims.push_back({std::abs(score), cohort, score > 0 ? trait.more : trait.less});
    }
  }
  std::ranges::stable_sort(claims, std::greater(), &Claim::strength);
  for (const Claim& claim : claims) {
    if (claim.strength >= kNamingScore && names[claim.cohort].empty() &&
        std::ranges::count(names, claim.name) == 0) {
      names[claim.cohort] = claim.name;
    }
  }

  const char* typical = scope.time_of_day == analytics::kNight ? "typical nights" : "typical days";
  int unnamed = 0;
  for (std::string& name : names) {
    if (name.empty()) name = ++unnamed == 1 ? typical : fmt::format("{} {}", typical, unnamed);
  }
  return names;
}

}  // namespace

std::optional<NamedCohorts> FitNamedCohorts(const ModelScope& scope,
                                            const analytics::Matrix& features, int k) {
  std::optional<analytics::CohortFit> fit = FitCohorts(features, k);
  if (!fit) return std::nullopt;
  const analytics::Matrix scores = MeanScores(*fit, features);
  const auto [order, ends_differ] = RankByBusyness(scope, fit->space.scaling, scores);
  NamedCohorts cohorts{.fit = *std::move(fit), .scores = scores.Rows(order)};
  cohorts.fit.space.centroids = cohorts.fit.space.centroids.Rows(order);
  cohorts.names = NameCohorts(scope, cohorts.scores, ends_differ);
  return cohorts;
}

}  // namespace hearth::alerting
