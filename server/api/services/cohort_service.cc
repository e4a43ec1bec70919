#include "server/api/services/cohort_service.h"

#include <algorithm>
#include <string>
#include <vector>

#include "hearth/v1/cohort.pb.h"
#include "server/derived/cohorts/learning_study.h"
#include "server/derived/cohorts/model_cache.h"
#include "server/derived/cohorts/similarity.h"
#include "server/derived/cohorts/validation.h"
#include "server/records/scope.h"

namespace hearth::server {
namespace {

// With the longest ids and names, a page is still under 3 MB.
constexpr int kMembersPerPage = 5000;
constexpr int kMostLeftOutListed = 200;

// What every handler works with.
struct CohortCall {
  const Residents& residents;
  CohortModelCache& cache;
  const Caller& caller;

  template <typename Request>
  auto ModelAskedFor(const Request& request) const {
    return cache.One(request.model(), request.date(), request.cohort_count());
  }

  // By the resident's team as it is now.
  bool MaySee(const std::string& id) const {
    if (SeesEveryone(caller)) return true;
    const absl::StatusOr<HomePtr> home = residents.Find(id);
    return home.ok() && Sees(caller, (*home)->resident);
  }

  // Indices of the members whom the caller may see.
  std::vector<size_t> VisibleMembers(const FleetModel& model) const {
    std::vector<size_t> visible;
    for (size_t i = 0; i < model.members.size(); ++i) {
      if (MaySee(model.members[i].resident())) visible.push_back(i);
    }
    return visible;
  }
};

absl::StatusOr<v1::ListCohortModelsResponse> ListCohortModels(
    const CohortCall& call, const v1::ListCohortModelsRequest& request) {
  ASSIGN_OR_RETURN(const auto models, call.cache.All(request.date(), request.cohort_count()));
  v1::ListCohortModelsResponse response;
  for (const FleetModel& model : *models) *response.add_models() = model.summary;
  return response;
}

absl::StatusOr<v1::ListCohortMembersResponse> ListCohortMembers(
    const CohortCall& call, const v1::ListCohortMembersRequest& request) {
  ASSIGN_OR_RETURN(const int size, PageSize(request.page_size(), kMembersPerPage, kMembersPerPage));
  ASSIGN_OR_RETURN(const auto model, call.ModelAskedFor(request));
  v1::ListCohortMembersResponse response;
  response.set_date(model->summary.date());
  response.set_sammon_stress(model->map.stress);
  const auto id_of = [&](size_t i) -> const std::string& { return model->members[i].resident(); };
  const std::vector<size_t> visible = call.VisibleMembers(*model);
  auto next = std::ranges::upper_bound(visible, request.page_token(), {}, id_of);
  while (next != visible.end() && response.members_size() < size) {
    *response.add_members() = model->members[*next++];
  }
  if (next != visible.end()) response.set_next_page_token(id_of(*std::prev(next)));
  if (!request.page_token().empty()) return response;
  for (const v1::LeftOutResident& left_out : model->left_out) {
    if (!call.MaySee(left_out.resident())) continue;
    response.set_left_out_count(response.left_out_count() + 1);
    if (response.left_out_size() < kMostLeftOutListed) *response.add_left_out() = left_out;
  }
  return response;
}

absl::StatusOr<v1::SimilarityMatrix> GetSimilarityMatrix(
    const CohortCall& call, const v1::GetSimilarityMatrixRequest& request) {
  for (const std::string& id : request.residents()) {
    RETURN_IF_ERROR(call.residents.Find(id).status());
  }
  ASSIGN_OR_RETURN(const auto model, call.ModelAskedFor(request));
  return SimilarityMatrixOf(*model, call.VisibleMembers(*model), request);
}

absl::StatusOr<v1::ListSimilarResidentsResponse> ListSimilarResidents(
    const CohortCall& call, const v1::ListSimilarResidentsRequest& request) {
  RETURN_IF_ERROR(call.residents.Find(request.resident()).status());
  ASSIGN_OR_RETURN(const auto model, call.ModelAskedFor(request));
  return MostSimilar(*model, call.VisibleMembers(*model), request);
}

absl::StatusOr<v1::CompareCohortsWithGroupsResponse> CompareCohortsWithGroups(
    const CohortCall& call, const v1::CompareCohortsWithGroupsRequest& request) {
  RETURN_IF_ERROR(CheckGroups(request, call.residents));
  ASSIGN_OR_RETURN(const auto models, call.cache.All(request.date(), request.cohort_count()));
  return CompareWithGroups(*models, request);
}

}  // namespace

void AddCohortService(Api& api, const Residents& residents, DaySummaries& summaries,
                      const Profiles& profiles, CohortModelCache& cache) {
  const auto add = [&]<typename Request, typename Response>(
                       absl::StatusOr<Response> (*handler)(const CohortCall&, const Request&)) {
    api.Unary<Request, Response>(
        [&residents, &cache, handler](const Caller& caller, const Request& request) {
          return handler({residents, cache, caller}, request);
        });
  };
  add(ListCohortModels);
  add(ListCohortMembers);
  add(GetSimilarityMatrix);
  add(ListSimilarResidents);
  add(CompareCohortsWithGroups);
  api.Unary<v1::GetLearningStudyRequest, v1::LearningStudy>(
      [&](auto& caller, auto& request) -> absl::StatusOr<v1::LearningStudy> {
        if (request.resident().empty()) {
          return RunLearningStudy(profiles, summaries, residents.ListFor(caller), request.date());
        }
        ASSIGN_OR_RETURN(const HomePtr home, residents.Find(request.resident()));
        return RunLearningStudy(profiles, summaries, {home}, request.date());
      });
}

}  // namespace hearth::server
