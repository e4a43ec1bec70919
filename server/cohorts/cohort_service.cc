#include "server/cohorts/cohort_service.h"

#include <algorithm>
#include <memory>

#include "hearth/v1/cohort.pb.h"
#include "server/cohorts/learning_study.h"
#include "server/cohorts/model_cache.h"
#include "server/cohorts/similarity.h"
#include "server/cohorts/validation.h"

namespace hearth::server {
namespace {

// With the longest ids and names, a page is still under 3 MB.
constexpr int kMembersPerPage = 5000;

template <typename Request>
auto ModelAskedFor(CohortModelCache& cache, const Request& request) {
  return cache.One(request.model(), request.date(), request.cohort_count());
}

absl::StatusOr<v1::ListCohortModelsResponse> ListCohortModels(
    const Backend&, CohortModelCache& cache, const v1::ListCohortModelsRequest& request) {
  ASSIGN_OR_RETURN(const auto models, cache.All(request.date(), request.cohort_count()));
  v1::ListCohortModelsResponse response;
  for (const FleetModel& model : *models) *response.add_models() = model.summary;
  return response;
}

absl::StatusOr<v1::ListCohortMembersResponse> ListCohortMembers(
    const Backend&, CohortModelCache& cache, const v1::ListCohortMembersRequest& request) {
  ASSIGN_OR_RETURN(const int size, PageSize(request.page_size(), kMembersPerPage, kMembersPerPage));
  ASSIGN_OR_RETURN(const auto model, ModelAskedFor(cache, request));
  v1::ListCohortMembersResponse response;
  response.set_date(model->summary.date());
  response.set_sammon_stress(model->map.stress);
  auto next = std::ranges::upper_bound(model->members, request.page_token(), {},
                                       &v1::CohortMember::resident);
  while (next != model->members.end() && response.members_size() < size) {
    *response.add_members() = *next++;
  }
  if (next != model->members.end()) response.set_next_page_token(std::prev(next)->resident());
  return response;
}

absl::StatusOr<v1::SimilarityMatrix> GetSimilarityMatrix(
    const Backend& backend, CohortModelCache& cache,
    const v1::GetSimilarityMatrixRequest& request) {
  for (const std::string& id : request.residents()) {
    RETURN_IF_ERROR(backend.residents.Find(id).status());
  }
  ASSIGN_OR_RETURN(const auto model, ModelAskedFor(cache, request));
  return SimilarityMatrixOf(*model, request);
}

absl::StatusOr<v1::ListSimilarResidentsResponse> ListSimilarResidents(
    const Backend& backend, CohortModelCache& cache,
    const v1::ListSimilarResidentsRequest& request) {
  RETURN_IF_ERROR(backend.residents.Find(request.resident()).status());
  ASSIGN_OR_RETURN(const auto model, ModelAskedFor(cache, request));
  return MostSimilar(*model, request);
}

absl::StatusOr<v1::CompareCohortsWithGroupsResponse> CompareCohortsWithGroups(
    const Backend& backend, CohortModelCache& cache,
    const v1::CompareCohortsWithGroupsRequest& request) {
  RETURN_IF_ERROR(CheckGroups(request, backend.residents));
  ASSIGN_OR_RETURN(const auto models, cache.All(request.date(), request.cohort_count()));
  return CompareWithGroups(*models, request);
}

}  // namespace

void AddCohortService(Api& api, Backend& backend) {
  const auto cache = std::make_shared<CohortModelCache>(backend);
  const auto add = [&]<typename Request, typename Response>(absl::StatusOr<Response> (*handler)(
                       const Backend&, CohortModelCache&, const Request&)) {
    api.Unary<Request, Response>([&backend, cache, handler](const Caller&, const Request& request) {
      return handler(backend, *cache, request);
    });
  };
  add(ListCohortModels);
  add(ListCohortMembers);
  add(GetSimilarityMatrix);
  add(ListSimilarResidents);
  add(CompareCohortsWithGroups);
  api.Unary<v1::GetLearningStudyRequest, v1::LearningStudy>(
      [&backend](const Caller&, const v1::GetLearningStudyRequest& request) {
        return RunLearningStudy(backend, request);
      });
}

}  // namespace hearth::server
