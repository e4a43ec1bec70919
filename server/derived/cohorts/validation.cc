#include "server/derived/cohorts/validation.h"

#include <fmt/format.h>

#include <map>
#include <set>

#include "analytics/cohorts/confusion.h"
#include "base/status_macros.h"

namespace hearth::server {
namespace {

// Matching cohorts to groups tries every way.
constexpr size_t kMostGroups = 8;
constexpr size_t kMostGroupBytes = 200;

// The model's members that are in each group.
using GroupedMembers = std::map<std::string, std::vector<size_t>>;

v1::CohortValidation ScoreAgainstGroups(const FleetModel& model, const char* method,
                                        std::span<const int> labels, const GroupedMembers& groups,
                                        int supplied) {
  v1::CohortValidation validation;
  std::vector<int> truth;
  std::vector<int> found;
  for (const auto& [name, members] : groups) {
    truth.insert(truth.end(), members.size(), validation.groups_size());
    for (const size_t member : members) found.push_back(labels[member]);
    validation.add_groups()->set_group(name);
  }
  const analytics::Confusion confusion(truth, groups.size(), found, model.summary.cohorts_size());
  const std::vector<int> match = confusion.BestMatch();
  const analytics::Confusion matched = confusion.Merged(match);

  validation.set_model(model.summary.name());
  validation.set_method(method);
  for (int c = 0; c < model.summary.cohorts_size(); ++c) {
    validation.add_cohorts(model.summary.cohorts(c).name());
    validation.add_matched_groups(validation.groups(match[c]).group());
  }
  for (int g = 0; g < validation.groups_size(); ++g) {
    v1::GroupScore& score = *validation.mutable_groups(g);
    for (const double count : confusion.counts()[g]) score.add_residents(static_cast<int>(count));
    score.set_sensitivity(matched.Sensitivity(g));
    score.set_specificity(matched.Specificity(g));
  }
  validation.set_accuracy(matched.Accuracy());
  validation.set_chance_accuracy(matched.ChanceAccuracy());
  validation.set_residents(static_cast<int>(truth.size()));
  validation.set_left_out(supplied - validation.residents());
  return validation;
}

}  // namespace

absl::Status CheckGroups(const v1::CompareCohortsWithGroupsRequest& request,
                         const Residents& residents) {
  std::set<std::string_view> seen;
  std::set<std::string_view> groups;
  for (const v1::GroupMember& member : request.members()) {
    RETURN_IF_ERROR(residents.Find(member.resident()).status());
    if (!seen.insert(member.resident()).second) {
      return absl::InvalidArgumentError(
          fmt::format("resident \"{}\" is listed twice", member.resident()));
    }
    if (member.group().empty() || member.group().size() > kMostGroupBytes) {
      return absl::InvalidArgumentError(
          fmt::format("the group of resident \"{}\" must be 1 to {} bytes", member.resident(),
                      kMostGroupBytes));
    }
    groups.insert(member.group());
  }
  if (groups.size() < 2 || groups.size() > kMostGroups) {
    return absl::InvalidArgumentError(
        fmt::format("there must be 2 to {} groups, not {}", kMostGroups, groups.size()));
  }
  return absl::OkStatus();
}

absl::StatusOr<v1::CompareCohortsWithGroupsResponse> CompareWithGroups(
    std::span<const FleetModel> models, const v1::CompareCohortsWithGroupsRequest& request) {
  v1::CompareCohortsWithGroupsResponse response;
  const v1::CohortModel& first = models.front().summary;
  response.set_date(first.date());
  for (const FleetModel& model : models) {
    GroupedMembers groups;
    for (const v1::GroupMember& member : request.members()) {
      if (const auto found = model.Find(member.resident()); found.ok()) {
        groups[member.group()].push_back(*found);
      }
    }
    if (groups.size() < 2) continue;
    const int supplied = request.members_size();
    *response.add_validations() =
        ScoreAgainstGroups(model, "k-means", model.labels, groups, supplied);
    *response.add_validations() =
        ScoreAgainstGroups(model, "SOM", model.som_labels, groups, supplied);
  }
  if (!response.validations().empty()) return response;
  if (!first.unavailable_reason().empty()) {
    return absl::FailedPreconditionError(first.unavailable_reason());
  }
  return absl::FailedPreconditionError(
      fmt::format("no model of {} holds residents from two of the groups", first.date()));
}

}  // namespace hearth::server
