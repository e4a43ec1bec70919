#include "clients/commands/cohorts/commands.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "clients/cli/output.h"
#include "clients/commands/cohorts/groups_file.h"
#include "clients/commands/cohorts/tables.h"

namespace hearth::clients {
namespace {

// A number too large for the API must stay too large, and not wrap round.
int SmallInteger(const Invocation& invocation, std::string_view option) {
  return static_cast<int>(std::clamp<int64_t>(invocation.arguments.Integer(option),
                                              std::numeric_limits<int>::min(),
                                              std::numeric_limits<int>::max()));
}

std::string ModelName(const Invocation& invocation) {
  return absl::AsciiStrToLower(invocation.arguments.Text("--model"));
}

template <typename Request>
Request CohortRequest(const Invocation& invocation) {
  Request request;
  request.set_date(invocation.arguments.Text("--date"));
  if constexpr (requires { request.model(); }) request.set_model(ModelName(invocation));
  if constexpr (requires { request.cohort_count(); }) {
    request.set_cohort_count(SmallInteger(invocation, "--cohorts"));
  }
  return request;
}

template <typename Response>
absl::Status CallAndPrint(const Invocation& invocation, const google::protobuf::Message& request,
                          void (*print)(const Response&)) {
  ASSIGN_OR_RETURN(const Response response, invocation.client->Call<Response>(request));
  if (!PrintedAsJson(invocation, response)) print(response);
  return absl::OkStatus();
}

absl::Status ListModels(const Invocation& invocation) {
  return CallAndPrint(invocation, CohortRequest<v1::ListCohortModelsRequest>(invocation),
                      PrintCohortModels);
}

absl::Status ShowModel(const Invocation& invocation) {
  ASSIGN_OR_RETURN(const auto response,
                   invocation.client->Call<v1::ListCohortModelsResponse>(
                       CohortRequest<v1::ListCohortModelsRequest>(invocation)));
  for (const v1::CohortModel& model : response.models()) {
    if (model.name() != ModelName(invocation)) continue;
    if (!model.has_silhouette()) return absl::FailedPreconditionError(model.unavailable_reason());
    if (!PrintedAsJson(invocation, model)) PrintCohortModel(model);
  }
  return absl::OkStatus();
}

// `model` replaces the option of that name.
auto WithMembers(void (*print)(const v1::ListCohortMembersResponse&), const char* model = nullptr) {
  return [=](const Invocation& invocation) -> absl::Status {
    auto request = CohortRequest<v1::ListCohortMembersRequest>(invocation);
    if (model != nullptr) request.set_model(model);
    v1::ListCohortMembersResponse all;
    RETURN_IF_ERROR(invocation.client->ForEachPage<v1::ListCohortMembersResponse>(
        request, [&](const auto& page) { all.MergeFrom(page); }));
    all.clear_next_page_token();
    if (!PrintedAsJson(invocation, all)) print(all);
    return absl::OkStatus();
  };
}

absl::Status ShowMatrix(const Invocation& invocation) {
  auto request = CohortRequest<v1::GetSimilarityMatrixRequest>(invocation);
  for (const std::string& id : invocation.arguments.List("--only")) request.add_residents(id);
  return CallAndPrint(invocation, request, PrintSimilarityMatrix);
}

absl::Status ListSimilar(const Invocation& invocation) {
  auto request = CohortRequest<v1::ListSimilarResidentsRequest>(invocation);
  request.set_resident(invocation.arguments.Text("RESIDENT"));
  request.set_limit(SmallInteger(invocation, "--limit"));
  return CallAndPrint(invocation, request, PrintSimilarResidents);
}

absl::Status ValidateCohorts(const Invocation& invocation) {
  auto request = CohortRequest<v1::CompareCohortsWithGroupsRequest>(invocation);
  const std::string path = invocation.arguments.Text("GROUPS");
  ASSIGN_OR_RETURN(const std::vector<GroupRow> rows, ReadGroupsFile(path));
  for (const GroupRow& row : rows) *request.add_members() = row.member;
  absl::Status status = CallAndPrint(invocation, request, PrintValidations);
  // The server names the resident whom it refuses, and only the file knows their line.
  const auto refused = std::ranges::find_if(rows, [&](const GroupRow& row) {
    return absl::StrContains(status.message(),
                             fmt::format("resident \"{}\"", row.member.resident()));
  });
  if (refused == rows.end()) return status;
  return {status.code(),
          fmt::format("{}:{}: {}", path, refused->line, Printable(std::string(status.message())))};
}

absl::Status StudyLearning(const Invocation& invocation) {
  auto request = CohortRequest<v1::GetLearningStudyRequest>(invocation);
  request.set_resident(invocation.arguments.Text("RESIDENT"));
  return CallAndPrint(invocation, request, PrintLearningStudy);
}

}  // namespace

std::vector<Command> CohortCommands() {
  const Option date = {"--date", "Use the days up to this date (default: the latest)"};
  const Option count = {"--cohorts", "How many cohorts, 2 to 6 (default: chosen by Silhouette)",
                        Option::kInteger};
  const Option model = {.name = "--model",
                        .help = "Which model",
                        .fallback = "night",
                        .choices = {"night", "24-hours", "bedroom", "bathroom", "lounge"}};
  const auto command = [&](const char* word, const char* help, std::vector<Option> options,
                           std::function<absl::Status(const Invocation&)> run) {
    options.push_back(date);
    return Command{fmt::format("cohorts {}", word), help, Needs::kServerOrFiles, std::move(options),
                   std::move(run)};
  };
  return {
      command("list", "List the five models and their cohorts", {count}, ListModels),
      command("show", "Show what marks each cohort, and how sound the model is", {model, count},
              ShowModel),
      command("members", "List each resident's cohort, and who has moved", {model, count},
              WithMembers(PrintCohortMembers)),
      command("map", "Draw Sammon's map of the residents", {model, count},
              WithMembers(PrintSammonMap)),
      command("matrix", "Show how alike each pair of residents is",
              {model, count, {"--only", "A resident to include; repeat for more", Option::kList}},
              ShowMatrix),
      command("similar", "List the residents who are most like one",
              {{"RESIDENT", "The resident's id"},
               model,
               count,
               {"--limit", "How many, up to 100", Option::kInteger, "5"}},
              ListSimilar),
      command("activity", "Rank residents from sedentary to active", {},
              WithMembers(PrintActivityLevels, "24-hours")),
      command("validate", "Score the cohorts against groups that carers supply",
              {{"GROUPS", "A table with the columns resident and group"}, count}, ValidateCohorts),
      command("learning", "Show how many days a baseline needs",
              {{.name = "RESIDENT", .help = "One resident (default: the fleet)", .optional = true}},
              StudyLearning),
  };
}

}  // namespace hearth::clients
