#include "clients/commands/cohorts/tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "clients/cli/output.h"
#include "clients/commands/cohorts/commands.h"

namespace hearth::clients {
namespace {

using Row = std::vector<std::string>;

// Kaufman and Rousseeuw's line between weak structure and none.
constexpr double kWeakSilhouette = 0.25;

std::string Hundredths(double value) { return fmt::format("{:.2f}", value); }
std::string Percent(double share) { return fmt::format("{:.0f}%", 100 * share); }

std::string NotesOn(const v1::CohortMember& member) {
  Row notes;
  if (!member.moved_to().empty()) {
    notes.push_back(fmt::format("moved from {} to {}", member.moved_from(), member.moved_to()));
  }
  if (member.som_cohort() != member.cohort()) notes.push_back("by SOM: " + member.som_cohort());
  if (member.outlier()) notes.emplace_back("unlike anyone else");
  for (const std::string& room : member.missing_rooms()) notes.push_back("no data for " + room);
  return absl::StrJoin(notes, "; ");
}

}  // namespace

void PrintCohortModels(const v1::ListCohortModelsResponse& response) {
  std::vector<Row> rows;
  bool weak = false;
  for (const v1::CohortModel& model : response.models()) {
    if (!model.has_silhouette()) continue;
    Row cohorts;
    for (const v1::Cohort& cohort : model.cohorts()) {
      cohorts.push_back(fmt::format("{} ({})", cohort.name(), cohort.residents()));
    }
    weak |= model.silhouette() < kWeakSilhouette;
    rows.push_back({model.name(), Hundredths(model.silhouette()), Hundredths(model.dunn()),
                    absl::StrJoin(cohorts, ", ")});
  }
  if (!rows.empty()) {
    fmt::print("Cohorts as of {}\n", response.models(0).date());
    PrintTable({"Model", "Silhouette", "Dunn", "Cohorts (residents)"}, rows);
  }
  if (weak)
    fmt::print("Under a Silhouette of {}, cohorts shade into each other.\n", kWeakSilhouette);
  for (const v1::CohortModel& model : response.models()) {
    if (model.has_silhouette()) continue;
    // When there is no model at all, the first one's reason is everyone's.
    fmt::print("{}{}\n", rows.empty() ? "" : model.name() + ": ", model.unavailable_reason());
    if (rows.empty()) break;
  }
}

void PrintCohortModel(const v1::CohortModel& model) {
  fmt::print("The {} model as of {}: {} residents\n", model.name(), model.date(),
             model.residents());
  fmt::print("{} of {} features kept; {} {} {} of their variance\n", model.kept_features(),
             model.features(), model.components(),
             model.components() == 1 ? "component holds" : "components hold",
             Percent(model.explained_variance()));
  for (const v1::Cohort& cohort : model.cohorts()) {
    fmt::print("\n{}: {} residents\n", cohort.name(), cohort.residents());
    std::vector<Row> marks;
    for (const v1::CohortMark& mark : cohort.marks()) {
      marks.push_back({mark.label(), fmt::format("{:.1f}", mark.value()),
                       fmt::format("{:.1f}", mark.fleet_value()), mark.unit()});
    }
    if (!marks.empty()) PrintTable({"Marked by", "Cohort", "Fleet", "Unit"}, marks);
  }

  const auto repeatable = [&](double share) {
    return model.has_repeatability() ? Percent(share) : "";
  };
  fmt::print("\n");
  PrintTable({"Method", "Silhouette", "Dunn", "Unseen days placed alike"},
             {{"k-means", Hundredths(model.silhouette()), Hundredths(model.dunn()),
               repeatable(model.repeatability())},
              {"SOM", Hundredths(model.som_silhouette()), Hundredths(model.som_dunn()),
               repeatable(model.som_repeatability())}});
  fmt::print("The two agree on {} of residents (adjusted Rand index {:.2f}).\n\n",
             Percent(model.agreement()), model.adjusted_rand());
  std::vector<Row> trials;
  for (const v1::CohortCountTrial& trial : model.trials()) {
    trials.push_back({fmt::to_string(trial.cohort_count()), Hundredths(trial.silhouette()),
                      Hundredths(trial.dunn()), fmt::to_string(trial.smallest()),
                      trial.cohort_count() == model.cohorts_size() ? "chosen" : ""});
  }
  PrintTable({"Cohorts", "Silhouette", "Dunn", "Smallest", ""}, trials);
}

void PrintCohortMembers(const v1::ListCohortMembersResponse& response) {
  std::vector<Row> rows;
  for (const v1::CohortMember& member : response.members()) {
    rows.push_back({member.resident(), member.cohort(), Hundredths(member.margin()),
                    fmt::to_string(member.observed_days()), NotesOn(member)});
  }
  fmt::print("As of {}. A margin of 0 is half-way to the next cohort.\n", response.date());
  PrintTable({"Resident", "Cohort", "Margin", "Days", "Notes"}, rows);
}

void PrintSammonMap(const v1::ListCohortMembersResponse& response) {
  // A character is about twice as tall as it is wide.
  constexpr int kWidth = 72;
  constexpr int kHeight = 24;
  const auto& members = response.members();
  if (members.empty()) {
    fmt::print("None of your teams' residents is on the map.\n");
    return;
  }
  const auto [left, right] = std::ranges::minmax(members, {}, &v1::CohortMember::x);
  const auto [bottom, top] = std::ranges::minmax(members, {}, &v1::CohortMember::y);
  const double scale =
      std::min(kWidth / (right.x() - left.x() + 1e-6), 2 * kHeight / (top.y() - bottom.y() + 1e-6));

  std::map<std::string, char> letters;
  for (const v1::CohortMember& member : members) letters[member.cohort()];
  char next = 'A';
  for (auto& entry : letters) entry.second = next++;
  Row lines;
  std::vector<Row> rows;
  for (const v1::CohortMember& member : members) {
    const size_t line = std::lround((top.y() - member.y()) * scale / 2);
    const size_t column = std::lround((member.x() - left.x()) * scale);
    lines.resize(std::max(lines.size(), line + 1));
    lines[line].resize(std::max(lines[line].size(), column + 1), ' ');
    lines[line][column] = letters[member.cohort()];
    rows.push_back({member.resident(), fmt::format("{} {}", lines[line][column], member.cohort()),
                    Hundredths(member.x()), Hundredths(member.y())});
  }
  PrintTable({"Resident", "Cohort", "x", "y"}, rows);
  fmt::print(
      "\nSammon's map as of {}, with a stress of {:.3f}. Like residents lie close together.\n",
      response.date(), response.sammon_stress());
  for (const std::string& line : lines) fmt::print("| {}\n", line);
}

void PrintActivityLevels(const v1::ListCohortMembersResponse& response) {
  std::vector members(response.members().begin(), response.members().end());
  std::ranges::stable_sort(members, {}, &v1::CohortMember::relative_activity);
  std::vector<Row> rows;
  rows.reserve(members.size());
  for (const v1::CohortMember& member : members) {
    rows.push_back(
        {member.resident(), EnumWord(v1::ActivityLevel_descriptor(), member.activity_level()),
         fmt::format("{:.1f}", member.activations_per_hour()),
         Hundredths(member.relative_activity()), absl::StrJoin(member.missing_rooms(), ", ")});
  }
  fmt::print("Bedroom, bathroom and lounge, in the 12 weeks up to {}\n", response.date());
  PrintTable({"Resident", "Level", "Activations an hour", "Times the median", "No data for"}, rows);
}

void PrintSimilarityMatrix(const v1::SimilarityMatrix& matrix) {
  Row header = {"", "Resident", "Cohort"};
  std::vector<Row> rows;
  for (const v1::SimilarityRow& row : matrix.rows()) {
    header.push_back(fmt::to_string(rows.size() + 1));
    Row& cells =
        rows.emplace_back(Row{header.back(), row.member().resident(), row.member().cohort()});
    for (const float simi : row.simi()) cells.push_back(Hundredths(simi));
  }
  fmt::print("Simi of {} of {} residents as of {}: 0 is the closest pair, and 1 the furthest.\n",
             rows.size(), matrix.residents(), matrix.date());
  PrintTable(header, rows);
}

void PrintSimilarResidents(const v1::ListSimilarResidentsResponse& response) {
  std::vector<Row> rows;
  for (const v1::SimilarResident& similar : response.similar()) {
    rows.push_back(
        {similar.member().resident(), Hundredths(similar.simi()), similar.member().cohort()});
  }
  fmt::print("Most like {} ({}) as of {}: 0 is the fleet's closest pair, and 1 its furthest.\n",
             Printable(response.member().resident()), response.member().cohort(), response.date());
  PrintTable({"Resident", "Simi", "Cohort"}, rows);
}

void PrintValidations(const v1::CompareCohortsWithGroupsResponse& response) {
  fmt::print("Cohorts as of {}, against the groups\n", response.date());
  for (const v1::CohortValidation& validation : response.validations()) {
    fmt::print(
        "\n{}, {}: accuracy {:.2f}, where guessing gives {:.2f} ({} residents, {} left out)\n",
        validation.model(), validation.method(), validation.accuracy(),
        validation.chance_accuracy(), validation.residents(), validation.left_out());
    Row header = {"Group"};
    for (int c = 0; c < validation.cohorts_size(); ++c) {
      header.push_back(fmt::format("{} (as {})", validation.cohorts(c),
                                   Printable(validation.matched_groups(c))));
    }
    header.insert(header.end(), {"Sensitivity", "Specificity"});
    std::vector<Row> rows;
    for (const v1::GroupScore& group : validation.groups()) {
      Row& cells = rows.emplace_back(Row{group.group()});
      for (const int count : group.residents()) cells.push_back(fmt::to_string(count));
      cells.insert(cells.end(), {Hundredths(group.sensitivity()), Hundredths(group.specificity())});
    }
    PrintTable(header, rows);
  }
}

void PrintLearningStudy(const v1::LearningStudy& study) {
  Row header = {"Time of day"};
  std::vector<Row> rows;
  for (const std::string& time : study.times_of_day()) rows.push_back({time});
  Row mean = {"mean"};
  for (const v1::LearningSize& size : study.sizes()) {
    header.push_back(fmt::format("{} days", size.training_days()));
    for (int t = 0; t < size.f_measures_size(); ++t)
      rows[t].push_back(Hundredths(size.f_measures(t)));
    mean.push_back(Hundredths(size.mean_f_measure()));
  }
  rows.push_back(mean);
  const int residents = study.sizes(0).residents();
  fmt::print("F-measure by training days, for {} as of {}. Guessing gives 0.14.\n",
             residents == 1 ? "one resident" : fmt::format("{} residents", residents),
             study.date());
  PrintTable(header, rows);
}

}  // namespace hearth::clients
